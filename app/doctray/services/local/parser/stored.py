"""An XLSX file, changed so that anydoc writes what its cells hold rather than what they show.

A number format can round a number, scale it or hide its sign.
"""

import re
from xml.etree.ElementTree import Element, SubElement, tostring

from babel.numbers import is_currency

from doctray.services.local.parser.markup import with_shifted_runs
from doctray.services.local.parser.package import Package
from doctray.services.local.parser.tables import Row

# Private characters, which pass through anydoc: after a stored number, and for a line break.
_NUMBER_MARK, _BREAK_MARK = "\U0010fffc", "\U0010fffd"
_TWO_WAYS = re.compile(rf"(?<![0-9.,])([1-9][0-9]{{0,2}})([.,])([0-9]{{3}}){_NUMBER_MARK}")
_BREAK_IN_DIGITS = re.compile(rb"(?<=[0-9]) *(?:(?:[\r\n]|&#1[03];|&#x[AD];|_x000D_) *)+(?=[0-9])")

_BUILT_IN = {
    **dict.fromkeys([*range(14, 23), *range(27, 37), 45, 46, 47, *range(50, 59)], "d"),
    **dict.fromkeys([3, 5, 6, 37, 38, 41, 42], "#,##0"),
    **dict.fromkeys([4, 7, 8, 39, 40, 43, 44], "#,##0.00"),
    2: "0.00",
    9: "0%",
    10: "0.00%",
}
_FIRST_FREE_ID = 10_000
_MOST_PLACES = 30
_LITERAL = re.compile(r'"([^"]*)"|\\(.)|\[\$([^-\]]*)[^\]]*\]|[_*].|\[(?![hms]+\])[^\]]*\]', re.I)
_DATE = re.compile(r"[ymdhs]", re.IGNORECASE)
# Such as 00000 for a postcode, or ###-#### for a phone number.
_CODE = re.compile(r'(?!.*[.,%])(?:(?!.*;)|\[[<>]).*(?:0[0#]|[0#][\\"]?-"?[0#])')
_CURRENCY = re.compile(r"[A-Z]{0,2}[$€£¥₹₩₽₺₪฿￥]|\b(?:[A-Z]{3}|kr|zł|Kč)\b|Fr\.|元|円")
_PLACES = re.compile(r"\.(0*)")


def as_stored(package: Package) -> tuple[bytes, list[str]]:
    """The changed file, and notes."""
    main, changes = package.main, {}
    for part in package.related(main, "sharedStrings") + package.related(main, "worksheet"):
        xml = package.read(part) if part in package.names else b""
        if b"si>" in xml or b"inlineStr" in xml:
            changes[part] = _BREAK_IN_DIGITS.sub(_BREAK_MARK.encode(), with_shifted_runs(xml))
    words: set[str] = set()
    for part in package.names.intersection(package.related(main, "styles")):
        styles = package.xml(part)
        words |= _replace_formats(styles)
        changes[part] = tostring(styles)
    listed = ", ".join(f"“{word}”" for word in sorted(words))
    notes = [f"Numbers are as stored, without what their formats add: {listed}."] if words else []
    return package.rewritten(changes), notes


def without_marks(rows: list[Row]) -> list[Row]:
    """A stored number gets a form that reads the same in every country: 1200, 1.2340."""

    def one_way(number: re.Match[str]) -> str:
        whole, mark, rest = number.groups()
        return f"{whole}.{rest}0" if mark == "." else whole + rest

    def plain(cell: str) -> str:
        return _TWO_WAYS.sub(one_way, cell).replace(_NUMBER_MARK, "").replace(_BREAK_MARK, "<br>")

    return [[cell if cell.isascii() else plain(cell) for cell in row] for row in rows]


def _replace_formats(styles: Element) -> set[str]:
    """Returns the units and other words that are no longer shown."""
    namespace = styles.tag.removesuffix("styleSheet")
    formats = styles.find("{*}numFmts")
    if formats is None:
        styles.insert(0, formats := Element(f"{namespace}numFmts"))
    codes = _BUILT_IN | {int(f.attrib["numFmtId"]): f.get("formatCode", "") for f in formats}
    words: set[str] = set()
    first_id = max(_FIRST_FREE_ID, *codes) + 1
    for new_id, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"), first_id):
        code = codes.get(int(style.get("numFmtId", 0)), "0")
        pattern = _LITERAL.sub("", code).partition(";")[0]
        if _DATE.search(pattern) or _CODE.match(code):
            continue
        literals = "".join(f[2] or f" {f[1] or f[3] or ''} " for f in _LITERAL.finditer(code))
        currency = next(filter(_is_currency, _CURRENCY.findall(f"{pattern} {literals}")), "")
        words.update(re.findall(r"[^\W\d_]+|%", literals.replace(currency, "")))
        exact = _exact_format(pattern, currency)
        SubElement(formats, f"{namespace}numFmt", numFmtId=str(new_id), formatCode=exact)
        style.set("numFmtId", str(new_id))
    return words


def _is_currency(text: str) -> bool:
    return not (text.isalpha() and text.isupper()) or is_currency(text)


def _exact_format(pattern: str, currency: str) -> str:
    """Every digit and a minus sign, with the pattern's grouping, least places and percent sign."""
    whole = "#,##0" if re.search("[#0],[#0]", pattern) else "0"
    places = found[1] if (found := _PLACES.search(pattern)) else ""
    number = f'{whole}.{places.ljust(_MOST_PLACES, "#")}"{_NUMBER_MARK}"'
    if "%" in pattern:
        return f"{number}%"
    if not currency:
        return number
    return f'{number}" {currency}"' if currency.isalpha() else f'"{currency}"{number}'

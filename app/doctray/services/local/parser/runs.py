"""Word's runs of text, rewritten to hold as plain text what anydoc would drop or run together."""

import re
from functools import cached_property
from string import ascii_lowercase, ascii_uppercase

from lxml import etree

from doctray.services.local.parser.markup import lowered, raised
from doctray.services.local.parser.package import Package

UNKNOWN = "\ufffd"

_NEEDS_REWRITING = re.compile(rb"vertAlign|rStyle|vanish|noBreakHyphen|ptab|checkBox|[<:]sym\b")
_PARSER = etree.XMLParser(resolve_entities=False, huge_tree=True)
_SHIFTS = {"superscript": raised, "subscript": lowered}
_OFF = ("0", "false", "off")
# These fonts draw other signs in the places of ordinary letters.
_SYMBOL_FONTS = {
    "Symbol": {
        **{sign: sign for sign in " !#%&()+,./0123456789:;<=>?[]"},
        **dict(zip(ascii_uppercase, "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ", strict=True)),
        **dict(zip(ascii_lowercase, "αβχδεφγηιϕκλμνοπθρστυϖωξψζ", strict=True)),
        **dict(zip("-£¥¬®°±³´·¸¹»", "-≤∞←→°±≥×•÷≠≈", strict=True)),
    },
    "Wingdings": dict(zip("oq¨xýþüû", "☐☐☐☒☒☑✓✗", strict=True)),
    "Wingdings 2": dict(zip("£RTPO", "☐☑☒✓✗", strict=True)),
}


class Runs:
    def __init__(self, package: Package) -> None:
        self._package = package
        self.hidden = 0  # Runs that were left out.

    def rewritten(self, part: str) -> bytes:
        xml = self._package.read(part)
        if not _NEEDS_REWRITING.search(xml):
            return xml
        root = etree.fromstring(xml, _PARSER)
        for run in list(root.iter(_tag(root, "r"))):
            looks = self._looks(run.find("{*}rPr"))
            if looks.get("vanish", "0") not in _OFF:
                self.hidden += any(text.text for text in run.iterfind("{*}t"))
                etree.strip_elements(run, "{*}t", "{*}sym", "{*}noBreakHyphen")
            _spell_out(run)
            if shift := _SHIFTS.get(looks.get("vertAlign", "")):
                for text in run.iterfind("{*}t"):
                    text.text = shift(text.text or "")
        return etree.tostring(root, encoding="utf-8")

    def _looks(self, properties: etree._Element | None) -> dict[str, str]:
        own = _values(properties)
        return self._styles.get(own.get("rStyle", ""), {}) | own

    @cached_property
    def _styles(self) -> dict[str, dict[str, str]]:
        """The looks of each style, with those that it inherits."""
        styles = {
            style.get(_tag(style, "styleId"), ""): style
            for part in self._package.related(self._package.main, "styles")
            for style in etree.fromstring(self._package.read(part), _PARSER).iterfind("{*}style")
            if style.get(_tag(style, "type")) == "character"
        }
        return {name: _inherited(styles, name) for name in styles}


def _inherited(styles: dict[str, etree._Element], name: str) -> dict[str, str]:
    looks: dict[str, str] = {}
    seen = set()
    while name in styles and name not in seen:
        seen.add(name)
        looks = _values(styles[name].find("{*}rPr")) | looks
        name = _values(styles[name]).get("basedOn", "")
    return looks


def _spell_out(run: etree._Element) -> None:
    for piece in run.iterchildren("{*}noBreakHyphen", "{*}sym", "{*}ptab"):
        kind = etree.QName(piece).localname
        text = _symbol(piece) if kind == "sym" else None if kind == "ptab" else "-"
        piece.clear()
        piece.tag, piece.text = _tag(run, "t" if text else "tab"), text
    if (box := run.find("{*}fldChar/{*}ffData/{*}checkBox")) is not None:
        state = _values(box)
        run.addprevious(shown := run.makeelement(run.tag))
        is_ticked = state.get("checked", state.get("default", "0")) not in _OFF
        etree.SubElement(shown, _tag(run, "t")).text = "☑" if is_ticked else "☐"


def _symbol(piece: etree._Element) -> str:
    code = int(piece.get(_tag(piece, "char"), "F000"), 16)
    if font := _SYMBOL_FONTS.get(piece.get(_tag(piece, "font"), "")):
        return font.get(chr(code & 0xFF), UNKNOWN)
    return chr(code) if chr(code).isprintable() else UNKNOWN


def _values(properties: etree._Element | None) -> dict[str, str]:
    """A property that is named without a value is on."""
    children = () if properties is None else properties.iterchildren(etree.Element)
    return {etree.QName(child).localname: child.get(_tag(child, "val"), "1") for child in children}


def _tag(beside: etree._Element, name: str) -> str:
    """Strict and ordinary files have different namespaces."""
    return f"{{{etree.QName(beside).namespace}}}{name}"

"""Keeping a document's text from acting as Markdown or HTML."""

import re
from collections.abc import Callable

from doctray.model.results import PAGE_MARKER

# Only what could open markup, so that snake_case, R&D and 3 < 4 stay as they were typed.
_INLINE = re.compile(r"[\\`*\[|~]|_(?:(?<![^\W_]_)|(?![^\W_]))|<(?=\S)|&(?=#?\w+;)")
_BLOCK_START = re.compile(r"^(?:\d{1,9}(?=[.)](?:\s|$))|(?=[#>]|[-+](?:\s|$)|[-=:][-=: ]*$|---))")
_FENCED = re.compile(r"^(`{3,}(?=[^`\n]*$)|~{3,}).*?(?:^\1[`~]*[ \t]*$|\Z)", re.M | re.S)
_HARMLESS_TAG = r"/?(?:u|sup|sub|br|table|thead|tbody|tr|t[dh](?: (?:col|row)span=\"\d+\")*) ?/?>"
_INERT = r"\\.|(?<!`)`[^`|\n]+`(?!`)"
_LIVE = re.compile(rf"{_INERT}|(!\[)|(<)(?!{_HARMLESS_TAG}|https?://)(?=[A-Za-z/!?])")
_SUPERSCRIPTS = str.maketrans("0123456789+-()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾")
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_SHIFTED_RUN = re.compile(
    rb'(vertAlign val="(superscript|subscript)" ?/>(?:\s*<[^<>]*/>)*\s*</(?:\w+:)?rPr>'
    rb"\s*<(?:\w+:)?t(?: [^<>]*)?>)([^<&]*)"
)


def escape_inline(text: str) -> str:
    return _INLINE.sub(r"\\\g<0>", text)


def escape_line_start(line: str) -> str:
    """Keep a line from opening a heading, list, quote or rule."""
    return _BLOCK_START.sub(r"\g<0>\\", line)


def raised(text: str) -> str:
    """Superscript digits, so that a footnote mark doesn't turn 1,200 into 1,2001."""
    return text.translate(_SUPERSCRIPTS)


def lowered(text: str) -> str:
    return text.translate(_SUBSCRIPTS)


def with_shifted_runs(xml: bytes) -> bytes:
    """Excel's XML, with the digits of its superscripts and subscripts set as such."""

    def shifted(run: re.Match[bytes]) -> bytes:
        return run[1] + (raised if run[2] == b"superscript" else lowered)(run[3].decode()).encode()

    return _SHIFTED_RUN.sub(shifted, xml)


def fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"


def outside_code(markdown: str, change: Callable[[str], str]) -> str:
    pieces, position = [], 0
    for code in _FENCED.finditer(markdown):
        pieces += [change(markdown[position : code.start()]), code[0]]
        position = code.end()
    return "".join([*pieces, change(markdown[position:])])


def disarm(markdown: str) -> str:
    """Show images and raw HTML as text, so that a result can load nothing when it is opened."""

    def as_text(found: re.Match[str]) -> str:
        return "!\\[" if found[1] else "\\<" if found[2] else found[0]

    return without_page_markers(outside_code(markdown, lambda text: _LIVE.sub(as_text, text)))


def without_page_markers(markdown: str) -> str:
    """A document's own "--- Page 3 ---" gets a trailing space, so that it starts no page."""
    return PAGE_MARKER.sub(r"\g<0> ", markdown)

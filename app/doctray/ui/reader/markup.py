"""Markdown as HTML that can load nothing: its pictures are read here, from its own folder."""

import html
import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

from PySide6.QtGui import QImage

from doctray.model.results import PAGE_MARKER
from doctray.ui.reader.pictures import file_inside, read_picture

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

LINK_SCHEMES = {"http", "https", "mailto"}
DIVIDER = re.compile("Page \u2060(\\d+)")  # An unseen joiner tells it from the document's words.

_TAGS = {
    *("p", "div", "br", "hr", "blockquote", "pre", "ul", "ol", "li", "dl", "dt", "dd"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "table", "caption", "thead", "tbody", "tr", "th", "td"),
    *("a", "img", "b", "strong", "i", "em", "u", "s", "sub", "sup", "code"),
}
_CELL = {"colspan", "rowspan", "align", "style"}
_ATTRIBUTES = {"a": {"href"}, "img": {"src", "alt"}, "ol": {"start"}, "td": _CELL, "th": _CELL}
_WIDEST_SPAN = 200  # Qt builds every cell that a span covers.
_PICTURE_WIDTH = 1400

_IMAGE = re.compile(r'<img((?: \w+="[^"]*")*)>')
_MARKED_PAGE = re.compile(r"<p>--- Page (\d+) ---</p>")
_UNSEEN = re.compile(
    r"!\[[^\]\n]*\]\([^)\n]*\)|(?<=\])\([^)\n]*\)|--- Page \d+ ---|<!--.*?-->"
    r"|</?(?:a|b|i|u|s|em|strong|su[bp]|span|code)(?:\s[^<>]*)?>"
)
_SEPARATOR = re.compile(r"</?[a-zA-Z][a-zA-Z0-9]*(?:[\s/][^<>]*)?>")
_PUNCTUATION = re.compile(r"[*_`~\\\[\]]")


@dataclass(frozen=True)
class Rendition:
    html: str
    pictures: dict[str, QImage] = field(default_factory=dict)


def render(markdown: str, folder: Path) -> Rendition:
    """Blocks."""
    import nh3

    clean = nh3.clean(
        _parser().render(PAGE_MARKER.sub(r"\n\g<0>\n", markdown)),
        tags=_TAGS,
        attributes=_ATTRIBUTES,
        attribute_filter=_within_reason,
        filter_style_properties={"text-align"},
        url_schemes=LINK_SCHEMES,
        link_rel=None,
    )
    pictures: dict[str, QImage] = {}

    def picture(tag: re.Match[str]) -> str:
        given = {k: html.unescape(v) for k, v in re.findall(r'(\w+)="([^"]*)"', tag[1])}
        path = file_inside(folder, unquote(given.get("src", "")))
        image = read_picture(path, _PICTURE_WIDTH) if path else QImage()
        if image.isNull():
            alt = f": {html.escape(given['alt'])}" if given.get("alt") else ""
            return f'<span class="aside">[Picture not shown{alt}]</span>'
        name = f"picture:{len(pictures)}"
        pictures[name] = image
        return f'<img src="{name}" style="max-width:100%">'

    divided = _MARKED_PAGE.sub('<p class="page" align="center">Page \u2060\\1</p>', clean)
    tabled = divided.replace(
        "<table>", '<table width="100%" cellspacing="1" border="0" cellpadding="4">'
    )
    return Rendition(_IMAGE.sub(picture, tabled), pictures)


def rough_text(markdown: str) -> str:
    """Nearly `comparable` of what would be shown, far faster than rendering it."""
    return comparable(html.unescape(_SEPARATOR.sub(" ", _UNSEEN.sub("", markdown))))


def comparable(text: str) -> str:
    """Without what might be markup, and with single spaces."""
    return " ".join(_PUNCTUATION.sub("", text).replace("|", " ").split())


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # In a parsed document, an indented line is layout and not code.
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("code")


def _within_reason(tag: str, name: str, value: str) -> str | None:
    if name.endswith("span") and not (
        re.fullmatch(r"\d{1,3}", value) and int(value) <= _WIDEST_SPAN
    ):
        return None
    if name == "href" and value.partition(":")[0].lower() not in LINK_SCHEMES:
        return None
    return value

"""HTML: lxml repairs and cleans it, and anydoc converts it as a one-chapter EPUB.

That is some ten times quicker than markdownify, and keeps merged cells in their columns.
"""

import re

from lxml import etree, html

from doctray.model.counting import counted
from doctray.services.local.parser.convert import to_markdown
from doctray.services.local.parser.outcome import (
    Parsed,
    needs_ocr,
    past_limit,
    pictures_note,
)
from doctray.services.local.parser.package import zipped
from doctray.services.local.parser.strays import rescue_strays
from doctray.services.local.parser.styling import keep_meaningful_styles

_EPUB = {
    "mimetype": b"application/epub+zip",
    "META-INF/container.xml": b'<container><rootfiles><rootfile full-path="book.opf"/>'
    b"</rootfiles></container>",
    "book.opf": b'<package><manifest><item id="page" href="page.xhtml" '
    b'media-type="application/xhtml+xml"/></manifest><spine><itemref idref="page"/></spine>'
    b"</package>",
}
_NOT_TEXT = ("title", "script", "style", "template", "xml", "datalist")
_PICTURES = ("img", "svg", "canvas")
_EMBEDDED = ("iframe", "frame", "object", "embed", "video", "audio")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_TABLE_PARTS = ("table", "caption", "thead", "tbody", "tfoot", "tr", "th", "td")
_BLOCKS = (
    *("div", "section", "article", "main", "header", "footer", "nav", "aside", "address"),
    *("center", "dl", "dt", "dd", "figure", "figcaption", "details", "summary", "form"),
    *("fieldset", "legend"),
)
_KEPT = {
    *("html", "body", "p", "br", "hr", "ul", "ol", "li", "blockquote", "pre", "code", "a"),
    *("b", "strong", "i", "em", "s", "del", *_HEADINGS, *_TABLE_PARTS),
}
_KEPT_ATTRIBUTES = {"colspan", "rowspan", "start", "href"}
_WEB_LINK = re.compile(r"https?://|mailto:", re.IGNORECASE)
# Browsers read on past these, but libxml2 stops.
_PAGE_END = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)
_NOT_IN_XML = re.compile(
    r"[\x0b\x0c\ufffe\uffff]|&#0*(?:[12]?\d|3[01]|6553[45])(?!\d)(?<!#10);?"
    r"|&#x0*(?:1?[\da-f]|fff[ef])(?![\da-f])(?<!xa);?",
    re.IGNORECASE,
)


def read_webpage(text: str) -> Parsed:
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    source = _NOT_IN_XML.sub(" ", _PAGE_END.sub("", text))
    page = etree.fromstring(source.encode() + b"<p></p>", parser)
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise past_limit("it is nested too deeply")
    if page is None:
        return Parsed("")
    keep_meaningful_styles(page)
    etree.strip_elements(page, *_NOT_TEXT, with_tail=False)
    notes = _remove_unreadable(page)
    _show_form_values(page)
    _open_layout_tables(page)
    _reduce_to_plain_tags(page)
    rescue_strays(page)
    chapter = etree.tostring(page, encoding="utf-8")
    return Parsed(to_markdown(zipped({**_EPUB, "page.xhtml": chapter}), "epub"), None, tuple(notes))


def _remove_unreadable(page: html.HtmlElement) -> list[str]:
    hidden = [element for element in page.iterfind("body//*") if "hidden" in element.attrib]
    hidden_texts = sum(any(map(str.strip, element.itertext())) for element in hidden)
    for element in hidden:
        element.tag = "template"
    etree.strip_elements(page, "template", with_tail=False)

    pictures = sum(1 for _ in page.iter(*_PICTURES))
    if pictures and not any(map(str.strip, page.itertext())):
        raise needs_ocr("This page holds only pictures")
    notes = pictures_note(pictures)
    if embedded := sum(1 for _ in page.iter(*_EMBEDDED)):
        notes.append(f"Not read: {counted(embedded, 'embedded frame')}.")
    if hidden_texts:
        notes.append(f"Not read: {counted(hidden_texts, 'hidden part')} of the page.")
    for picture in page.iter("img"):
        picture.text = f" {picture.get('alt', '')} "
    etree.strip_elements(page, "svg", "iframe", with_tail=False)
    return notes


def _show_form_values(page: html.HtmlElement) -> None:
    for field in list(page.iter("input", "select", "textarea", "button")):
        kind = field.get("type", "").lower()
        if field.tag == "select":
            chosen = field.findall(".//option[@selected]") or field.findall(".//option")[:1]
            value = ", ".join(option.text_content() for option in chosen)
        elif field.tag != "input":
            value = field.text_content()
        elif kind in ("checkbox", "radio"):
            value = "☑" if "checked" in field.attrib else "☐"
        else:
            value = "" if kind in ("hidden", "password") else field.get("value", "")
        field.clear(keep_tail=True)
        field.text = f" {value} "


def _open_layout_tables(page: html.HtmlElement) -> None:
    """Mail and older pages arrange themselves in tables, with the real tables inside."""
    for table in list(page.iter("table")):
        if table.get("role") == "presentation" or (
            table.find(".//table") is not None and not table.xpath("tr/th | */tr/th")
        ):
            parts = [table]
            for part in parts:
                if part.tag not in ("td", "th"):
                    parts += part.iterchildren(*_TABLE_PARTS[1:], "form")
                part.tag = "div"


def _reduce_to_plain_tags(page: html.HtmlElement) -> None:
    # anydoc runs neighbouring blocks of these kinds together, unless a paragraph parts them.
    for block in list(page.iter(*_BLOCKS)):
        before, after = page.makeelement("p"), page.makeelement("p")
        after.tail, block.tail = block.tail, None
        block.addprevious(before)
        block.addnext(after)
    for element in page.iter(etree.Element):
        if element.attrib:
            kept = {k: v.strip() for k, v in element.items() if k in _KEPT_ATTRIBUTES}
            element.attrib.clear()
            if element.tag != "a" or _WEB_LINK.match(kept.get("href", "")):
                element.attrib.update(kept)
        if element.tag not in _KEPT:
            element.tag = "span"
    etree.strip_tags(page, "span")

"""Misplaced HTML that a browser shows and anydoc would drop, such as a list straight in a list."""

from lxml.html import Element, HtmlElement

_ROW_GROUPS = ("thead", "tbody", "tfoot")
_CELLS = ("td", "th")


def rescue_strays(page: HtmlElement) -> None:
    for holder in list(page.iter("ul", "ol")):
        _into_items(holder)
    for table in list(page.iter("table")):
        groups = [table, *table.iterchildren(*_ROW_GROUPS)]
        for holder in [*groups, *(row for group in groups for row in group.iterchildren("tr"))]:
            _out_of_table(holder, table)
    for orphan in list(page.iter(*_CELLS)):
        if next(orphan.iterancestors("table"), None) is None:
            orphan.tag = "p"


def _children(holder: HtmlElement) -> list[HtmlElement]:
    """Its children, once any bare text between them has been made a paragraph."""
    if holder.text and holder.text.strip():
        holder.insert(0, _paragraph(holder.text))
        holder.text = None
    for child in list(holder):
        if child.tail and child.tail.strip():
            text, child.tail = child.tail, None
            child.addnext(_paragraph(text))
    return [child for child in holder if child.tag != "p" or child.text or len(child)]


def _paragraph(text: str) -> HtmlElement:
    paragraph = Element("p")
    paragraph.text = text
    return paragraph


def _into_items(holder: HtmlElement) -> None:
    item = None
    for child in _children(holder):
        if child.tag == "li":
            item = child
            continue
        if item is None:
            item = Element("li")
            child.addprevious(item)
        item.append(child)


def _out_of_table(holder: HtmlElement, table: HtmlElement) -> None:
    """Cells get a row, and anything else goes above the table, as it does in a browser."""
    belongs = _CELLS if holder.tag == "tr" else ("tr", "caption", *_ROW_GROUPS)
    row = None
    for child in _children(holder):
        if child.tag in belongs:
            row = None
        elif child.tag in _CELLS:
            if row is None:
                row = Element("tr")
                child.addprevious(row)
            row.append(child)
        else:
            table.addprevious(child)

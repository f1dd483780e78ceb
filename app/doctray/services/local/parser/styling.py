"""The styles of a web page that change what a figure says: raised, lowered, struck out, hidden."""

import re
from collections import defaultdict

from lxml import etree, html

from doctray.services.local.parser.markup import lowered, raised

_OF_TAG = {"sup": "vertical-align:super", "sub": "vertical-align:sub", "strike": "line-through"}
_SHIFT = re.compile(r"vertical-align\s*:\s*(super|sub)", re.IGNORECASE)
_DISPLAY = re.compile(r"(?<![\w-])display\s*:\s*(\w+)", re.IGNORECASE)
_CLASS_SELECTOR = re.compile(r"\w*\.([\w-]+)")
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--", re.DOTALL)
# What is hidden only in print, or only on a phone, is still part of the page.
_AT_RULE = re.compile(r"@media[^{}@]*+\{(?:[^{}]*+\{[^{}]*+\})*+[^{}]*+\}")
_LISTS = ("table", "thead", "tbody", "tfoot", "tr", "ul", "ol")
_ITEMS = ("td", "th", "li")


def keep_meaningful_styles(page: html.HtmlElement) -> None:
    of_class = _class_styles(page)
    for element in list(page.iterfind("body//*")):
        by_class = (of_class.get(name, "") for name in element.get("class", "").split())
        style = ";".join([_OF_TAG.get(str(element.tag), ""), element.get("style", ""), *by_class])
        # A table's parts take this property to place their content, and shift nothing.
        if (shift := _SHIFT.search(style)) and element.tag not in (*_LISTS, *_ITEMS):
            change = raised if shift[1].lower() == "super" else lowered
            for part in element.iter(etree.Element):
                part.text = change(part.text or "")
                if part is not element:
                    part.tail = change(part.tail or "")
        # A span would join the figure beside it. A block that a class hides is often a tab.
        by_class_too = _DISPLAY.findall(style) if element.tag == "span" else []
        displays = _DISPLAY.findall(element.get("style", ""))[-1:] or by_class_too
        if set(map(str.lower, displays)) == {"none"}:
            element.set("hidden", "")
        elif element.tag == "span" and "block" in displays:
            element.tag = "div"
        if "line-through" in style.lower():
            for part in [*element.iter(*_ITEMS)] if element.tag in _LISTS else [element]:
                struck = part.makeelement("del")
                struck.text, part.text = part.text, None
                struck.extend(list(part))
                part.append(struck)


def _class_styles(page: html.HtmlElement) -> dict[str, str]:
    """Only rules for one class, which is how Word, Excel and Google Docs write them."""
    styles: defaultdict[str, str] = defaultdict(str)
    for sheet in page.iter("style"):
        if "print" in sheet.get("media", ""):
            continue
        for rule in _AT_RULE.sub("", _COMMENT.sub("", sheet.text or "")).split("}"):
            selectors, _, style = rule.partition("{")
            for selector in selectors.split(","):
                if simple := _CLASS_SELECTOR.fullmatch(selector.strip()):
                    styles[simple[1]] += f";{style}"
    return styles

"""PPTX. anydoc doesn't say where a slide begins, so a divider slide is put before each."""

import re
from uuid import uuid4
from xml.etree.ElementTree import Element, SubElement, tostring

from doctray.model.recipes import page_ranges
from doctray.model.results import page_marker
from doctray.services.local.parser.convert import to_markdown
from doctray.services.local.parser.markup import lowered, raised
from doctray.services.local.parser.outcome import (
    Parsed,
    needs_ocr,
    no_text,
    numbered,
    pages_within,
)
from doctray.services.local.parser.package import Package, link_attribute, links_name

_SCHEMAS = "http://schemas.openxmlformats.org"
_DIVIDER = (
    f'<p:sld xmlns:p="{_SCHEMAS}/presentationml/2006/main" '
    f'xmlns:a="{_SCHEMAS}/drawingml/2006/main">'
    "<p:cSld><p:spTree><p:sp><p:txBody><a:p><a:r><a:t>{}</a:t></a:r></a:p></p:txBody></p:sp>"
    "</p:spTree></p:cSld></p:sld>"
)


def read_slides(package: Package, pages: str) -> Parsed:
    links = package.links(package.main)
    listed = package.xml(package.main).findall("{*}sldIdLst/{*}sldId")
    wanted, notes = pages_within(page_ranges(pages), len(listed), "slide")
    shown: dict[int, Element] = {}
    hidden, pictured, commented = [], [], []
    changed: dict[str, bytes] = {}
    has_text = False
    for number in wanted:
        entry = listed[number - 1]
        part = links[entry.attrib[link_attribute(entry)]][1]
        slide = package.xml(part)
        if slide.get("show") in ("0", "false"):
            hidden.append(number)
            continue
        shown[number] = entry
        if _shift_digits(slide):
            changed[part] = tostring(slide)
        kinds = {kind for kind, _ in package.links(part).values()}
        has_text |= any(run.text for run in slide.iterfind(".//{*}t"))
        has_text |= bool(kinds & {"chart", "diagramData"})
        if "image" in kinds:
            pictured.append(number)
        if "comments" in kinds:
            commented.append(number)
    for what, numbers in (
        ("hidden", hidden),
        ("pictures on", pictured),
        ("comments on", commented),
    ):
        if numbers:
            notes.append(f"Not read: {what} {numbered('slide', numbers)}.")

    if pictured and not has_text:
        raise needs_ocr("These slides hold only pictures")
    texts = _slide_texts(package, list(shown.values()), changed) if shown else []
    if not any(texts):
        raise no_text(notes)
    blocks = (
        f"{page_marker(n)}\n\n{text}".rstrip("\n") for n, text in zip(shown, texts, strict=True)
    )
    return Parsed("\n\n".join(blocks), len(listed), tuple(notes))


def _shift_digits(slide: Element) -> bool:
    """Set the digits of superscripts and subscripts as such, and say whether there were any."""
    found = False
    for run in slide.iterfind(".//{*}rPr[@baseline]/.."):
        height = run.findall("{*}rPr")[0].get("baseline", "")
        if height.strip("0%") and (text := run.find("{*}t")) is not None:
            text.text = (lowered if height.startswith("-") else raised)(text.text or "")
            found = True
    return found


def _slide_texts(package: Package, entries: list[Element], changed: dict[str, bytes]) -> list[str]:
    word = f"divider{uuid4().hex}"
    presentation, links = package.xml(package.main), package.xml(links_name(package.main))
    [order] = presentation.findall("{*}sldIdLst")
    order.clear()
    changes = dict(changed)
    for index, entry in enumerate(entries):
        name = f"{word}{index}"
        changes[f"{name}.xml"] = _DIVIDER.format(word).encode()
        kind = f"{_SCHEMAS}/officeDocument/2006/relationships/slide"
        SubElement(links, links[0].tag, Id=name, Type=kind, Target=f"/{name}.xml")
        SubElement(order, entry.tag, {link_attribute(entry): name})
        order.append(entry)
    changes |= {package.main: tostring(presentation), links_name(package.main): tostring(links)}
    markdown = to_markdown(package.rewritten(changes), "pptx")
    return [text.strip("\n") for text in re.split(f"(?m)^.*{word}.*$", markdown)[1:]]

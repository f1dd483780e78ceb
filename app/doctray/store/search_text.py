"""The text of a saved result as search sees it: without markup, a section at a time."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from doctray.model.results import PAGE_MARKER, Findings, SavedResult
from doctray.store.search_words import BLANK

SECTION_LENGTH = 65_536

_MARKUP = re.compile(
    r"""(?=[\\&<\[\]!*~`|#>\n])(?:
      \\(?P<escaped>[!-/:-@\[-`{-~])
    | (?P<entity>&\#?\w{1,30};)
    | (?P<inline></?(?:a|b|i|u|s|em|strong|span|code|mark|del|ins)(?:\s[^<>]*+)?>
      | !?\[(?=[^\[\]\n]*+\]\() | \]\((?:[^()\n]++|\([^()\n]*+\))*+(?:\)|\Z)
      | \*{2,} | (?<![\w\s])\* | (?<=\s)\*(?=\S) | (?<=\w)\*(?!\w) | ~~ | `(?!``)
    )
    | </?(?:t[dhr]|table|thead|tbody|tfoot|caption|col|colgroup|br|hr|p|div|su[bp]|img|[uo]l|li
        |h[1-6]|figure|figcaption)(?:\s[^<>]*+)?/?>
    | <!--[^<>]*+> | ```+\w* | \\(?=\n) | \|
    | \n(?:[-|:=*\ ]{3,}+(?=\r?\n|\Z) | [\ >]*+(?:\#{1,6}|[-+*])(?=\ ) | [\ ]*+>++)
    )""",
    re.VERBOSE,
)
_MARKER_LINE = re.compile(PAGE_MARKER.pattern.removesuffix("$") + r"\r?$", re.MULTILINE)
_LAST_PAGE = 2**31 - 1


@dataclass(frozen=True, slots=True)
class Section:
    text: str  # As long as the Markdown that it stands for.
    offset: int | None  # Where it starts in the Markdown file.
    pages: list[tuple[int, int]]  # Where in `text` each page starts, and its number or 0.


def sections(result: SavedResult) -> Iterator[Section]:
    if result.findings:
        return _findings_sections(_findings_lines(result, result.findings))
    return _markdown_sections(result.markdown_path) if result.markdown_path else iter(())


def readable(text: str) -> str:
    return re.sub(r"\s+", " ", text.replace(BLANK, ""))


def _markdown_sections(path: Path) -> Iterator[Section]:
    offset = page = 0
    for markdown in _pieces(path):
        pages = [(0, page)]
        for marker in _MARKER_LINE.finditer(markdown):
            page = min(int(marker[1][:12]), _LAST_PAGE)
            pages.append((marker.start(), page))
        unmarked = _MARKER_LINE.sub(lambda marker: " " * len(marker[0]), markdown)
        # The added break lets the first line be recognised like any other.
        yield Section(_MARKUP.sub(_blanked, "\n" + unmarked)[1:], offset, pages)
        offset += len(markdown)


def _pieces(path: Path) -> Iterator[str]:
    """Cut between paragraphs where possible, so that no phrase or tag is cut in two."""
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        text = file.read(SECTION_LENGTH)
        while len(text) == SECTION_LENGTH:
            cuts = (text.rfind(gap, SECTION_LENGTH // 2) for gap in ("\n\n", "\n", "<t", "。", " "))
            cut = next((cut for cut in cuts if cut > 0), SECTION_LENGTH)
            yield text[:cut]
            text = text[cut:] + file.read(cut)
        yield text


def _blanked(markup: re.Match[str]) -> str:
    length = len(markup[0])
    match markup.lastgroup:
        case "escaped":
            return BLANK + markup["escaped"]
        case "entity":
            return html.unescape(markup[0]).ljust(length, BLANK)
        case "inline":
            return BLANK * length
    return " " * length


def _findings_lines(result: SavedResult, findings: Findings) -> Iterator[tuple[str, int | None]]:
    for field in findings.fields:
        name = " ".join(part for part in field.path if isinstance(part, str)).replace("_", " ")
        line = name if field.value is None else f"{name}: {field.value}"
        correction = result.corrections.get(field.pointer)
        if correction and correction.value not in (None, field.value):
            line += f" → {correction.value}"
        yield line, field.places[0].page if field.places else None
    for label in findings.labels:
        yield f"{label.label}: {label.reason}" if label.reason else label.label, label.first_page
    for segment in findings.segments:
        yield " ".join(filter(None, [segment.label, segment.sheet])), segment.first_page
    # A phrase that wasn't found is not in the document, so it must not lead there.
    for match in findings.matches:
        if match.status == "found":
            quoted, page = (match.place.text, match.place.page) if match.place else (None, None)
            yield (
                f"{match.phrase}: {quoted}" if quoted not in (None, match.phrase) else match.phrase,
                page,
            )


def _findings_sections(lines: Iterator[tuple[str, int | None]]) -> Iterator[Section]:
    text = ""
    pages: list[tuple[int, int]] = []
    for line, page in lines:
        if len(text) >= SECTION_LENGTH:
            yield Section(text, None, pages)
            text, pages = "", []
        text += " · " if text else ""
        pages.append((len(text), min(max(page or 0, 0), _LAST_PAGE)))
        text += line
    if text:
        yield Section(text, None, pages)

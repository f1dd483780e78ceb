"""What a parse ends in: the text with its notes, or a failure in the analyst's words."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from doctray.model.counting import counted
from doctray.model.problems import Cause, Trouble

_RANGES_NAMED = 40


@dataclass(frozen=True, slots=True)
class Parsed:
    markdown: str
    page_count: int | None = None  # Of the whole document, whichever pages were asked for.
    notes: tuple[str, ...] = ()  # What was left out, and why.


def damaged() -> Trouble:
    return Trouble.of(
        Cause.BAD_DOCUMENT,
        "The file is damaged or incomplete.",
        "Download it again, or open it and save a new copy.",
    )


def unsupported(suffix: str) -> Trouble:
    kind = f"this {suffix} file" if suffix else "this kind of file"
    return Trouble.of(
        Cause.BAD_DOCUMENT,
        f"This computer can't read {kind}.",
        "It reads PDF, DOCX, XLSX, PPTX, HTML, CSV and text. "
        "Save it as one of those, or send it to a service.",
    )


def past_limit(reason: str) -> Trouble:
    return Trouble.of(
        Cause.BAD_DOCUMENT,
        f"The document is past this computer's limits: {reason}.",
        "Split it into smaller files, or send it to a service.",
    )


def no_text(notes: Iterable[str] = ()) -> Trouble:
    message = " ".join(["There is no text to read in this document.", *notes])
    return Trouble.of(Cause.BAD_DOCUMENT, message, "Open it to check that it is the right file.")


def needs_ocr(reason: str) -> Trouble:
    return Trouble.of(
        Cause.NEEDS_OCR,
        f"{reason}, so it needs OCR (text recognition), which this computer doesn't do.",
        "Send it to a service to have it read.",
    )


def numbered(noun: str, numbers: Iterable[int], spell: Callable[[int], str] = str) -> str:
    """Such as "page 4" or "pages 1-3, 7", which can be pasted into a recipe."""
    ordered = sorted(set(numbers))
    runs: list[list[int]] = []
    for number in ordered:
        if runs and number == runs[-1][1] + 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    named = ", ".join(
        spell(a) if a == b else f"{spell(a)}-{spell(b)}" for a, b in runs[:_RANGES_NAMED]
    )
    more = sum(b - a + 1 for a, b in runs[_RANGES_NAMED:])
    return f"{noun}{'s' if len(ordered) > 1 else ''} {named}" + (f" and {more:,} more" * bool(more))


def pictures_note(count: int) -> list[str]:
    return [f"Not read: {counted(count, 'picture')}."] if count else []


def pages_within(
    ranges: Sequence[tuple[int, int]], total: int, noun: str
) -> tuple[list[int], list[str]]:
    """The wanted pages that exist, and a note if others were asked for. No ranges means all."""
    wanted = [n for a, b in ranges or [(1, total)] for n in range(a, min(b, total) + 1)]
    if not ranges or ranges[-1][1] <= total:
        return wanted, []
    if not wanted:
        raise Trouble.of(
            Cause.BAD_DOCUMENT,
            f"The page range is past the end: the document has {counted(total, noun)}.",
            "Change the recipe's pages and send it again.",
        )
    return wanted, [f"The page range goes past the end: the document has {counted(total, noun)}."]

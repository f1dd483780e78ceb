"""What a search of the saved results finds."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Hit:
    """One result, with a plain-text snippet: `before + match + after` reads as one line."""

    folder: str  # Relative to the archive, with forward slashes.
    before: str
    match: str  # As the document spells it, which may not be as it was typed.
    after: str
    page: int | None
    offset: int | None  # In characters, in the Markdown file. None in findings and in a name.

"""What a search of the saved results finds."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Hit:
    """One result, with a plain-text snippet."""

    folder: str  # Relative to the archive, with forward slashes.
    before: str
    match: str  # As the document spells it, which may not be as it was typed.
    after: str
    page: int | None
    offset: int | None  # In characters, in the Markdown file. None in findings and in a name.

    @property
    def snippet(self) -> str:
        return self.before + self.match + self.after

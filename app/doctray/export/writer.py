"""An export from start to end. It blocks, and is meant for a worker process."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryFile

from doctray.export.csv_files import CSV_NOTE, write_csv
from doctray.export.documents import Document, Exported
from doctray.export.layout import Layout
from doctray.export.placing import aside, move_into_place
from doctray.export.sheets import Book
from doctray.export.xlsx import write_xlsx
from doctray.model.counting import counted
from doctray.model.problems import Cause, Trouble

_NAMES_TOLD = 5


def export(
    documents: Iterable[Document], target: Path, progress: Callable[[int], None]
) -> Exported:
    """`progress` is told how many documents have been read; the files are written after that."""
    if target.suffix.lower() not in (".xlsx", ".csv"):
        raise Trouble.of(
            Cause.BAD_INPUT,
            f"DocTray can't export to “{target.name}”.",
            "End the name in .xlsx or .csv.",
        )
    try:
        if target.is_dir():
            raise Trouble.of(
                Cause.BAD_INPUT, f"“{target.name}” is a folder.", "Choose another name."
            )
        with TemporaryFile() as scratch, ExitStack() as stack:
            return _export(documents, target, progress, Book(scratch), stack)
    except OSError as error:
        raise Trouble.of(
            Cause.DISK,
            f"“{target.name}” could not be written: {error.strerror or error}.",
            "Check that the folder exists and the disk has room, or choose another folder.",
        ) from error


def _export(
    documents: Iterable[Document],
    target: Path,
    progress: Callable[[int], None],
    book: Book,
    stack: ExitStack,
) -> Exported:
    # First, so that a folder that can't be written to is known before the work is done.
    written = {target: stack.enter_context(aside(target))}
    layout = Layout(book)
    for document in documents:
        layout.add(document)
        progress(len(layout))
    notes = layout.finish() + _warnings(book)
    if target.suffix.lower() == ".xlsx":
        notes += write_xlsx(book, written[target])
    else:
        for sheet in book.sheets[1:]:
            beside = target.with_stem(f"{target.stem} - {sheet.name}")
            written[beside] = stack.enter_context(aside(target))
        for sheet, path in zip(book.sheets, written.values(), strict=True):
            write_csv(sheet, path)
        notes.append(CSV_NOTE)
    # The main file comes last, so that it never stands there without the others.
    placed = {wanted: move_into_place(written[wanted], wanted) for wanted in reversed(written)}
    moved = [
        f"“{wanted.name}” is open in another program or is read-only, so the export is in "
        f"“{placed[wanted].name}”."
        for wanted in written
        if placed[wanted] != wanted
    ]
    if target.suffix.lower() == ".csv":
        notes = _left_over(target, {*placed, *placed.values()}) + notes
    return Exported([placed[wanted] for wanted in written], len(layout), moved + notes)


def _left_over(target: Path, ours: set[Path]) -> list[str]:
    """An earlier export's sheets would pass for this one's. They may be edited, so they stay."""
    names: list[str] = []
    with suppress(OSError):
        names = sorted(
            f"“{path.name}”"
            for path in target.parent.iterdir()
            if path.name.startswith(f"{target.stem} - ")
            and path.suffix.lower() == ".csv"
            and path not in ours
        )
    return [f"Already in the folder, and not part of this export: {_some(names)}."] if names else []


def _some(names: list[str]) -> str:
    more = len(names) - _NAMES_TOLD
    return ", ".join(names[:_NAMES_TOLD]) + (f" and {more:,} more" if more > 0 else "")


def _warnings(book: Book) -> list[str]:
    sums = [
        f"“{column.title}” on “{sheet.name}” ({column.warning})"
        for sheet in book.sheets
        if sheet.has_header
        for column in sheet.columns
        if column.warning
    ]
    notes = []
    if sums:
        notes.append(f"Check before adding up {_some(sums)}.")
    if cut := sum(sheet.cut_cells for sheet in book.sheets):
        notes.append(f"{counted(cut, 'cell')} had to be cut; the full text is in the archive.")
    return notes

"""Files that a result names, and the pages of its source as pictures. These calls block."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QImage, QImageReader

from doctray.model.results import Box, Place, SavedResult

# Not SVG, which can name other files.
_PICTURES = {"png", "jpeg", "jpg", "gif", "webp", "bmp", "tiff", "tif"}
_LONGEST_SIDE = 6000


def file_inside(folder: Path, name: str) -> Path | None:
    """None if it is missing or lies elsewhere, even by way of a symbolic link."""
    # Checked before resolving: on Windows, even looking at \\host\share goes to the network.
    if PurePath(name).anchor:
        return None
    try:
        path = (folder / name).resolve()
        return path if path.is_relative_to(folder.resolve()) and path.is_file() else None
    except (OSError, RuntimeError, ValueError):
        return None


def read_picture(path: Path, widest: int) -> QImage:
    reader = _reader(path)
    return _read(reader, widest) if _format(reader) in _PICTURES else QImage()


@dataclass(frozen=True)
class Original:
    """The document that a result came from."""

    result: SavedResult
    path: Path | None


@dataclass(frozen=True)
class Sheet:
    """One page, drawn."""

    image: QImage
    number: int
    of: int
    boxes: list[Box]
    warning: str


@dataclass(frozen=True)
class Unviewable:
    title: str
    hint: str
    can_open: bool = False  # Another app may do better.


def draw_page(
    original: Original, number: int, places: Sequence[Place], width: int
) -> Sheet | Unviewable:
    manifest = original.result.manifest
    converted = manifest.pages_pdf and file_inside(original.result.folder, manifest.pages_pdf)
    path = converted or original.path
    if path is None:
        where = manifest.source.location
        return Unviewable(
            "The source isn’t on this computer", f"It came from {where}" if where else ""
        )
    try:
        changed = not converted and manifest.source.size not in (None, path.stat().st_size)
    except OSError:
        return Unviewable("The source was moved or deleted", f"It was at {path}")
    # Unlike QPdfDocument.render, Qt's PDF picture plugin lets other Python threads run.
    reader = _reader(path)
    is_pdf = _format(reader) == "pdf"
    if not is_pdf and _format(reader) not in _PICTURES:
        return _why_not(path)
    count = max(1, reader.imageCount())
    shown = max(1, min(number, count))
    if shown > 1:
        reader.jumpToImage(shown - 1)
    image = _read(reader, width, enlarge=is_pdf)
    if image.isNull():
        return _why_not(path)
    here = [place for place in places if (place.page or 1) == shown]
    boxes = [box for place in here for box in place.boxes]
    if is_pdf and not boxes:
        boxes = [box for p in here if p.text for box in _boxes_of(p.text, path, shown)]
    warning = f"The source has no page {number}." if number > count else ""
    if changed:
        warning = "The source has changed since it was read, so it may not match the result."
    return Sheet(image, shown, count, boxes, warning)


def _reader(path: Path) -> QImageReader:
    reader = QImageReader(str(path))
    reader.setDecideFormatFromContent(True)
    reader.setAutoTransform(True)
    return reader


def _format(reader: QImageReader) -> str:
    return reader.format().toStdString()


def _read(reader: QImageReader, width: int, enlarge: bool = False) -> QImage:
    size = reader.size()
    if not size.isEmpty() and (enlarge or size.width() > width):
        room = QSize(min(width, _LONGEST_SIDE), _LONGEST_SIDE)
        reader.setScaledSize(size.scaled(room, Qt.AspectRatioMode.KeepAspectRatio))
    return reader.read()


def _why_not(path: Path) -> Unviewable:
    from PySide6.QtPdf import QPdfDocument

    if path.suffix.lower().removeprefix(".") not in {"pdf", *_PICTURES}:
        return Unviewable("No preview for this kind of file", "PDFs and pictures show here.", True)
    if QPdfDocument().load(str(path)) is QPdfDocument.Error.IncorrectPassword:
        return Unviewable("The source is encrypted", "DocTray doesn’t keep its password.", True)
    return Unviewable("The source can’t be shown", "It may be damaged, or in use.", True)


def _boxes_of(text: str, path: Path, number: int) -> list[Box]:
    """Some citations quote the page without saying where. Each occurrence is marked."""
    from PySide6.QtPdf import QPdfDocument

    document = QPdfDocument()
    document.load(str(path))
    size = document.pagePointSize(number - 1)
    quote = r"\s+".join(map(re.escape, text.split()))
    boxes = []
    for match in re.finditer(quote, document.getAllText(number - 1).text()) if quote else ():
        found = document.getSelectionAtIndex(number - 1, match.start(), len(match[0]))
        box, across, down = found.boundingRectangle(), size.width(), size.height()
        boxes.append(
            (box.left() / across, box.top() / down, box.right() / across, box.bottom() / down)
        )
    return boxes

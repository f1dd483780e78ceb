"""What a drag or the clipboard holds: paths, links, or the bytes of a document."""

import re
import struct
from dataclasses import dataclass, field
from pathlib import PurePath

from PySide6.QtCore import QBuffer, QMimeData, QMimeDatabase
from PySide6.QtGui import QImage

from doctray.model.problems import Cause, Trouble

_LINK = re.compile(r"https?://[^\s<>\"]+", re.IGNORECASE)
_DOCUMENT_TYPES = re.compile(
    r"application/(pdf|msword|rtf|vnd\.(ms-|openxmlformats|oasis))|image/(png|jpeg|tiff|webp)"
    r"|text/csv|message/rfc822"
)
# How Outlook and other Windows programs offer files that are not on disk.
_WINDOWS = 'application/x-qt-windows-mime;value="{}"'
_DESCRIPTOR_SIZE, _NAME_OFFSET = 592, 72


@dataclass(frozen=True)
class Dropped:
    items: list[str] = field(default_factory=list)
    documents: list[tuple[str, bytes]] = field(default_factory=list)  # Each name and content.


def read_drop(mime: QMimeData) -> Dropped:
    """It has to be read at once, since the data goes when the drop ends."""
    urls = mime.urls()
    if any(url.isLocalFile() for url in urls):
        return Dropped([url.toLocalFile() or url.toEncoded().toStdString() for url in urls])
    # The bytes before the link, which may work only in the browser that is signed in.
    if documents := _windows_files(mime) or _typed_bytes(mime):
        return Dropped(documents=documents)
    links = [url.toEncoded().toStdString() for url in urls if url.scheme() in ("http", "https")]
    if items := links or items_in(mime.text()):
        return Dropped(items)
    if mime.hasImage():
        with_png = QBuffer()
        QImage(mime.imageData()).save(with_png, "PNG")  # type: ignore[call-overload]
        return Dropped(documents=[("Picture.png", bytes(with_png.data().data()))])
    raise Trouble.of(
        Cause.BAD_INPUT,
        "That holds no file and no link.",
        "Save the document to a folder, and drop it from there.",
    )


def items_in(text: str) -> list[str]:
    """The links and whole paths in a list, as it comes from a mail or a spreadsheet."""
    items = []
    for line in text.splitlines():
        bare = line.strip().strip('"')
        if PurePath(bare).is_absolute() or bare.lower().startswith("file:"):
            items.append(bare)
        else:
            items += map(_without_punctuation, _LINK.findall(line))
    return items


def _without_punctuation(link: str) -> str:
    link = link.rstrip(".,;!'")
    return link[:-1] if link.endswith(")") and link.count(")") > link.count("(") else link


def _windows_files(mime: QMimeData) -> list[tuple[str, bytes]]:
    listed = bytes(mime.data(_WINDOWS.format("FileGroupDescriptorW")).data())
    count = struct.unpack_from("<I", listed)[0] if len(listed) >= 4 else 0
    documents = []
    for index in range(min(count, len(listed) // _DESCRIPTOR_SIZE)):
        start = 4 + index * _DESCRIPTOR_SIZE
        padded = listed[start + _NAME_OFFSET : start + _DESCRIPTOR_SIZE]
        name = padded.decode("utf-16-le", "replace").partition("\0")[0]
        content = mime.data(f"{_WINDOWS.format('FileContents')};index={index}")
        if not name.lower().endswith(".url"):  # A browser's shortcut to the link that it drags.
            documents.append((name, bytes(content.data())))
    return documents


def _typed_bytes(mime: QMimeData) -> list[tuple[str, bytes]]:
    for kind in mime.formats():
        named = re.match(r'application/octet-stream;\s*name="(.+)"', kind)
        # Copied text comes with a picture of itself from many programs.
        is_document = _DOCUMENT_TYPES.match(kind) and not (mime.hasText() and not mime.hasUrls())
        if (named or is_document) and (content := bytes(mime.data(kind).data())):
            suffix = QMimeDatabase().mimeTypeForName(kind).preferredSuffix()
            return [(named[1] if named else f"Dropped document.{suffix}", content)]
    return []

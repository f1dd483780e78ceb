"""A Markdown file of any size, as pieces that are each quick to show. Reading blocks."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from doctray.model.problems import Cause, Trouble
from doctray.ui.reader.pacing import paced

Span = tuple[int, int]  # Of a piece's text as it is shown.

_USUAL = 3_000  # Bytes. Laying out a piece of table this long takes about one frame.
_LONGEST = 9_000
_LONGEST_HEADER = 3_000

_MARKER = re.compile(rb"--- Page (\d+) ---\r?$", re.MULTILINE)
_BLOCK_END = re.compile(rb"\n\r?\n|</table>")
_FENCE = re.compile(rb"\n(```+|~~~+)")
_PIPE_RULE = re.compile(rb"\n\|[ :]*-[-:| ]*\r?\n")
_HTML_HEADER = re.compile(
    rb"<table[^>]*>(?:\s*<thead.*?</thead>|(?:\s*<tr(?:(?!<td).)*?</tr>)*)", re.DOTALL
)
_SPAN_OR_ROW_END = re.compile(rb"rowspan=[\"']?(\d{1,4})|</tr>")


@dataclass(frozen=True, slots=True)
class Piece:
    start: int
    end: int
    lead: bytes  # Reopens the table or code block that the piece before left unfinished.
    page: int | None  # The page that it starts on.
    markers: tuple[tuple[int, int], ...]  # Each page that begins in it, and at which byte.
    has_table: bool


class MarkdownFile:
    """Only the first piece is known at first, so that every file opens equally fast."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._opened() as file:
            self.size = file.seek(0, 2)
            self.pieces = [next(_split(file), Piece(0, 0, b"", None, (), False))]

    def all_pieces(self) -> list[Piece]:
        with self._opened() as file:
            return list(paced(_split(file))) or self.pieces

    def texts(self, pieces: Sequence[Piece]) -> Iterator[str]:
        """Each piece as Markdown that stands alone."""
        with self._opened() as file:
            for piece in paced(pieces):
                file.seek(piece.start)
                yield _decoded(piece.lead + file.read(piece.end - piece.start))

    def text(self, piece: Piece) -> str:
        return "".join(self.texts([piece]))

    def between(self, start: int, end: int) -> str:
        with self._opened() as file:
            file.seek(start)
            return _decoded(file.read(end - start))

    def byte_of(self, character: int) -> int:
        """Where in the file the character with that number starts."""
        with self._opened() as file:
            for piece in paced(self.pieces):
                text = file.read(piece.end - piece.start).decode(errors="surrogateescape")
                if character < len(text):
                    return piece.start + len(text[:character].encode(errors="surrogateescape"))
                character -= len(text)
        return self.size

    @contextmanager
    def _opened(self) -> Iterator[BinaryIO]:
        # Never kept open: Windows would refuse to move the archive.
        try:
            with self.path.open("rb", buffering=0) as file:
                yield file
        except OSError as error:
            raise Trouble.of(
                Cause.GONE,
                f"{self.path.name} can’t be read: {error.strerror}.",
                "Verify the archive to fetch it again, if the service still has it.",
            ) from None


def _decoded(content: bytes) -> str:
    return content.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def _split(file: BinaryIO) -> Iterator[Piece]:
    start, lead, page = 0, b"", None
    file.seek(0)
    while chunk := file.read(_LONGEST):
        length = _cut(lead, chunk) if len(chunk) == _LONGEST else len(chunk)
        text = lead + chunk[:length]
        markers = tuple((int(m[1]), start + m.start()) for m in _MARKER.finditer(chunk, 0, length))
        yield Piece(start, start + length, lead, page, markers, b"<tr" in text or b"\n|" in text)
        page = markers[-1][0] if markers else page
        lead = _left_open(text, chunk[length:])
        start = file.seek(start + length)


def _cut(lead: bytes, chunk: bytes) -> int:
    """Between blocks if possible; else between rows, lines, words or characters."""
    after = _BLOCK_END.search(chunk, _USUAL)
    for end in (after.end() if after else 0, chunk.rfind(b"\n\n", 0, _USUAL) + 2):
        if end > _USUAL // 8 and not _left_open(lead + chunk[:end], chunk[end:]):
            return end
    if end := _unspanned_row_end(chunk):
        return end
    for separator in (b"</tr>", b"\n", b" "):
        found = max(chunk.find(separator, _USUAL), 0) or chunk.rfind(separator)
        if found > 0:
            return found + len(separator)
    return next((i for i in range(_USUAL, _USUAL + 4) if chunk[i] & 0xC0 != 0x80), _USUAL)


def _unspanned_row_end(chunk: bytes) -> int:
    """A cut through a merged cell would shift the rows below it into the wrong columns."""
    spanned = end = 0
    for match in _SPAN_OR_ROW_END.finditer(chunk) if b"rowspan" in chunk else ():
        spanned = max(spanned, int(match[1])) if match[1] else spanned - 1
        if not match[1] and spanned <= 0 and (end := match.end()) >= _USUAL:
            break
    return end


def _left_open(text: bytes, following: bytes) -> bytes:
    fences = _FENCE.findall(b"\n" + text)
    if len(fences) % 2:
        return bytes(fences[-1]) + b"\n"
    table = text.rfind(b"<table")
    if table > text.rfind(b"</table>") and (b"<tr" in following or b"</table>" in following):
        header = _HTML_HEADER.match(text, table, table + _LONGEST_HEADER)
        return header[0] if header else b"<table>"
    if following.startswith(b"|"):
        block = text.rpartition(b"\n\n")[2]
        if rule := _PIPE_RULE.search(block):
            return block[block.rfind(b"\n", 0, rule.start()) + 1 : rule.end()]
    return b""

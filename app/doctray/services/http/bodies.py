"""Bodies that stream between the disk and the network, with the disk on a thread."""

import asyncio
import os
import re
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
import humanize

from doctray.model.jobs import Body, Progress, Source
from doctray.model.problems import Cause, Trouble, disk_trouble
from doctray.services.scratch import new_file
from doctray.services.trips import Glances

_CHUNK = 1 << 20
_SMALL = 1 << 16
_NOWHERE = httpx.URL()
_PAGE_START = re.compile(
    rb"(\xef\xbb\xbf)?\s*(<[?!][^>]*>\s*){0,9}<(!doctype html|html|head)\b", re.IGNORECASE
)


@dataclass(frozen=True)
class FileBody:
    """A file or a part of it, with its length known. It can be sent more than once."""

    source: Source
    on_progress: Callable[[Progress], None]
    start: int = 0
    stop: int | None = None
    before: bytes = b""
    after: bytes = b""
    content_type: str = "application/octet-stream"

    @classmethod
    def as_form(
        cls, source: Source, on_progress: Callable[[Progress], None], **fields: str
    ) -> "FileBody":
        # httpx would read the file on the event loop, so it only frames an empty one.
        form = httpx.Request("POST", _NOWHERE, data=fields, files={"file": (source.name, b"")})
        framed = form.read()
        end = framed.rindex(b"\r\n--")
        kind = form.headers["Content-Type"]
        return cls(source, on_progress, before=framed[:end], after=framed[end:], content_type=kind)

    @property
    def headers(self) -> dict[str, str]:
        length = len(self.before) + self._end - self.start + len(self.after)
        return {"Content-Type": self.content_type, "Content-Length": str(length)}

    @property
    def _end(self) -> int:
        size = self.source.size or 0
        return size if self.stop is None else min(self.stop, size)

    async def chunks(self, glance: Glances) -> AsyncIterator[bytes]:
        for offset in range(self.start, self._end, _CHUNK):
            stop = min(offset + _CHUNK, self._end)
            if stop - offset <= _SMALL:
                chunk = await glance(self._read, offset, stop - offset)
            else:
                chunk = await asyncio.to_thread(self._read, offset, stop - offset)
            first, last = offset == self.start, stop == self._end
            yield b"".join([self.before * first, chunk, self.after * last])
            self.on_progress(Progress("Uploading", stop, self.source.size, in_bytes=True))

    def _read(self, offset: int, length: int) -> bytes:
        """Checked after each read, so that a mix of two versions is never sent in full."""
        try:
            with Path(self.source.path or "").open("rb") as file:
                file.seek(offset)
                chunk = file.read(length)
                now = os.fstat(file.fileno())
            if (now.st_size, now.st_mtime_ns) == (self.source.size, self.source.modified_ns):
                return chunk
        except OSError:
            pass  # The next attempt looks at the file again, and says what became of it.
        raise Trouble.of(Cause.STILL_WRITING, "The file changed while it was being sent.")


async def receive(
    chunks: AsyncIterator[bytes], folder: Callable[[], Path], limit: int, in_memory: int
) -> Body:
    """Read an answer, into a file in `folder()` if it is large."""
    held = bytearray()
    path: Path | None = None
    size = 0

    def flush() -> Path:
        with disk_trouble("a download"):
            target = path or new_file(folder())
            with target.open("ab") as file:
                file.write(held)
            return target

    try:
        async for chunk in chunks:
            held += chunk
            size += len(chunk)
            if size > limit:
                raise too_large(limit)
            if len(held) >= _CHUNK:
                path = await asyncio.to_thread(flush)
                held.clear()
    except Exception:
        if path:  # Each try would leave another part behind.
            with suppress(OSError):
                await asyncio.to_thread(path.unlink)
        raise
    return bytes(held) if size <= in_memory else await asyncio.to_thread(flush)


def too_large(limit: int) -> Trouble:
    return Trouble.of(Cause.REFUSED, f"The download is larger than {humanize.naturalsize(limit)}.")


def looks_like_a_page(start: bytes) -> bool:
    return bool(_PAGE_START.match(start))

"""Files that a job needs only while it is being worked on: answers too large for memory."""

import asyncio
import io
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from uuid import uuid4

from doctray.model.jobs import Body, Contents

IN_MEMORY = 256 * 1024  # JSON up to this size parses well within a frame.
NO_JOB = "account"


class Scratch:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._used: set[str] = set()

    def folder(self, owner: str) -> Path:
        """Most jobs never ask, and so have nothing to discard. `new_file` creates it."""
        self._used.add(owner)
        return self._root / owner

    async def discard(self, owner: str) -> None:
        if owner in self._used:
            self._used.discard(owner)
            await asyncio.to_thread(shutil.rmtree, self._root / owner, ignore_errors=True)

    def sweep(self) -> None:
        shutil.rmtree(self._root, ignore_errors=True)


def new_file(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    return folder / uuid4().hex


def bytes_of(body: Body) -> bytes:
    return body if isinstance(body, bytes) else body.read_bytes()


def pieces_of(body: Body) -> Iterator[bytes]:
    """Whole lines, about a megabyte of them at a time."""
    with io.BytesIO(body) if isinstance(body, bytes) else body.open("rb") as file:
        while lines := file.readlines(1 << 20):
            yield b"".join(lines)


def joined(pieces: Iterable[bytes], folder: Path | None) -> Body:
    if folder is None:
        return b"".join(pieces)
    path = new_file(folder)
    with path.open("wb") as file:
        file.writelines(pieces)
    return path


def spilled(body: Body, folder: Path, above: int = IN_MEMORY) -> Body:
    if not isinstance(body, bytes) or len(body) <= above:
        return body
    path = new_file(folder)
    path.write_bytes(body)
    return path


def spilled_contents(contents: Contents, folder: Path) -> Contents:
    """For a worker process to hand back: unpickling megabytes would stall the window."""
    each = IN_MEMORY // (len(contents.files) or 1)
    return replace(
        contents,
        raw=spilled(contents.raw, folder),
        markdown=contents.markdown and spilled(contents.markdown, folder),
        findings=contents.findings and spilled(contents.findings, folder),
        files={name: spilled(body, folder, each) for name, body in contents.files.items()},
    )

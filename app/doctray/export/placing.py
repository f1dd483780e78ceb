"""Files are written aside and renamed into place, so that nobody sees half of one."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from uuid import uuid4
from zlib import crc32

RETRY_PAUSES = (0.1, 0.2, 0.4, 0.8)  # Antivirus and sync tools let go of a file soon.


@contextmanager
def aside(target: Path) -> Iterator[Path]:
    path = target.with_name(f"{_prefix(target)}{uuid4().hex[:12]}.part")
    path.touch(exist_ok=False)
    try:
        yield path
    finally:
        with suppress(OSError):
            path.unlink()


def sweep(target: Path) -> None:
    """Remove what an export to `target` had put aside when it was stopped."""
    with suppress(OSError):
        for leftover in target.parent.glob(f"{_prefix(target)}*.part"):
            leftover.unlink()


def move_into_place(written: Path, target: Path) -> Path:
    """Returns where it went: under another name, if `target` is held or read-only."""
    with written.open("rb+") as file:
        os.fsync(file.fileno())
    if not target.exists() or os.access(target, os.W_OK):
        with suppress(PermissionError, IsADirectoryError):
            return _rename(written, target)
    others = (target.with_stem(f"{target.stem} ({number})") for number in count(2))
    return _rename(written, next(other for other in others if not other.exists()))


def _prefix(target: Path) -> str:
    return f".doctray-{crc32(os.fsencode(target.name)):x}-"


def _rename(written: Path, target: Path) -> Path:
    for pause in RETRY_PAUSES:
        with suppress(PermissionError):
            return written.replace(target)
        time.sleep(pause)
    return written.replace(target)

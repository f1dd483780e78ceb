"""Writing so that a crash or a power cut leaves the old state or the new, never half.

A process is started to run this, so it imports little.
"""

import os
import shutil
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4


class NewFolder(NamedTuple):
    aside: str  # Where it is put together.
    target: str
    files: Mapping[str, bytes | Path]  # By path within it. A file that is given is moved.


def write_aside(folders: Sequence[NewFolder]) -> None:
    """On Linux all are written before any is synced, so that they share the waits."""
    made, unsynced = [], []
    for folder in folders:
        aside = Path(folder.aside)
        aside.mkdir()
        subfolders = {(aside / name).parent for name in folder.files if "/" in name}
        for subfolder in subfolders:
            subfolder.mkdir(parents=True, exist_ok=True)
        made += [*subfolders, aside]
        for name, body in folder.files.items():
            path = aside / name
            if isinstance(body, Path):
                shutil.move(body, path)
                unsynced.append(path)
            elif sys.platform == "linux":
                _write(path, body, then=_start_writing_out)
                unsynced.append(path)
            else:  # Once it is closed, a virus scanner may not let it be opened again.
                _write(path, body, then=os.fsync)
    for path in unsynced:
        sync_file(path)
    for path in made:
        sync_folder(path)


def put_in_place(folders: list[NewFolder]) -> list[bool]:
    """Whether each is now on disk. None is unless its target is free and nothing goes wrong."""
    placed = set()
    with suppress(OSError):
        write_aside(folders)
        moved = {folder.aside: Path(folder.target) for folder in folders if _moved(folder)}
        for parent in {target.parent for target in moved.values()}:
            sync_folder(parent)
        placed = set(moved)
    for aside in {folder.aside for folder in folders} - placed:
        shutil.rmtree(aside, ignore_errors=True)
    return [folder.aside in placed for folder in folders]


def sync_file(path: Path) -> None:
    with path.open("r+b", buffering=0) as file:
        os.fsync(file.fileno())


def sync_folder(path: Path) -> None:
    if sys.platform != "win32":  # Windows can't open a folder, and journals its names.
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def move_into_place(source: Path, target: Path) -> None:
    """Rename, waiting out the virus scanner or sync client that holds a new file for a moment."""
    for pause in (0.05, 0.2, 0.5, 1):
        try:
            source.replace(target)
            return
        except PermissionError:
            time.sleep(pause)
    source.replace(target)


def replace_file(path: Path, data: bytes) -> None:
    aside = path.with_name(f".{uuid4().hex}.tmp")
    try:
        _write(aside, data, then=os.fsync)
        move_into_place(aside, path)
    finally:
        aside.unlink(missing_ok=True)


def _write(path: Path, data: bytes, then: Callable[[int], None]) -> None:
    with path.open("xb") as file:
        file.write(data)
        file.flush()
        then(file.fileno())


def _start_writing_out(descriptor: int) -> None:
    if sys.platform == "linux":
        os.posix_fadvise(descriptor, 0, 0, os.POSIX_FADV_DONTNEED)


def _moved(folder: NewFolder) -> bool:
    with suppress(OSError):
        if not os.path.lexists(folder.target):
            os.rename(folder.aside, folder.target)  # noqa: PTH104
            return True
    return False

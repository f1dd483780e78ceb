"""Writing so that a crash or a power cut leaves the old state or the new, never half."""

import os
import sys
import time
from pathlib import Path
from uuid import uuid4


def write_synced(path: Path, data: bytes) -> None:
    with path.open("xb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def sync_file(path: Path) -> None:
    with path.open("r+b") as file:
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
        write_synced(aside, data)
        move_into_place(aside, path)
    finally:
        aside.unlink(missing_ok=True)

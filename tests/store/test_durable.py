"""Many folders at once, each as safe from a power cut as if it had gone alone."""

import errno
import os
from pathlib import Path

import pytest

from doctray.store.durable import NewFolder, put_in_place

FILES = {"a.md": b"Rent", "files/figure.png": b"picture"}


@pytest.fixture
def folders(tmp_path):
    for name in ("aside", "batch"):
        (tmp_path / name).mkdir()
    return [NewFolder(f"{tmp_path}/aside/{n}", f"{tmp_path}/batch/{n}", FILES) for n in range(3)]


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.mark.skipif("sys.platform != 'linux'", reason="It names open files by way of /proc.")
def test_all_is_synced_before_it_has_its_name_and_the_names_after(folders, tmp_path, monkeypatch):
    synced = []

    def note(descriptor):
        in_place = len(list((tmp_path / "batch").iterdir()))
        synced.append((str(Path(f"/proc/self/fd/{descriptor}").readlink()), in_place))

    monkeypatch.setattr(os, "fsync", note)
    assert put_in_place(folders) == [True] * 3

    inside = ["", "/files", *(f"/{name}" for name in FILES)]
    assert set(synced[:-1]) == {(folder.aside + name, 0) for folder in folders for name in inside}
    assert synced[-1] == (f"{tmp_path}/batch", 3)
    assert [contents(folder.target) for folder in folders] == [FILES] * 3


def test_a_place_that_is_taken_is_left_alone_and_the_others_go_on(folders, tmp_path):
    Path(folders[1].target).mkdir()

    assert put_in_place(folders) == [True, False, True]
    assert [contents(folder.target) for folder in folders] == [FILES, {}, FILES]
    assert not list((tmp_path / "aside").iterdir())


def test_a_full_disk_leaves_nothing_half_written(folders, tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)

    assert put_in_place(folders) == [False] * 3
    assert not list(tmp_path.glob("*/*"))

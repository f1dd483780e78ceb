"""The archive: a folder for each result, whole or not there at all. These calls block."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile
from uuid import uuid4

from doctray.model.jobs import Body, Contents
from doctray.model.problems import Cause, Trouble, disk_trouble
from doctray.model.results import Manifest
from doctray.store.durable import NewFolder, move_into_place, sync_file, sync_folder, write_aside
from doctray.store.saved import MANIFEST, carry_corrections, holds_a_result, read_manifest

RESULT = "result.json"
MOVING = "moving"


class Archive:
    def __init__(self, root: Path) -> None:
        self.root = root
        # Results are put together in here. Where it is missing, the drive is away.
        self._own = root / ".doctray"

    def create(self) -> None:
        with disk_trouble(f"to {self.root}"):
            self._own.mkdir(parents=True, exist_ok=True)

    def is_present(self) -> bool:
        return self._own.is_dir()

    def check(self) -> None:
        """Raise unless a result could be saved now."""
        self.require()
        with disk_trouble(f"to {self.root}"), TemporaryFile(dir=self._own) as probe:
            probe.write(bytes(1 << 16))
            probe.flush()
            os.fsync(probe.fileno())

    def require(self) -> None:
        if not self.is_present():
            raise Trouble.of(
                Cause.DISK,
                f"The archive folder {self.root} isn't there.",
                "Connect its drive, or choose the folder again in Settings.",
            )

    def sweep(self, owner: str) -> None:
        """Remove what a crash left half put together. Only its owner may: an account, or MOVING."""
        for leftover in self._own.glob(f"{owner}.*"):
            shutil.rmtree(leftover, ignore_errors=True)

    def draft(self, place: str, name: str, contents: Contents, manifest: Manifest) -> NewFolder:
        """The result's files, with its manifest completed. It reads only bodies that are files."""
        files = {RESULT: contents.raw, **contents.files}
        if name.casefold() in ("result", "manifest"):
            name += " document"
        for suffix, body in ((".md", contents.markdown), (".json", contents.findings)):
            if body is not None:
                manifest.main = name + suffix
                files[manifest.main] = body
        manifest.files = {path: _digest(body) for path, body in files.items()}
        files[MANIFEST] = manifest.model_dump_json(indent=2).encode()
        return NewFolder(self._new_aside(manifest.account.id), f"{self.root}/{place}", files)

    def save(self, place: str, name: str, contents: Contents, manifest: Manifest) -> str:
        """Write aside, sync, then rename. Return the folder, which is `place` if that is free."""
        self.require()
        with disk_trouble(f"to {self.root}"):
            draft = self.draft(place, name, contents, manifest)
            with _removed_on_failure(draft.aside) as aside:
                write_aside([draft])
                return self._publish(aside, place, manifest)

    def recover(self, place: str, key: str, provider: str) -> tuple[str, Manifest] | None:
        """The sound folder that a crash kept from being recorded, if there is one."""
        for folder in _numbered(place):
            if not (self.root / folder).exists():
                break
            if (manifest := self._of_job(folder, key, provider)) and not self.damage(folder):
                return folder, manifest
        return None

    def damage(self, folder: str, *, thorough: bool = True) -> str | None:
        """What is wrong with a result folder. Unless `thorough`, only what is missing."""
        try:
            for name, digest in read_manifest(self.root / folder).files.items():
                path = self.root / folder / name
                if not path.is_file():
                    return f"{name} is missing."
                if thorough and sha256_of(path) != digest:
                    return f"{name} has changed."
        except Trouble as trouble:
            return trouble.problem.message
        except OSError as error:
            return f"It can't be read: {error.strerror}."
        return None

    def folders(self) -> Iterator[str]:
        """Every folder that has a manifest."""
        for parent, subfolders, names in os.walk(self.root):
            subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
            if MANIFEST in names and RESULT in names:
                subfolders.clear()
                yield Path(parent).relative_to(self.root).as_posix()

    def take_from(self, old: "Archive", folder: str) -> str:
        """Move a result here. Across drives, the old one goes only when the copy is on disk."""
        source, manifest = old.root / folder, read_manifest(old.root / folder)
        with disk_trouble(f"to {self.root}"):
            if source.stat().st_dev == self._own.stat().st_dev:
                moved_to = self._publish(source, folder, manifest)
            else:
                with _removed_on_failure(self._new_aside(MOVING)) as aside:
                    aside.mkdir()  # Alone, since a drive that is away must not be made anew.
                    shutil.copytree(source, aside, copy_function=_copy_synced, dirs_exist_ok=True)
                    moved_to = self._publish(aside, folder, manifest)
                shutil.rmtree(source)
        with suppress(OSError):
            os.removedirs(source.parent)  # Stops at the first folder that isn't empty.
        return moved_to

    def dissolve(self) -> None:
        """Remove what is left after a move. Raises if the user has files of their own in it."""
        shutil.rmtree(self._own)
        self.root.rmdir()

    def _new_aside(self, owner: str) -> str:
        return f"{self._own}/{owner}.{uuid4().hex}"

    def _publish(self, aside: Path, place: str, manifest: Manifest) -> str:
        """However often a result is published, it has one sound folder."""
        parent = (self.root / place).parent
        if not parent.is_dir():
            self.require()
            parent.mkdir(parents=True, exist_ok=True)
            for above in parent.relative_to(self.root).parents:
                sync_folder(self.root / above)
        for folder in _numbered(place):
            target = self.root / folder
            if not target.exists():
                move_into_place(aside, target)
                sync_folder(parent)
                return folder
            is_a_copy = self._of_job(folder, manifest.idempotency_key, manifest.provider)
            if is_a_copy and not self.damage(folder):
                carry_corrections(aside, target)
                shutil.rmtree(aside)
                sync_folder(parent)  # Whoever put it there may have got no further.
                return folder
            # A damaged copy stays as it is, but the user's corrections go on counting.
            if is_a_copy or (target.is_dir() and not holds_a_result(target)):
                carry_corrections(target, aside)
        raise AssertionError

    def _of_job(self, folder: str, key: str, provider: str) -> Manifest | None:
        with suppress(Trouble):
            manifest = read_manifest(self.root / folder)
            if (manifest.idempotency_key, manifest.provider) == (key, provider):
                return manifest
        return None


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _numbered(place: str) -> Iterator[str]:
    yield place
    yield from (f"{place} (copy {number})" for number in count(2))


def _digest(body: Body) -> str:
    return hashlib.sha256(body).hexdigest() if isinstance(body, bytes) else sha256_of(body)


@contextmanager
def _removed_on_failure(aside: str) -> Iterator[Path]:
    try:
        yield Path(aside)
    except BaseException:
        shutil.rmtree(aside, ignore_errors=True)
        raise


def _copy_synced(source: Path | str, target: Path | str) -> None:
    shutil.copyfile(source, target)
    sync_file(Path(target))

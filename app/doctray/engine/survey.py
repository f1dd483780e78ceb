"""What is in a drop. Every file is accounted for: it is found, or skipped with its reason."""

# Paths are strings here: with pathlib, listing 50,000 files takes several times as long.
# ruff: noqa: PTH100, PTH111, PTH116, PTH118, PTH119, PTH122, PTH208

import asyncio
import os
import re
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from doctray.engine import sources
from doctray.engine.context import Context
from doctray.model.jobs import Source
from doctray.model.problems import Cause, Problem, Trouble, redact
from doctray.model.rows import Found
from doctray.services.links import link_source
from doctray.store.saved import MANIFEST, holds_a_result

MOST_FILES = 200_000

_IGNORED = [
    (re.compile(r"~\$|\.~lock"), "An office program's lock file."),
    (re.compile(r"\.|(thumbs\.db|desktop\.ini)$", re.IGNORECASE), "A hidden or system file."),
    (
        re.compile(r".*\.(part|partial|crdownload|download|tmp)$", re.IGNORECASE),
        "An unfinished download.",
    ),
]
_OWN_OUTPUT = Problem(Cause.IGNORED, "DocTray's own results.")
_SEEN_BEFORE = Problem(Cause.IGNORED, "It leads to a folder that is already listed.")
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_ONLINE_ONLY_WINDOWS = 0x400000 | 0x40000 | 0x1000
_ONLINE_ONLY_MAC = 0x40000000


class Survey:
    """`found` grows while it lists. Cancelling the task that awaits it stops its thread."""

    def __init__(self, context: Context, items: Sequence[str | Path | Found]) -> None:
        self.found: list[Found] = []
        self.read = 0  # How many of them `read_files` has got through.
        self._items = items
        self._archive = context.archive.root
        self._settle = context.clock.real(sources.SETTLE_SECONDS)
        self._online_only: set[str] = set()
        self._visited: set[tuple[int, int]] = set()
        self._folder_name = ""
        self._stopped = False

    @property
    def name(self) -> str:
        """For its batch: the folder or the one document that was dropped."""
        first = Path(self.found[0].source.name).stem if self.found else ""
        if len(self._items) > 1:
            return f"{first[:24]} and {len(self.found) - 1:,} more"
        return self._folder_name or first

    async def list_files(self) -> None:
        await self._on_a_thread(self._list)

    async def read_files(self) -> None:
        """Hash them, so that repeats are known before anything is sent. It may be left out."""
        times = (item.source.modified_ns or 0 for item in self.found)
        await asyncio.sleep(sources.unsettled_for(max(times, default=0), self._settle))
        await self._on_a_thread(self._read)

    async def _on_a_thread(self, work: Callable[[], None]) -> None:
        try:
            await asyncio.to_thread(work)
        except asyncio.CancelledError:
            self._stopped = True
            raise

    def _list(self) -> None:
        archive = os.path.realpath(self._archive)
        for item in self._items:
            for found in [item] if isinstance(item, Found) else self._expand(str(item), archive):
                if self._stopped:
                    return
                if len(self.found) == MOST_FILES:
                    raise Trouble.of(
                        Cause.BAD_INPUT,
                        f"That is more than {MOST_FILES:,} files.",
                        "Drop its folders one at a time.",
                    )
                self.found.append(found)

    def _read(self) -> None:
        for position, item in enumerate(self.found):
            if self._stopped:
                return
            source = item.source
            if source.path and not (
                item.skipped or item.parsed_by or source.path in self._online_only
            ):
                with suppress(Trouble):  # Its job looks again, and says what is wrong.
                    self.found[position] = replace(
                        item, source=sources.examined(source, self._settle)
                    )
            self.read = position + 1

    def _expand(self, text: str, archive: str) -> Iterator[Found]:
        if text.lower().startswith("file:"):
            text = url2pathname(urlsplit(text).path)
        elif _SCHEME.match(text.strip()):
            try:
                yield Found(link_source(text.strip()))
            except Trouble as trouble:
                yield Found(Source(_shown(redact(text))[:100]), skipped=trouble.problem)
            return
        top = os.path.abspath(os.path.expanduser(text))
        # A lone folder gives the batch its name. Beside other things, it is a subfolder.
        waiting: list[tuple[str, tuple[str, ...], bool]] = [(top, (), len(self._items) > 1)]
        while waiting:
            path, folders, named = waiting.pop()
            name = os.path.basename(path)
            outcome = self._look(path, name, archive, dropped=path == top)
            if isinstance(outcome, list):
                self._folder_name = self._folder_name or _shown(name)
                inside = (*folders, name) if named else folders
                waiting += [(os.path.join(path, child), inside, True) for child in outcome]
            elif isinstance(outcome, Problem):
                yield Found(Source(_shown(name), _shown(path)), folders, outcome)
            else:
                yield Found(outcome, folders)

    def _look(
        self, path: str, name: str, archive: str, dropped: bool
    ) -> Source | Problem | list[str]:
        """A document, a reason to skip it, or the names in a folder, last first."""
        if _shown(path) != _CONTROL.sub(" ", path):
            return Problem(Cause.BAD_DOCUMENT, "Its name is not valid text.", "Rename it.")
        try:
            info = os.stat(path)
            is_folder = stat.S_ISDIR(info.st_mode)
            for pattern, reason in [] if is_folder and dropped else _IGNORED:
                if pattern.match(name):
                    return Problem(Cause.IGNORED, reason)
            if is_folder:
                if (identity := (info.st_dev, info.st_ino)) in self._visited and info.st_ino:
                    return _SEEN_BEFORE
                self._visited.add(identity)
                names = os.listdir(path)
                is_result = MANIFEST in names and holds_a_result(Path(path))
                if is_result or os.path.realpath(path) == archive:
                    return _OWN_OUTPUT
                return sorted(names, key=_naturally, reverse=True)
        except (FileNotFoundError, ValueError):
            return Problem(Cause.BAD_DOCUMENT, "There is no such file or folder.")
        except OSError as error:
            return sources.unreadable(error)
        if not stat.S_ISREG(info.st_mode):
            return Problem(Cause.IGNORED, "Not an ordinary file.")
        if (
            getattr(info, "st_file_attributes", 0) & _ONLINE_ONLY_WINDOWS
            or getattr(info, "st_flags", 0) & _ONLINE_ONLY_MAC
        ):
            self._online_only.add(path)  # Reading it would download it, which can wait its turn.
        return Source(_shown(name), path, size=info.st_size, modified_ns=info.st_mtime_ns)


def _shown(text: str) -> str:
    return _CONTROL.sub(" ", text.encode(errors="replace").decode())


def _naturally(name: str) -> tuple[str, str]:
    """So that 2 comes before 10, and a file before its "copy"."""
    return os.path.splitext(re.sub(r"\d+", lambda digits: digits[0].zfill(12), name.casefold()))

"""Looking at a file: is it there, is it finished, and what is in it. These calls block."""

import os
import time
from dataclasses import replace
from pathlib import Path

import humanize

from doctray.model.accounts import Abilities
from doctray.model.jobs import Source
from doctray.model.problems import Cause, Problem, Trouble
from doctray.store.archive import sha256_of

SETTLE_SECONDS = 2  # A file that was written to more recently may not be finished.


def examined(source: Source, settle: float) -> Source:
    """The source with its present size, time and hash. Only a changed file is read again."""
    if is_as_it_was(source):
        return source
    path = Path(source.path or "")
    try:
        before = path.stat()
        if not (left := unsettled_for(before.st_mtime_ns, settle)):
            digest = sha256_of(path)
            if _stamp(path.stat()) == _stamp(before):
                return replace(
                    source, size=before.st_size, modified_ns=before.st_mtime_ns, sha256=digest
                )
    except (FileNotFoundError, NotADirectoryError):
        raise Trouble.of(
            Cause.BAD_DOCUMENT,
            "The file was moved or deleted before it was sent.",
            "Put it back and retry, or drop it from its new place.",
        ) from None
    except OSError as error:
        # Windows refuses a file that another program is still writing.
        if getattr(error, "winerror", None) not in (32, 33):
            raise Trouble(unreadable(error)) from None
        left = 0
    raise Trouble(Problem(Cause.STILL_WRITING, "The file is still being written."), left or None)


def is_as_it_was(source: Source) -> bool:
    """Whether it has been hashed, and not changed since."""
    try:
        known = source.size, source.modified_ns
        return bool(source.sha256) and _stamp(Path(source.path or "").stat()) == known
    except OSError:
        return False


def unsettled_for(modified_ns: int, settle: float) -> float:
    age = time.time() - modified_ns / 1e9
    return settle - age if -settle < age < settle else 0


def unreadable(error: OSError) -> Problem:
    return Problem(Cause.BAD_DOCUMENT, f"It can't be read: {error.strerror}.")


def wrong_size(source: Source, service: Abilities) -> Problem | None:
    if source.size == 0:
        return Problem(Cause.IGNORED, "The file is empty.")
    if source.size and source.size > (limit := service.size_limit(source.name)):
        return Problem(
            Cause.REFUSED,
            f"It is larger than the {humanize.naturalsize(limit)} that {service.title} takes.",
            "Split it, or use another account.",
        )
    return None


def _stamp(stat: os.stat_result) -> tuple[int, int]:
    return stat.st_size, stat.st_mtime_ns

"""Names that are safe on Windows, macOS and Linux, and that never collide."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import PurePosixPath

from doctray.model.rows import Found

NAME_LENGTH = 60
BATCH_LENGTH = 40
# It leaves room within Windows' 260 for an archive root of 40 characters, for the numbers that
# tell names apart, and for a compare's provider.
_PATH_LENGTH = 170
_SHORTEST_NAME = 30

_PLAINLY_SAFE = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_ ()-]{6,}[A-Za-z0-9_)]")


def safe_name(name: str, length: int = NAME_LENGTH) -> str:
    name = unicodedata.normalize("NFC", name)[:length]
    # The sanitizer is most of the time that a large drop takes, and most names don't need it.
    if _PLAINLY_SAFE.fullmatch(name):
        return name
    printable = "".join(c if c.isprintable() else "_" for c in name).strip(". ")
    return str(_sanitizer()(printable, "_")).rstrip(". ") or "document"


@cache
def _sanitizer() -> Callable[[str, str], object]:
    from pathvalidate import FileNameSanitizer

    return FileNameSanitizer(platform="universal", max_len=240).sanitize


def stem(name: str) -> str:
    path = PurePosixPath(name.replace("/", "_"))
    return safe_name(path.name if path.suffix[1:].isdigit() else path.stem)  # As in 2206.01062.


class Names:
    """Hands out paths that differ even where letter case and Unicode form don't count."""

    def __init__(self) -> None:
        self._uses: dict[str, int] = {}

    def unique(self, wish: str, suffix: str = "") -> str:
        folded = (wish + suffix).casefold()
        name = wish + suffix
        while name.casefold() in self._uses:
            self._uses[folded] += 1
            name = f"{wish} ({self._uses[folded]}){suffix}"
        self._uses[name.casefold()] = 1
        return name


def places(found: Sequence[Found]) -> list[str]:
    """A folder within the batch's for each document, mirroring the folders that it came from."""
    names = Names()
    parents: dict[tuple[str, ...], str] = {(): ""}
    room = _PATH_LENGTH - BATCH_LENGTH - 2 * _SHORTEST_NAME

    # Folders first, so that no result takes the name of a folder that holds others.
    for item in found:
        for depth in range(1, len(item.folders) + 1):
            if (folders := item.folders[:depth]) not in parents:
                above, name = parents[folders[:-1]], safe_name(folders[-1], 30)
                fits = len(above) + len(name) < room
                parents[folders] = f"{names.unique(above + name)}/" if fits else above

    def place(item: Found) -> str:
        parent = parents[item.folders]
        # The name stands twice in a path: as the folder, and as the file in it.
        length = (_PATH_LENGTH - BATCH_LENGTH - len(parent)) // 2
        return names.unique(parent + stem(item.source.name)[:length].rstrip(". "))

    return ["" if item.skipped else place(item) for item in found]

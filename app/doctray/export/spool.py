"""Lists that live in a temporary file, so that a large export needs little memory."""

import os
import pickle
from collections.abc import Iterator
from typing import IO, Generic, TypeVar

_CHUNK = 500

T = TypeVar("T")


class Spool(Generic[T]):
    """Many spools can share one file, which only this process can reach."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._offsets: list[int] = []
        self._recent: list[T] = []
        self._length = 0

    def append(self, item: T) -> None:
        self._recent.append(item)
        self._length += 1
        if len(self._recent) == _CHUNK:
            self._offsets.append(self._file.seek(0, os.SEEK_END))
            pickle.dump(self._recent, self._file)
            self._recent = []

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[T]:
        for offset in self._offsets:
            self._file.seek(offset)
            yield from pickle.load(self._file)
        yield from self._recent

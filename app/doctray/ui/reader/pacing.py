"""Long loops on a worker thread that leave the window its turn."""

import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

_TURN = 0.001
_PAUSE = 0.0002


def paced(items: Iterable[T]) -> Iterator[T]:
    """Quick reads drop the GIL and retake it before another thread wakes, starving that thread."""
    began = time.perf_counter()
    for item in items:
        yield item
        if time.perf_counter() - began > _TURN:
            time.sleep(_PAUSE)
            began = time.perf_counter()

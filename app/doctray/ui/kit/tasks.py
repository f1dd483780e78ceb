"""Starting coroutines from clicks and signals."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from doctray.model.problems import Trouble
from doctray.ui.kit.dialogs import tell

Work = Coroutine[Any, Any, object]

# The loop holds its tasks only weakly.
_running: set[asyncio.Task[object]] = set()


def spawn(work: Work, parent: QWidget | None = None) -> asyncio.Task[object]:
    """Run `work` until it ends or `parent` is destroyed. A `Trouble` is shown over `parent`."""
    task = asyncio.ensure_future(work)
    _running.add(task)

    def abandon() -> None:
        if not task.get_loop().is_closed():  # At exit, windows outlive the loop.
            task.cancel()

    link = parent.destroyed.connect(abandon) if parent else None

    def ended(_: object) -> None:
        _running.discard(task)
        alive = parent if parent and isValid(parent) else None
        if link and alive:
            QObject.disconnect(link)
        error = None if task.cancelled() else task.exception()
        if isinstance(error, Trouble):
            spawn(tell(alive, error.problem), alive)
        elif error:
            task.get_loop().call_exception_handler(
                {"message": "A task of the window failed", "exception": error, "task": task}
            )

    task.add_done_callback(ended)
    return task


async def stop_tasks() -> None:
    """Before the engine that they use is closed."""
    stopping = _running - {asyncio.current_task()}
    for task in stopping:
        task.cancel()
    await asyncio.gather(*stopping, return_exceptions=True)


class Latest:
    """For work whose answer is stale once it is asked for again, such as a search."""

    def __init__(self, parent: QWidget | None = None) -> None:
        self._parent = parent
        self._task: asyncio.Task[object] | None = None

    def run(self, work: Work) -> asyncio.Task[object]:
        self.cancel()
        self._task = spawn(work, self._parent)
        return self._task

    def cancel(self) -> None:
        if self._task:
            self._task.cancel()

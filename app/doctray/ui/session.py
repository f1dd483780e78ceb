"""The event loop: the engine and the window, from opening the ledger to an orderly end."""

import asyncio
import gc
import signal
import sys
from contextlib import suppress
from typing import Any

from PySide6.QtWidgets import QApplication

from doctray.engine.engine import Engine
from doctray.model.problems import Trouble
from doctray.store.home import Home
from doctray.store.log import start_log
from doctray.ui.desktop.instance import Instance
from doctray.ui.kit.dialogs import tell
from doctray.ui.loop import Loop
from doctray.ui.window.frame import Frame
from doctray.ui.window.window import Window


def run_session(
    app: QApplication, home: Home, frame: Frame, instance: Instance, items: list[str]
) -> int:
    start_log(home.logs / "window.log")
    with Loop(app) as loop:
        asyncio.set_event_loop(loop)
        return int(loop.run_until_complete(_session(home, frame, instance, items)))


async def _session(home: Home, frame: Frame, instance: Instance, items: list[str]) -> int:
    try:
        async with Engine.open(home) as engine:
            _show_what_nothing_catches(engine)
            window = Window(engine, frame)
            instance.on_hand_over(window.receive)
            for ending in (signal.SIGINT, signal.SIGTERM):
                with suppress(NotImplementedError):  # Not on Windows.
                    asyncio.get_running_loop().add_signal_handler(ending, window.done.set)
            if items or not window.presence.has_tray:
                window.receive(items)
            # All that exists by now lasts to the end, so the collector need not go through it.
            gc.freeze()
            gc.enable()
            await window.run()
    except Trouble as trouble:
        print(trouble, file=sys.stderr)
        frame.show()
        await tell(frame, trouble.problem)
        return 1
    finally:
        instance.close()
    return 0


def _show_what_nothing_catches(engine: Engine) -> None:
    def on_loop_error(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        if error := context.get("exception"):
            engine.report(error)

    asyncio.get_running_loop().set_exception_handler(on_loop_error)
    sys.excepthook = lambda kind, error, trace: engine.report(error)

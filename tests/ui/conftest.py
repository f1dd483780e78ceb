"""Window tests are `async def` stories on the loop that the app itself uses.

A Qt warning, an exception in a slot, or one that reaches the loop fails the test.
"""

import asyncio
import os

import pytest
from PySide6.QtCore import QEvent, QLocale, QtMsgType
from PySide6.QtWidgets import QApplication

from doctray.ui.kit.theme import set_scheme
from doctray.ui.loop import Loop

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

# What the offscreen platform says about things that only a desktop can do.
_HARMLESS = ("This plugin does not support", "QStandardPaths: XDG_RUNTIME_DIR")

# A closed loop still has Qt timers. Collected on another thread, it leaves them to crash Qt.
_loops = []


def pytest_asyncio_loop_factories():
    return {"qt": _qt_loop}


def _qt_loop():
    _loops.append(_Loop(QApplication.instance() or QApplication([])))
    return _loops[-1]


class _Loop(Loop):
    """Between a test and its teardown, Qt still delivers callbacks though no loop is running."""

    def call_later(self, delay, callback, *args, context=None):
        def as_if_running():
            before = asyncio._get_running_loop()
            asyncio._set_running_loop(self)
            try:
                callback(*args)
            finally:
                asyncio._set_running_loop(before)

        return super().call_later(delay, as_if_running, context=context)


@pytest.fixture(autouse=True)
async def _quiet_desktop(qapp, qtlog):
    qapp.setQuitOnLastWindowClosed(False)
    QLocale.setDefault(QLocale("en_US"))
    set_scheme("light")
    unhandled = []
    asyncio.get_running_loop().set_exception_handler(lambda _, context: unhandled.append(context))
    yield
    # The offscreen clipboard would free its content after Python has gone, and crash.
    qapp.clipboard().clear()
    for window in qapp.topLevelWidgets():
        if window.isVisible() and not window.parent():
            window.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    for context in unhandled:
        raise context.get("exception") or AssertionError(context["message"])
    assert not [
        record.message
        for record in qtlog.records
        if record.type not in (QtMsgType.QtDebugMsg, QtMsgType.QtInfoMsg)
        and not record.message.startswith(_HARMLESS)
    ]

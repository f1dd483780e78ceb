"""Saying what to install when no window can open, where Qt would abort."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_LIBRARIES = (
    "libegl1 libgl1 libfontconfig1 libdbus-1-3 libglib2.0-0 libxkbcommon-x11-0 libxcb-cursor0 "
    "libxcb-icccm4 libxcb-keysyms1 libxcb-shape0"
)
_WITHOUT_A_WINDOW = "DocTray also works without a window: doctray submit FILE (see doctray --help)."


def advice(detail: str = "") -> str:
    has_display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    return "\n".join(
        [
            f"DocTray can't open its window: {detail if has_display else 'there is no display.'}",
            "It needs a desktop session and Qt's libraries. On Debian or Ubuntu:",
            f"  sudo apt install {_LIBRARIES}",
            _WITHOUT_A_WINDOW,
        ]
    )


@contextmanager
def explain_missing_display() -> Iterator[None]:
    """Around importing Qt."""
    try:
        yield
    except ImportError as error:
        if ".so" not in str(error):
            raise
        sys.exit(advice(f"{error}."))


@contextmanager
def explain_missing_platform() -> Iterator[None]:
    """Around creating the application, which is where Qt looks for the display."""
    from PySide6.QtCore import QtMsgType, qInstallMessageHandler

    def on_message(kind: QtMsgType, context: object, text: str) -> None:
        if kind is QtMsgType.QtFatalMsg:
            reason = "the display doesn't answer, or one of Qt's libraries is missing."
            print(advice(reason), file=sys.stderr, flush=True)
            os._exit(1)  # Qt aborts as soon as this returns.

    qInstallMessageHandler(on_message)
    try:
        yield
    finally:
        qInstallMessageHandler(None)

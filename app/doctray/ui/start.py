"""Starting up. The window is painted first, and the engine is imported after."""

import builtins
import gc
import sys

from PySide6.QtWidgets import QApplication

from doctray import __version__
from doctray.model.problems import Trouble
from doctray.store.home import Home
from doctray.ui.desktop.instance import Instance
from doctray.ui.display import explain_missing_platform
from doctray.ui.kit.icons import app_icon
from doctray.ui.window.frame import Frame

BACKGROUND = "--background"  # Given at login: start in the tray, if there is one.


def run_window(arguments: list[str]) -> int:
    # PySide's import hook reads each new module's source, for a feature that we don't use.
    builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
    with explain_missing_platform():
        app = QApplication(sys.argv[:1])
    app.setApplicationName("DocTray")
    app.setApplicationVersion(__version__)
    app.setDesktopFileName("doctray")
    app.setWindowIcon(app_icon())
    app.setQuitOnLastWindowClosed(False)  # The engine has to end in order first.
    # A thread that is busy in Python then holds up a repaint for 1 ms at a time, not 5.
    sys.setswitchinterval(0.001)

    home, items = Home.find(), [item for item in arguments if item != BACKGROUND]
    try:
        home.create()
    except Trouble as trouble:
        print(trouble, file=sys.stderr)
        return 1
    instance = Instance(home)
    if instance.hand_over(items):
        return 0
    frame = Frame(home)
    if BACKGROUND not in arguments:
        frame.show_at_once()

    gc.disable()  # Until the window is built, since nothing made before that is garbage.
    from doctray.ui.session import run_session

    return run_session(app, home, frame, instance, items)

"""The real program, as a process on a real X server."""

import os
import select
import shutil
import subprocess
import sys
from contextlib import ExitStack

import pytest

from tests.desk import write_document
from tests.waiting import until

WINDOW = [sys.executable, "-m", "doctray.ui"]
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="It is about X")


class Screen:
    def __init__(self, stack):
        self._stack = stack
        self.environment = os.environ | {"QT_QPA_PLATFORM": "xcb"}
        server = self.start("Xvfb", "-displayfd", "1", "-screen", "0", "1600x900x24", "-noreset")
        self.environment["DISPLAY"] = f":{server.stdout.readline().strip()}"

    def start(self, *command):
        process = subprocess.Popen(command, env=self.environment, stdout=subprocess.PIPE, text=True)
        self._stack.enter_context(process)
        self._stack.callback(process.terminate)
        return process

    def xdotool(self, *words):
        command = ["xdotool", *map(str, words)]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True).stdout

    async def window(self, title):
        found = await until(lambda: self.xdotool("search", "--onlyvisible", "--name", f"^{title}$"))
        return found.split()[0]

    async def send(self):
        """Press Enter on the send sheet."""
        sheet = await self.window("Send documents")
        self.xdotool("windowfocus", "--sync", sheet, "key", "Return")


@pytest.fixture
def screen():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("It needs Xvfb and xdotool")
    with ExitStack() as stack:
        screen = Screen(stack)
        opens = "from PySide6.QtGui import QGuiApplication; QGuiApplication([])"
        if screen.start(sys.executable, "-c", opens).wait():
            pytest.skip("It needs Qt's xcb libraries")
        yield screen


async def test_a_real_drag_and_a_second_launch_both_end_in_saved_files(screen, tmp_path):
    archive = tmp_path / "home/archive"
    program = screen.start(*WINDOW, write_document(tmp_path / "first.txt"))
    await screen.send()
    await until(lambda: list(archive.glob("*/first/first.md")))

    dragged = write_document(tmp_path / "dragged.txt", "Came by a real drag")
    source = screen.start(sys.executable, "-m", "tests.ui.drag_source", dragged)
    await screen.window("Drag source")
    screen.xdotool("mousemove", 1450, 150, "mousedown", 1, "mousemove", 1470, 170)
    steps = iter(range(10**6))

    def is_welcome():
        screen.xdotool("mousemove", 500 + next(steps) % 20, 400)
        return select.select([source.stdout], [], [], 0)[0] and "Copy" in source.stdout.readline()

    await until(is_welcome)
    screen.xdotool("mouseup", 1)
    await screen.send()
    (saved,) = await until(lambda: list(archive.glob("*/dragged/dragged.md")))
    assert "Came by a real drag" in saved.read_text()

    second = screen.start(*WINDOW, write_document(tmp_path / "handed.txt"))
    assert second.wait(20) == 0
    await screen.send()
    await until(lambda: list(archive.glob("*/handed/handed.md")))
    program.terminate()
    assert program.wait(20) == 0


@on_linux
@pytest.mark.parametrize("display", [{}, {"DISPLAY": ":4097"}])
def test_with_no_display_it_says_what_to_install_and_does_not_abort(display):
    unset = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM", "XDG_SESSION_TYPE")
    environment = {name: value for name, value in os.environ.items() if name not in unset} | display
    ended = subprocess.run(
        [sys.executable, "-m", "doctray"], env=environment, capture_output=True, text=True
    )
    assert ended.returncode == 1
    assert "libxcb-cursor0" in ended.stderr and "doctray submit" in ended.stderr

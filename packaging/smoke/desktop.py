"""A new user's desktop: an empty home, an X server, a session bus and a keyring."""

import io
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TypeVar

from PIL import Image

T = TypeVar("T")

# Wide enough that a result and its source are shown side by side.
WIDTH, HEIGHT = 2400, 1100


def until(condition: Callable[[], T], what: str) -> T:
    deadline = time.monotonic() + 45
    while not (answer := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}"
        time.sleep(0.2)
    return answer


class Desktop:
    def __init__(self, stack: ExitStack, programs: Path, home: Path) -> None:
        self._stack = stack
        self.home = home
        self.archive = home / "Documents" / "DocTray"
        (home / "bin").mkdir()
        self.environment = {
            "HOME": str(home),
            "LANG": "C.UTF-8",
            "PATH": f"{home / 'bin'}:{programs}:/usr/bin:/bin",
            # A socket's path must be short.
            "XDG_RUNTIME_DIR": stack.enter_context(tempfile.TemporaryDirectory()),
        }
        size = f"{WIDTH}x{HEIGHT}x24"
        display = self._first_line("Xvfb", "-displayfd", "1", "-screen", "0", size, "-noreset")
        self.environment["DISPLAY"] = f":{display}"
        self.environment["DBUS_SESSION_BUS_ADDRESS"] = self._first_line(
            "dbus-daemon", "--session", "--nofork", "--print-address"
        )

    def start(self, *command: str | Path) -> subprocess.Popen[str]:
        process = subprocess.Popen(
            command,
            env=self.environment,
            cwd=self.home,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        self._stack.enter_context(process)
        self._stack.callback(_end_with_children, process)
        return process

    def run(self, *command: str | Path, typed: str = "", status: int = 0) -> str:
        ended = subprocess.run(
            command,
            env=self.environment,
            cwd=self.home,
            input=typed,
            capture_output=True,
            text=True,
            timeout=90,
        )
        assert ended.returncode == status, ended.stderr
        return ended.stdout if status == 0 else ended.stdout + ended.stderr

    def unlock_keyring(self) -> None:
        daemon = self.start(
            "gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets"
        )
        assert daemon.stdin
        daemon.stdin.write("login password")
        daemon.stdin.close()
        ask = ["dbus-send", "--print-reply", "--dest=org.freedesktop.DBus", "/"]
        until(
            lambda: "org.freedesktop.secrets" in self.run(*ask, "org.freedesktop.DBus.ListNames"),
            "the keyring",
        )

    def focus(self, title: str) -> str:
        search = ["xdotool", "search", "--sync", "--onlyvisible", "--name", f"^{title}$"]
        window = self.run(*search).split()[0]
        self.run("xdotool", "windowfocus", "--sync", window)
        return window

    def fill_screen(self, title: str) -> None:
        window = self.focus(title)
        self.run("xdotool", "windowmove", window, "0", "0")
        self.run("xdotool", "windowsize", window, str(WIDTH), str(HEIGHT))

    def press(self, *keys: str) -> None:
        self.run("xdotool", "key", "--delay", "200", *keys)

    def screenshot(self) -> Image.Image:
        """Also kept in the home folder, to look at afterwards."""
        self.run("import", "-silent", "-window", "root", "screen.png")
        return Image.open(io.BytesIO((self.home / "screen.png").read_bytes())).convert("RGB")

    def saved(self, pattern: str) -> list[Path]:
        return list(self.archive.glob(f"*/*/{pattern}"))

    def _first_line(self, *command: str) -> str:
        output = self.start(*command).stdout
        assert output
        return output.readline().strip()


def _end_with_children(process: subprocess.Popen[str]) -> None:
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGTERM)

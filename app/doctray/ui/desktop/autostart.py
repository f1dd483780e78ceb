"""Starting DocTray at login. These calls block."""

import plistlib
import re
import sys
from pathlib import Path

import platformdirs

from doctray.model.problems import disk_trouble
from doctray.ui.start import BACKGROUND

_RUN_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"


def command() -> list[str]:
    if getattr(sys, "frozen", False):
        return [str(Path(sys.executable).with_stem("doctray-gui")), BACKGROUND]
    # pythonw opens no console.
    python = sys.executable.replace("python.exe", "pythonw.exe")
    return [python, "-m", "doctray.ui", BACKGROUND]


def desktop_entry(words: list[str]) -> bytes:
    # The format escapes once for the command line and once more as a string.
    quoted = (re.sub(r'["`$\\]', r"\\\g<0>", word).replace("\\", "\\\\") for word in words)
    line = " ".join(f'"{word}"' for word in quoted).replace("%", "%%")
    return f"[Desktop Entry]\nType=Application\nName=DocTray\nIcon=doctray\nExec={line}\n".encode()


def launch_agent(words: list[str]) -> bytes:
    return plistlib.dumps({"Label": "app.doctray", "ProgramArguments": words, "RunAtLoad": True})


if sys.platform == "win32":
    import subprocess
    import winreg
    from contextlib import suppress

    def starts_at_login() -> bool:
        with suppress(OSError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key:
            return bool(winreg.QueryValueEx(key, "DocTray"))
        return False

    def set_start_at_login(wanted: bool) -> None:
        with (
            disk_trouble("the login item"),
            winreg.CreateKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key,
        ):
            if wanted:
                winreg.SetValueEx(
                    key, "DocTray", 0, winreg.REG_SZ, subprocess.list2cmdline(command())
                )
            elif starts_at_login():
                winreg.DeleteValue(key, "DocTray")

else:

    def _login_item() -> tuple[Path, bytes]:
        if sys.platform == "darwin":
            return Path.home() / "Library/LaunchAgents/app.doctray.plist", launch_agent(command())
        return platformdirs.user_config_path() / "autostart/doctray.desktop", desktop_entry(
            command()
        )

    def starts_at_login() -> bool:
        return _login_item()[0].exists()

    def set_start_at_login(wanted: bool) -> None:
        path, content = _login_item()
        with disk_trouble("the login item"):
            if wanted:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            else:
                path.unlink(missing_ok=True)

"""The per-user installer, made by Inno Setup from doctray.iss."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from file_types import FILE_TYPES
from places import DIST, FROZEN, HERE, WORK

from doctray import __version__


def wrap() -> list[Path]:
    usual_folder = Path(os.environ["PROGRAMFILES(X86)"], "Inno Setup 6")
    compiler = shutil.which("iscc") or shutil.which("iscc", path=usual_folder)
    if not compiler:
        sys.exit("Install Inno Setup 6.3 or later, and put iscc on the PATH.")
    open_with = WORK / "open-with.iss"
    open_with.write_text("".join(map(_open_with_line, FILE_TYPES)))
    installer = DIST / f"doctray-{__version__}-windows-setup.exe"
    defined = {"Version": __version__, "Frozen": FROZEN / "doctray", "OpenWith": open_with}
    options = [f"/D{name}={value}" for name, value in defined.items()]
    output = [f"/O{DIST}", f"/F{installer.stem}"]
    subprocess.run([compiler, "/Q", *options, *output, HERE / "doctray.iss"], check=True)
    return [installer]


def _open_with_line(extension: str) -> str:
    return (
        rf'Root: HKCU; Subkey: "Software\Classes\.{extension}\OpenWithProgids"; '
        'ValueType: string; ValueName: "DocTray.Document"; Flags: uninsdeletevalue\n'
    )

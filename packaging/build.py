"""Build DocTray for this system into dist/, in a new environment made from pins.txt."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

from places import HERE, ROOT, WORK


def main() -> None:
    shutil.rmtree(WORK, ignore_errors=True)
    environment = WORK / "environment"
    venv.create(environment, with_pip=True, symlinks=os.name != "nt")
    python = environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    install = [python, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"]
    run(*install, "--only-binary=:all:", "-r", HERE / "pins.txt")
    run(*install, "--no-build-isolation", ROOT)
    run(python, "-m", "pip", "check")  # Fails if pyproject.toml has moved on from the pins.
    run(python, HERE / "assemble.py")


def run(*command: str | Path) -> None:
    if subprocess.run(command).returncode:
        sys.exit(f"The build stopped at: {' '.join(map(str, command))}")


if __name__ == "__main__":
    main()

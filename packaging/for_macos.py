"""The disk image: the app beside a link to Applications."""

import platform
import subprocess
from pathlib import Path

from places import DIST, FROZEN, WORK

from doctray import __version__


def wrap() -> list[Path]:
    volume = WORK / "volume"
    volume.mkdir()
    (FROZEN / "DocTray.app").rename(volume / "DocTray.app")
    (volume / "Applications").symlink_to("/Applications")
    image = DIST / f"doctray-{__version__}-macos-{platform.machine()}.dmg"
    options = ["-volname", "DocTray", "-format", "UDZO", "-ov"]
    subprocess.run(["hdiutil", "create", *options, "-srcfolder", volume, image], check=True)
    return [image]

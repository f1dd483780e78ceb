"""Where the build reads and writes."""

from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
DIST = ROOT / "dist"
WORK = ROOT / "build" / "app"
FROZEN = WORK / "frozen"
ICON_SVG = ROOT / "resources" / "icons" / "doctray.svg"
ICON_PNG = WORK / "doctray.png"

"""Freeze the app and wrap it for this system. build.py runs this in the pinned environment."""

import sys

import PyInstaller.__main__
from places import DIST, FROZEN, HERE, ICON_PNG, ICON_SVG, WORK
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

if sys.platform == "win32":
    from for_windows import wrap
elif sys.platform == "darwin":
    from for_macos import wrap
else:
    from for_linux import wrap


def draw_icon() -> None:
    image = QImage(512, 512, QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(ICON_SVG)).render(painter)
    image.save(str(ICON_PNG))


def main() -> None:
    draw_icon()
    folders = [f"--distpath={FROZEN}", f"--workpath={WORK / 'analysis'}"]
    PyInstaller.__main__.run(
        [str(HERE / "doctray.spec"), "--noconfirm", "--log-level=WARN", *folders]
    )
    DIST.mkdir(exist_ok=True)
    for made in wrap():
        print(f"{made} ({made.stat().st_size / 1e6:.0f} MB)")


if __name__ == "__main__":
    main()

"""The portable archive and the .deb."""

import os
import platform
import shutil
import subprocess
from pathlib import Path

from file_types import FILE_TYPES
from linux_libraries import FROM_THE_DESKTOP, oldest_glibc
from places import DIST, FROZEN, HERE, ICON_PNG, ICON_SVG, WORK

from doctray import __version__

_APP = FROZEN / "doctray"
_CONTROL = """\
Package: doctray
Version: {version}
Architecture: {architecture}
Maintainer: The DocTray team
Installed-Size: {kibibytes}
Depends: libc6 (>= {glibc}), {libraries}, ca-certificates, xkb-data
Recommends: gnome-keyring | kwalletmanager, xdg-utils
Section: text
Priority: optional
Description: desktop job manager for document services
 Drop documents on a window. Each becomes a job on a document service, and each
 result is saved to a folder on your disk.
"""


def wrap() -> list[Path]:
    os.umask(0o022)
    _strip_python()
    (_APP / "licences").symlink_to("_internal/licences")
    return [_portable_archive(), _deb()]


def _strip_python() -> None:
    """A Python built from source keeps its debugging symbols. Wheels stay as they were made."""
    inside = _APP / "_internal"
    files = [*inside.glob("libpython*"), *inside.glob("python3*/lib-dynload/*.so")]
    subprocess.run(["strip", "--strip-unneeded", *files], check=True)


def _desktop_entry() -> str:
    types = "".join(f"{mime};" for mime in dict.fromkeys(FILE_TYPES.values()))
    return f"{(HERE / 'doctray.desktop').read_text()}MimeType={types}\n"


def _portable_archive() -> Path:
    folder = WORK / f"doctray-{__version__}"
    shutil.copytree(_APP, folder, symlinks=True)
    shutil.copy(ICON_SVG, folder)
    shutil.copy(HERE / "add-to-menu", folder)
    (folder / "doctray.desktop").write_text(_desktop_entry())
    archive = DIST / f"{folder.name}-linux-{platform.machine()}.tar.gz"
    subprocess.run(
        ["tar", "--owner=0", "--group=0", "-czf", archive, "-C", WORK, folder.name], check=True
    )
    return archive


def _deb() -> Path:
    root = WORK / "deb"

    def place(name: str) -> Path:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        return root / name

    shutil.copytree(_APP, place("opt/doctray"), symlinks=True)
    for program in ("doctray", "doctray-gui"):
        place(f"usr/bin/{program}").symlink_to(f"/opt/doctray/{program}")
    place("usr/share/doc/doctray/licences").symlink_to("/opt/doctray/licences")
    place("usr/share/applications/doctray.desktop").write_text(_desktop_entry())
    shutil.copyfile(ICON_SVG, place("usr/share/icons/hicolor/scalable/apps/doctray.svg"))
    shutil.copyfile(ICON_PNG, place("usr/share/icons/hicolor/512x512/apps/doctray.png"))
    subprocess.run(["chmod", "-R", "u=rwX,go=rX", root], check=True)

    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    control = _CONTROL.format(
        version=__version__,
        architecture=architecture,
        kibibytes=sum(path.lstat().st_size for path in root.rglob("*")) // 1024,
        glibc=oldest_glibc(_APP),
        libraries=", ".join(sorted(set(FROM_THE_DESKTOP.values()))),
    )
    place("DEBIAN/control").write_text(control)
    deb = DIST / f"doctray_{__version__}_{architecture}.deb"
    subprocess.run(["dpkg-deb", "--root-owner-group", "-Zxz", "--build", root, deb], check=True)
    return deb

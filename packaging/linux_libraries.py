"""Which shared libraries a Linux build carries, and which it takes from the desktop."""

import re
import subprocess
import sys
from pathlib import Path

# These must match the desktop's own drivers, fonts and services. Each has its Debian package.
FROM_THE_DESKTOP = {
    "libstdc++.so.6": "libstdc++6",
    "libgcc_s.so.1": "libgcc-s1",
    "libz.so.1": "zlib1g",
    "libzstd.so.1": "libzstd1",
    "libbrotlidec.so.1": "libbrotli1",
    "libgssapi_krb5.so.2": "libgssapi-krb5-2",
    "libGL.so.1": "libgl1",
    "libEGL.so.1": "libegl1",
    "libX11.so.6": "libx11-6",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb.so.1": "libxcb1",
    "libwayland-client.so.0": "libwayland-client0",
    "libwayland-cursor.so.0": "libwayland-cursor0",
    "libfontconfig.so.1": "libfontconfig1",
    "libfreetype.so.6": "libfreetype6",
    "libdbus-1.so.3": "libdbus-1-3",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libgthread-2.0.so.0": "libglib2.0-0",
}
_GLIBC = re.compile(r"(ld-linux.*|lib(c|m|dl|rt|util|pthread|resolv))\.so\.\d")


def without_unlinked(files: list[tuple[str, str, str]]) -> list[tuple[str, str, str]]:
    """Drops the libraries that nothing kept links to. Stops the build if one is missing."""
    binaries = {name: source for name, source, kind in files if kind in ("BINARY", "EXTENSION")}
    libraries = {Path(name).name: name for name in binaries if _is_only_linked(name)}
    kept = set(binaries) - set(libraries.values())
    unread = list(kept)
    while unread:
        user = unread.pop()
        for needed in re.findall(r"NEEDED +(\S+)", _headers(binaries[user])):
            if needed in FROM_THE_DESKTOP or _GLIBC.fullmatch(needed):
                continue
            found = [name for name in binaries if Path(name).name == needed]
            if not found:
                sys.exit(f"{user} needs {needed}. Install it on this machine and build again.")
            unread += set(found) - kept
            kept.update(found)
    dropped = set(binaries) - kept
    return [
        (name, source, kind)
        for name, source, kind in files
        if (source if kind == "SYMLINK" else name) not in dropped
    ]


def oldest_glibc(folder: Path) -> str:
    """The oldest that has every symbol which the libraries in `folder` ask for."""
    headers = "".join(_headers(path) for path in folder.rglob("*.so*") if not path.is_symlink())
    return f"2.{max(map(int, re.findall(r' GLIBC_2[.]([0-9]+)', headers)))}"


def _is_only_linked(name: str) -> bool:
    """Python, its extensions, Qt's plugins and a wheel's own libraries are opened by name."""
    at_top = "/" not in name and name.startswith("lib") and not name.startswith("libpython")
    return at_top or name.startswith("PySide6/Qt/lib/")


def _headers(binary: str | Path) -> str:
    return subprocess.check_output(["objdump", "--private-headers", binary], text=True)

"""Leaving out what PyInstaller collects and DocTray doesn't use."""

import ast
import re
import sys
from pathlib import Path

import babel.localedata
from linux_libraries import without_unlinked

import doctray

Entry = tuple[str, str, str]  # PyInstaller's: name in the app, source, kind.

UNUSED_MODULES = [
    "readline",  # It would bring in a GPL library.
    "curses",
    "tkinter",
    "setuptools",
    "_distutils_hack",
    "lxml.objectify",
    "lxml.isoschematron",
    "PIL",
    "PySide6.QtDBus",
]

# Every other Qt plugin is for embedded screens, OpenGL, QML, GTK or Qt's own networking.
_USED_PLUGIN = re.compile(
    r"""(imageformats|iconengines|styles|wayland-decoration-client)/.*
    | platforms/(lib)?q(xcb|wayland|windows|cocoa|offscreen)\..*
    | platforminputcontexts/lib(compose|ibus).*
    | platformthemes/libqxdgdesktopportal.*
    | wayland-shell-integration/libxdg-shell.*""",
    re.VERBOSE,
)
_UNUSED_FILE = re.compile(
    r"""PySide6/(Qt/)?translations/.*  # DocTray is in English and loads no translator.
    | PySide6/opengl32sw\.dll
    | (api-ms-win-.*|ucrtbase)\.dll  # Part of Windows 10 and later.
    | .*\.dist-info/direct_url\.json""",
    re.VERBOSE,
)


def trim(files: list[Entry]) -> list[Entry]:
    languages = _babel_languages()
    kept = [entry for entry in files if _is_used(Path(entry[0]).as_posix(), languages)]
    return without_unlinked(kept) if sys.platform == "linux" else kept


def _is_used(name: str, languages: set[str]) -> bool:
    if plugin := re.fullmatch(r"PySide6/(?:Qt/)?plugins/(.*)", name):
        return bool(_USED_PLUGIN.fullmatch(plugin[1]))
    if locale := re.fullmatch(r"babel/locale-data/([a-z]+)\w*\.dat", name):
        return locale[1] in languages
    return not _UNUSED_FILE.fullmatch(name)


def _babel_languages() -> set[str]:
    """Those named by a module that uses Babel, so that a new one ships without a change here."""
    sources = (path.read_text("utf-8") for path in Path(doctray.__file__).parent.rglob("*.py"))
    locales = set(babel.localedata.locale_identifiers())
    return {"root"} | {
        node.value.partition("_")[0]
        for source in sources
        if re.search(r"^\s*(from|import) babel", source, re.MULTILINE)
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value in locales
    }

"""What only a frozen build can get wrong."""

import re
from pathlib import Path

import pytest
from desktop import Desktop, until

from tests.fakes import make_pdf

# libxcb.so itself is the desktop's, since graphics drivers must match it.
MUST_BE_OURS = re.compile(
    r"/(lib)?python[\d.]*(/|$|\.so)|\.pyc?$"
    r"|/lib(xcb-|xkbcommon|Qt6|icu|ssl|crypto|sqlite|ffi|pdfium)[^/]*\.so"
)


def test_it_opens_no_python_qt_or_xcb_library_of_this_machine(
    desktop: Desktop, frozen_folder: Path
) -> None:
    (desktop.home / "note.pdf").write_bytes(make_pdf("A note"))
    trace = desktop.home / "trace"
    follow = ["strace", "--seccomp-bpf", "-fzqxx", "-e", "trace=open,openat,execve"]
    desktop.start(*follow, "-o", trace, "doctray-gui", "note.pdf")
    desktop.focus("Send documents")

    def send() -> list[Path]:
        desktop.press("Return")
        return desktop.saved("note.md")

    until(send, "the result")
    escaped = re.findall(r'^[^"\n]*"([^"\n]+)"', trace.read_text(), re.MULTILINE)
    opened = {bytes.fromhex(name.replace("\\x", "")).decode() for name in escaped}
    watched = {Path(name) for name in opened if MUST_BE_OURS.search(name)}
    # One from the window and one from a worker, or the trace has missed them.
    assert {"libxcb-cursor.so.0", "libpdfium.so"} <= {path.name for path in watched}
    assert not [path for path in watched if not path.is_relative_to(frozen_folder)]


def test_programs_that_it_opens_are_not_given_its_libraries(
    desktop: Desktop, frozen_folder: Path
) -> None:
    opener, seen = desktop.home / "bin/xdg-open", desktop.home / "seen"
    opener.write_text('#!/bin/sh\nenv >"$HOME/seeing" && mv "$HOME/seeing" "$HOME/seen"\n')
    opener.chmod(0o755)
    desktop.archive.mkdir(parents=True)
    desktop.start("doctray-gui")
    desktop.focus("DocTray")

    def open_the_archive() -> bool:
        desktop.press("alt+f", "a")
        return seen.exists()

    until(open_the_archive, "xdg-open")
    inherited = [line for line in seen.read_text().splitlines() if not line.startswith("_PYI_")]
    assert not [line for line in inherited if str(frozen_folder / "_internal") in line]


def test_it_has_a_valid_menu_entry(desktop: Desktop, frozen_folder: Path) -> None:
    menu = Path("/usr/share/applications")
    if (frozen_folder / "add-to-menu").exists():
        desktop.run("add-to-menu")
        menu = desktop.home / ".local/share/applications"
    assert desktop.run("desktop-file-validate", menu / "doctray.desktop") == ""
    offers = (menu / "mimeinfo.cache").read_text()
    assert re.search(r"^application/pdf=.*doctray\.desktop", offers, re.MULTILINE)


@pytest.mark.parametrize(
    ("part", "words"),
    [
        ("Python", "PYTHON SOFTWARE FOUNDATION"),
        ("PySide6_Essentials", "GNU LESSER GENERAL PUBLIC LICENSE"),
        ("libxcb-cursor0", "Permission is hereby granted"),
        ("httpx", "Redistribution and use"),
        ("Icons", "MIT License"),
    ],
)
def test_licences_of_each_origin_ship(frozen_folder: Path, part: str, words: str) -> None:
    assert any(words in text.read_text() for text in (frozen_folder / "licences" / part).iterdir())

"""`doctray` as a real process: with a terminal and without, stopped, and two at once."""

import asyncio
import os
import select
import signal
import sys
from pathlib import Path

import pytest

from tests import documents
from tests.desk import CREATE
from tests.waiting import until

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="It uses signals and a pty")


def wait_for(condition):
    return asyncio.run(until(condition))


@pytest.fixture
def locked(shell, tmp_path):
    return shell.file("locked.pdf", documents.encrypted_pdf(tmp_path / "made.pdf").read_bytes())


def test_with_no_terminal_nothing_prompts_and_qt_is_never_imported(shell, locked):
    process = shell.start("submit", locked, shell.file("a.txt"), python=["-X", "importtime"])
    out, err = process.communicate()

    assert process.returncode == 1 and "Password (" not in err and "doctray retry 1" in err
    assert "The text of a" in (Path(out.strip()) / "a.md").read_text()
    assert "doctray.engine" in err and "PySide6" not in err and "qasync" not in err


class Terminal:
    def __init__(self):
        self.keyboard, self.device = os.openpty()
        self.screen = ""

    def run(self, shell, *arguments):
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), self.device)
        return shell.start(*arguments, start_new_session=True, **streams)

    def shows(self, text):
        while select.select([self.keyboard], [], [], 0)[0]:
            self.screen += os.read(self.keyboard, 4096).decode(errors="replace")
        return text in self.screen


@pytest.fixture
def terminal():
    terminal = Terminal()
    yield terminal
    os.close(terminal.keyboard)
    os.close(terminal.device)


def test_a_terminal_asks_for_a_password_without_showing_it(shell, work, locked, terminal):
    process = terminal.run(shell, "submit", locked, "--account", "work")
    wait_for(lambda: terminal.shows("Password (Enter to leave it)"))
    os.write(terminal.keyboard, f"{documents.PASSWORD}\n".encode())

    wait_for(lambda: terminal.shows("1 saved."))
    assert process.wait() == 0 and not terminal.shows(f"{documents.PASSWORD}\r")


def test_one_ctrl_c_leaves_a_prompt(shell, ndi, terminal):
    process = terminal.run(shell, "account", "add", "work", "--url", ndi.url)
    wait_for(lambda: terminal.shows("Key:"))
    process.send_signal(signal.SIGINT)

    assert process.wait(10) == 1


def test_a_second_process_adds_rows_and_takes_over_when_the_first_is_killed(shell, work):
    work.hold()
    shared = shell.file("a.pdf")
    first = shell.start("submit", shared, "--account", "work")
    wait_for(lambda: work.jobs)
    second = shell.start("submit", shared, shell.file("b.pdf"), "--account", "work")
    wait_for(lambda: len(work.jobs) == 2)
    assert "Nothing is running" not in shell.send(shared, "--no-wait").stderr

    first.kill()
    first.wait()
    work.release()
    out, _ = second.communicate()
    assert second.returncode == 0 and len(out.splitlines()) == len(work.bill) == 2


def test_a_command_that_is_stopped_says_how_to_carry_on(shell, work):
    work.hold()
    process = shell.start("submit", shell.file("a.pdf"), "--account", "work")
    wait_for(lambda: work.count("GET", "/events"))
    process.terminate()

    assert "doctray sync" in process.communicate()[1] and process.returncode == 130
    work.release()
    assert shell("sync").stdout and work.count("POST", CREATE) == 1

import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from doctray.cli.commands import doctray
from doctray.model.clock import Clock
from doctray.store.home import Home
from tests.desk import PACE, service_of, write_document


class Shell:
    """Runs `doctray` with no terminal: in this process, or with `start` as a real one."""

    def __init__(self, documents, monkeypatch):
        self.documents = documents
        self.home = Home.find()
        self._monkeypatch = monkeypatch
        self._started = []

    def __call__(self, *arguments, status=0, input=None):
        result = CliRunner().invoke(
            doctray, [*map(str, arguments)], input, obj=Clock(PACE), catch_exceptions=False
        )
        assert result.exit_code == status, result.output
        return result

    def start(self, *arguments, python=(), **streams):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [sys.executable, *python, "-m", "doctray", *map(str, arguments)]
        self._started.append(subprocess.Popen(command, text=True, **pipes | streams))
        return self._started[-1]

    def end_all(self):
        for process in self._started:
            with process:
                process.kill()

    def file(self, name, text=None):
        return write_document(self.documents / name, text)

    def add_account(self, fake, name="work"):
        variable = f"{name.upper()}_KEY"
        self._monkeypatch.setenv(variable, fake.key)
        service = service_of(fake)
        self("account", "add", name, "--service", service, "--url", fake.url, "--key-env", variable)

    def send(self, *arguments, status=0):
        return self("submit", "--account", "work", *arguments, status=status)

    def jobs(self, *options):
        return [json.loads(line) for line in self("jobs", "--json", *options).stdout.splitlines()]


@pytest.fixture
def shell(tmp_path, monkeypatch):
    shell = Shell(tmp_path / "documents", monkeypatch)
    yield shell
    shell.end_all()


@pytest.fixture
def work(shell, ndi):
    """The fake NDI, as the account “work”."""
    shell.add_account(ndi)
    return ndi

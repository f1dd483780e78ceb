import logging
import os
from logging.handlers import QueueHandler

import keyring
import pytest
from keyring.backend import KeyringBackend

from doctray.store.home import Home
from tests.desk import Desk
from tests.fakes import FakeNace, FakeNdi

_VENDOR_VARIABLES = ("NDI_", "NACE_", "DREX_", "FILEROUTER_")


class MemoryKeyring(KeyringBackend):
    priority = -1  # Never picked by itself.

    def __init__(self):
        self.secrets = {}
        self.fails_with = None

    def get_password(self, service, username):
        self._open()
        return self.secrets.get((service, username))

    def set_password(self, service, username, password):
        self._open()
        self.secrets[service, username] = password

    def delete_password(self, service, username):
        del self.secrets[service, username]

    def _open(self):
        if self.fails_with:
            raise self.fails_with


@pytest.fixture(autouse=True, scope="session")
def _bytecode_for_subprocesses(tmp_path_factory):
    """Where writing it is turned off, every command and worker would compile all it imports."""
    with pytest.MonkeyPatch.context() as patch:
        if os.environ.get("PYTHONDONTWRITEBYTECODE"):
            patch.delenv("PYTHONDONTWRITEBYTECODE")
            patch.setenv("PYTHONPYCACHEPREFIX", str(tmp_path_factory.mktemp("bytecode")))
        yield


@pytest.fixture(autouse=True)
def ring(monkeypatch, tmp_path):
    """No test sees the developer's keyring, keys, proxy or documents."""
    for name in os.environ:
        if name.startswith(_VENDOR_VARIABLES) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("DOCTRAY_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    backend = MemoryKeyring()
    keyring.set_keyring(backend)
    return backend


@pytest.fixture(autouse=True)
def _log_of_its_own(monkeypatch):
    """A log that a test starts ends with it."""
    monkeypatch.setattr(logging, "raiseExceptions", True)
    yield
    root = logging.getLogger()
    for handler in root.handlers[:]:
        if isinstance(handler, QueueHandler):
            root.removeHandler(handler)


@pytest.fixture
async def desk(tmp_path):
    desk = Desk(Home.under(tmp_path / "home"), tmp_path / "documents")
    await desk.start()
    yield desk
    bugs = desk.bugs
    await desk.stop()
    assert not bugs


@pytest.fixture
def ndi():
    with FakeNdi() as fake:
        yield fake


@pytest.fixture
def nace():
    with FakeNace() as fake:
        yield fake

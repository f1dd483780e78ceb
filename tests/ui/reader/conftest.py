import pytest
from PySide6.QtGui import QDesktopServices

from doctray.ui.reader.reader import Reader
from tests.waiting import until


@pytest.fixture
async def reader():
    reader = Reader()
    reader.resize(1100, 600)
    reader.show()
    reader.activateWindow()
    await until(reader.isActiveWindow)
    return reader


@pytest.fixture
def handed_to_desktop(monkeypatch):
    urls = []
    monkeypatch.setattr(QDesktopServices, "openUrl", urls.append)
    return urls

"""One window for each home. A second launch hands its files to the first."""

import hashlib
import json
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile
from PySide6.QtNetwork import QLocalServer, QLocalSocket

from doctray.store.home import Home

_PATIENCE = 10


class Instance:
    def __init__(self, home: Home) -> None:
        self._name = f"doctray-{hashlib.sha256(bytes(home.data)).hexdigest()[:16]}"
        self._lock = QLockFile(str(home.locks / "window"))
        self._lock.setStaleLockTime(0)  # Stale means that its process is gone, however old it is.
        self._server = QLocalServer()
        self._server.setSocketOptions(QLocalServer.SocketOption.UserAccessOption)

    def hand_over(self, items: list[str]) -> bool:
        """False if there is no other window, and this process is now the one."""
        # The first window has another working directory.
        whole = [item if "://" in item else str(Path(item).absolute()) for item in items]
        deadline = time.monotonic() + _PATIENCE
        while not self._lock.tryLock(0) and time.monotonic() < deadline:
            socket = QLocalSocket()
            socket.connectToServer(self._name)
            if socket.waitForConnected(1000):
                socket.write(json.dumps(whole).encode() + b"\n")
                while socket.bytesToWrite() and socket.waitForBytesWritten(_PATIENCE * 1000):
                    pass
                return True
            time.sleep(0.05)  # It is still starting, or already ending.
        QLocalServer.removeServer(self._name)
        self._server.listen(self._name)
        return False

    def on_hand_over(self, receive: Callable[[list[str]], None]) -> None:
        def read(socket: QLocalSocket) -> None:
            if socket.canReadLine():
                with suppress(ValueError):
                    receive(json.loads(bytes(socket.readLine().data())))
                socket.deleteLater()

        def accept() -> None:
            while self._server.hasPendingConnections():
                socket = self._server.nextPendingConnection()
                socket.readyRead.connect(lambda socket=socket: read(socket))
                read(socket)

        self._server.newConnection.connect(accept)
        accept()

    def close(self) -> None:
        self._server.close()
        self._lock.unlock()

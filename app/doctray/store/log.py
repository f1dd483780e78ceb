"""A rotating log that holds no key and no link's query."""

import atexit
import logging
from logging.handlers import QueueHandler, QueueListener, RotatingFileHandler
from pathlib import Path
from queue import SimpleQueue

from doctray.model.problems import redact


class _Redacting(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record))


def start_log(path: Path) -> None:
    file = RotatingFileHandler(path, maxBytes=1 << 20, backupCount=3, encoding="utf-8", delay=True)
    file.setFormatter(_Redacting("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    # Through a queue, so that logging never waits on the disk.
    records: SimpleQueue[logging.LogRecord] = SimpleQueue()
    listener = QueueListener(records, file)
    listener.start()
    atexit.register(listener.stop)
    logging.getLogger().addHandler(QueueHandler(records))
    logging.getLogger("doctray").setLevel(logging.INFO)
    logging.raiseExceptions = False  # A full disk is reported once, by what needs the space.

"""How fast results open, and how late they make a 5 ms timer.

python -m tests.benchmarks.reader
"""

import asyncio
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import qasync
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QLineEdit

from doctray.ui.reader import Reader
from tests.ui.acting import named, words
from tests.ui.reader.results import html_table, pipe_table, report, saved
from tests.waiting import until

SIZES = (50_000, 5_000_000, 50_000_000)
KINDS = {
    "prose": lambda size: [report(size // 1350)],
    "Markdown table": lambda size: [pipe_table(size // 34)],
    "HTML table": lambda size: [html_table(size // 66)],
    "compare": lambda size: [text := report(size // 1350), text.replace("7 units", "8 units")],
}


async def read_about(reader, folders):
    """Open, page down, jump around, and search all of it for what isn't there."""
    await reader.open(folders, None)
    result = named(reader, "Result", QAbstractScrollArea)
    await asyncio.sleep(1)
    for _ in range(30):
        QTest.keyClick(result, Qt.Key.Key_PageDown)
        await asyncio.sleep(0.1)
    for tenth in range(10):
        result.verticalScrollBar().setValue(result.verticalScrollBar().maximum() * tenth // 10)
        await asyncio.sleep(0.3)
    reader.find()
    named(reader, "Find in this result", QLineEdit).setText("absent")
    await until(lambda: "No matches" in words(reader), 120)


async def main(root):
    reader = Reader()
    reader.resize(1200, 700)
    reader.show()
    await reader.open([saved(root / "warm", report(1))] * 2, None)  # Imports what is lazy.
    for kind, make in KINDS.items():
        opening = []
        for size in SIZES:
            folders = [saved(root / f"{size}-{n}", text) for n, text in enumerate(make(size))]
            began = time.perf_counter()
            await reader.open(folders, None)
            opening.append(round((time.perf_counter() - began) * 1000))
            await asyncio.sleep(0.5)
        ticks = []
        timer = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(lambda ticks=ticks: ticks.append(time.perf_counter() * 1000))
        timer.start()
        await read_about(reader, folders)
        timer.stop()
        reader.clear()
        late = sorted(after - before - 5 for before, after in pairwise(ticks))
        print(
            f"{kind}: 50 KB, 5 MB, 50 MB open in {opening} ms; "
            f"at 50 MB, {late[len(late) * 99 // 100]:.0f} ms late at p99, {late[-1]:.0f} at worst"
        )


if __name__ == "__main__":
    with qasync.QEventLoop(QApplication([])) as loop, tempfile.TemporaryDirectory() as folder:
        loop.run_until_complete(main(Path(folder)))

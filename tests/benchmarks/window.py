"""The real window, in a process of its own for each measurement."""

import json
import subprocess
import sys
import time
from statistics import median

from tests.benchmarks import ledgers
from tests.benchmarks.commands import SIZES
from tests.benchmarks.harness import add_account, environment, invoices, peer, run, served

_BARE = """
import os, time
from PySide6.QtWidgets import QApplication, QTableWidget
class Table(QTableWidget):
    def paintEvent(self, event):
        super().paintEvent(event)
        print(time.time(), flush=True)
        os._exit(0)
app = QApplication([])
table = Table(200, 7)
table.resize(1280, 780)
table.show()
app.exec()
"""


def scenario(name, home, *arguments, fake=None):
    # Not as a main module, which every worker process would import again, with Qt and the fakes.
    acting = ["-c", "import sys; from tests.benchmarks.scenarios import main; main(*sys.argv[1:])"]
    program = ["-m", "tests.benchmarks.starting"] if name == "start" else acting
    command = [sys.executable, *program, name, *map(str, arguments)]
    ended = subprocess.run(command, env=environment(home, fake), stdout=subprocess.PIPE, check=True)
    return json.loads(ended.stdout)


def _starts(home):
    """Median seconds to a bare window, to our first paint, and to a painted table of jobs."""
    runs = []
    for _ in range(11):
        began = time.time()
        bare = float(subprocess.check_output([sys.executable, "-c", _BARE])) - began
        began = time.time()
        runs.append([bare, *(moment - began for moment in scenario("start", home))])
    return [median(column) for column in zip(*runs, strict=True)]


def start(root):
    theirs, *ours = _starts(ledgers.with_jobs(root, 1000))
    for what, seconds in zip(("first paint", "a filled table"), ours, strict=True):
        cells = f"bare PySide6: {theirs * 1000:.0f} ms", f"{seconds * 1000:.0f} ms"
        yield f"Start to {what}", *cells, f"{seconds / theirs:.1f}×"


def rush(root):
    folder, theirs, ours = invoices(root / "in", 1000), [], []
    for number in range(5):
        with served(trusted=root / "trusted.pem") as fake:
            theirs.append(peer("tuned", fake, folder, root / f"peer-{number}").seconds)
        with served(trusted=root / "trusted.pem") as fake:
            add_account(home := root / f"ours-{number}", fake)
            ours.append(scenario("batch", home, folder, fake=fake)["seconds"])
    theirs, ours = median(theirs), median(ours)
    work = "1,000 instant jobs over HTTPS, from their drop on the window, median of 5"
    yield work, f"tuned: {theirs:.1f} s", f"{ours:.1f} s", f"{theirs / ours:.2f}× its speed"


def million(root):
    homes = [ledgers.with_jobs(root / str(count), count) for count in (1000, 1_000_000)]
    few, many = (
        {"Start to a filled table": _starts(home)[-1]} | scenario("browse", home) for home in homes
    )
    for what in few:
        cells = f"1,000 jobs: {few[what] * 1000:.0f} ms", f"{many[what] * 1000:.0f} ms"
        yield f"1,000,000 jobs: {what.lower()}", *cells, f"{many[what] / few[what]:.1f}×"


def search(root):
    home = ledgers.with_results(root, 10_000, 30_000)
    queries = {
        "a rare word": ledgers.WORDS[-1],
        "a usual one": ledgers.WORDS[500],
        "the commonest": ledgers.WORDS[0],
    }
    ours = scenario("search", home, *queries.values())
    for kind, word in queries.items():
        grep = ["rg", "-il", "-g", "*.md", word, home / "archive"]
        theirs = median(run(grep).seconds for _ in range(5))
        cells = f"ripgrep: {theirs * 1000:.0f} ms", f"{ours[word] * 1000:.0f} ms"
        yield (
            f"Search 10,000 results of 30 KB: {kind}",
            *cells,
            f"{theirs / ours[word]:.1f}× faster",
        )


def lateness(root):
    batch, drop = invoices(root / "batch", 1000), invoices(root / "drop", 50_000)
    with (
        served(trusted=root / "trusted.pem") as fake,
        served(markdown_bytes=50_000_000, inline_limit=None) as large,
    ):
        add_account(root / "a", fake)
        add_account(root / "b", large)
        late = scenario("batch_and_export", root / "a", batch, fake=fake)
        late |= scenario("large_drop", root / "a", drop, fake=fake)
        late |= scenario("large_result", root / "b", invoices(root / "one", 1), fake=large)
    for what, (p99, worst, seconds) in late.items():
        yield (
            f"A 5 ms timer's lateness: {what} ({seconds:.1f} s)",
            "",
            f"p99 {p99:.0f} ms, worst {worst:.0f} ms",
            "",
        )


def idle(root):
    folders = [invoices(root / f"in-{number}", 2000) for number in range(5)]
    with served() as fake:
        add_account(root / "home", fake)
        told = scenario("idle", root / "home", *folders, fake=fake)
    yield (
        "Idle, before and after 10,000 jobs",
        "",
        " and ".join(f"{share:.2%}" for share in told["cpu"]) + " of a core",
        "",
    )
    yield (
        "Memory after each 2,000 of 10,000 jobs",
        "",
        ", ".join(f"{mb:.0f}" for mb in told["memory"]) + " MB",
        "",
    )


def actions(root):
    timings = {}
    for size in SIZES:
        with served() as fake:
            add_account(home := root / str(size), fake)
            told = scenario("actions", home, invoices(root / f"in-{size}", size), fake=fake)
        for name, seconds in told.items():
            timings.setdefault(name, []).append(f"{seconds:.2f} s")
    yield from ((name, *cells) for name, cells in timings.items())

"""Every command, on a usual batch and on ten times that."""

import sys

from tests.benchmarks.harness import DOCTRAY, add_account, environment, invoices, run, served
from tests.desk import write_document

SIZES = (400, 4000)


def usual_and_tenfold(root):
    timings = {}
    for size in SIZES:
        home, folder = root / str(size), invoices(root / f"in-{size}", size)
        send = ["submit", folder, "--account", "work", "--recipe", "Invoice"]
        commands = {
            "submit": send,
            "submit, all repeats": send,
            "submit --no-wait, all repeats": [*send, "--no-wait"],
            "sync": ["sync"],
            "--help": ["--help"],
            "account list": ["account", "list"],
            "account test": ["account", "test"],
            "jobs": ["jobs"],
            "jobs --json": ["jobs", "--json"],
            "cancel": ["cancel", 1],
            "retry": ["retry", 1],
            "save": ["save", 1],
            "search, with indexing": ["search", "harbour"],
            "search": ["search", "harbour"],
            "export to XLSX": ["export", home / "out.xlsx"],
            "export to CSV": ["export", home / "out.csv"],
            "verify": ["verify"],
        }
        with served() as fake:
            add_account(home, fake)
            for name, words in commands.items():
                ran = run([*DOCTRAY, *words], environment(home, fake))
                timings.setdefault(f"`{name}`", []).append(f"{ran.seconds:.2f} s")
    yield "Python, doing nothing", f"{run([sys.executable, '-c', '']).seconds:.2f} s", ""
    yield from ((name, *cells) for name, cells in timings.items())


def large_table(root):
    timings = {}
    for rows in (10_000, 100_000):
        home = root / str(rows)
        lines = (
            f"07/{n % 28 + 1:02}/2015,Company {n},Long Beach,{n % 900},{n}.50" for n in range(rows)
        )
        table = write_document(
            home / "table.csv", "\n".join(["Date,Company,City,Staff,Amount", *lines])
        )
        for words in (["submit", table], ["export", home / "out.xlsx"]):
            ran = run([*DOCTRAY, *words], environment(home), watch_memory=True)
            told = f"{ran.seconds:.2f} s, {ran.peak_with_workers_mb:.0f} MB"
            timings.setdefault(f"`{words[0]}` one table of 10,000 or 100,000 rows", []).append(told)
    yield from ((name, *cells) for name, cells in timings.items())

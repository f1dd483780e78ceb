"""Batches through `doctray submit`, beside a script on the vendor's SDK."""

import os
from pathlib import Path
from statistics import median

from tests.benchmarks.harness import invoices, peer, served, submit

_LIMITS = [
    (60, (2, 6), {"rate_limit": (25, 5), "max_unfinished": 10}),
    (60, (2, 6), {"rate_limit": (25, 5), "max_unfinished": 10, "rate_window": "sliding"}),
    (60, (0.5, 2), {"rate_limit": (40, 8), "max_unfinished": 4}),
    (120, (4, 10), {"rate_limit": (100, 5), "max_unfinished": 40}),
    (40, (2, 6), {"rate_limit": (25, 5), "max_unfinished": 10, "max_held_waits": 4}),
]


def limits(root):
    for case, (count, lengths, settings) in enumerate(_LIMITS):
        folder, seconds, cells = invoices(root / f"in-{case}", count), {}, {}
        for who in ("tuned", "ours", *(["polling"] if case == 0 else [])):
            with served(lengths=lengths, **settings) as fake:
                out = root / f"{who}-{case}"
                ran = submit(out, fake, folder) if who == "ours" else peer(who, fake, folder, out)
                seconds[who] = ran.seconds
                cells[who] = (
                    f"{ran.seconds:.1f} s, {fake.stats['requests'] / count:.2f} requests each"
                )
        requests, window = settings["rate_limit"]
        work = (
            f"{count} jobs of {lengths[0]}–{lengths[1]} s; {requests} requests per {window} s"
            f"{', sliding' * ('rate_window' in settings)}; {settings['max_unfinished']} at once"
            f"{', 4 held' * ('max_held_waits' in settings)}"
        )
        peers = "; ".join(f"{who}: {cell}" for who, cell in cells.items() if who != "ours")
        yield work, peers, cells["ours"], f"{seconds['ours'] / seconds['tuned']:.2f}× tuned's time"


def latency(root):
    folder = invoices(root / "in", 15)  # Few enough to be followed by event stream.

    def delay(fake, on_disk):
        return median(
            on_disk[Path(job["name"]).stem] - job["finished"] for job in fake.stats["jobs"]
        )

    with served(lengths=(2, 6)) as fake:
        peer("polling", fake, folder, root / "peer")
        theirs = delay(
            fake, {path.stem: path.stat().st_mtime for path in (root / "peer").iterdir()}
        )
    with served(lengths=(2, 6)) as fake:
        submit(root / "ours", fake, folder)
        # A folder's ctime is when it was renamed into place.
        saved = (path.parent for path in (root / "ours/archive").rglob("*.md"))
        ours = delay(fake, {path.name: path.stat().st_ctime for path in saved})
    work = "From a job's end to its result on disk, median"
    yield work, f"polling: {theirs:.2f} s", f"{ours * 1000:.0f} ms", f"{theirs / ours:.0f}× sooner"


def unlimited(root):
    folder = invoices(root / "in", 1000)
    cases = (
        ("1,000 instant jobs, no limits, median of 5", {}, 5),
        ("… over HTTPS", {"trusted": root / "trusted.pem"}, 5),
        ("1,000 jobs of 0.2–0.6 s, no limits", {"lengths": (0.2, 0.6)}, 1),
    )
    for case, (work, settings, runs) in enumerate(cases):
        theirs, ours = [], []
        for run in range(runs):
            with served(**settings) as fake:
                theirs.append(peer("tuned", fake, folder, root / f"peer-{case}-{run}").seconds)
            with served(**settings) as fake:
                ours.append(submit(root / f"ours-{case}-{run}", fake, folder).seconds)
        theirs, ours = median(theirs), median(ours)
        yield work, f"tuned: {theirs:.1f} s", f"{ours:.1f} s", f"{theirs / ours:.2f}× its speed"


def uploads(root):
    def files(name, count, megabytes):
        (folder := root / name).mkdir()
        for number in range(count):
            with (path := folder / f"scan-{number}.tif").open("wb") as file:
                file.writelines([os.urandom(1_000_000)] * megabytes)
            os.utime(path, (0, 0))
        return folder

    def told(ran):
        return f"{ran.seconds:.1f} s, {ran.peak_with_workers_mb:,.0f} MB"

    ten = files("ten", 10, 90)
    with served() as fake:
        theirs = peer("tuned", fake, ten, root / "peer", watch_memory=True)
        ours = submit(root / "ours", fake, ten, watch_memory=True)
        huge = submit(root / "huge", fake, files("one", 1, 1000), watch_memory=True)
    memory = theirs.peak_with_workers_mb / ours.peak_with_workers_mb
    ratios = f"1/{memory:.0f} of the memory, {ours.seconds / theirs.seconds:.2f}× the time"
    yield "Ten 90 MB uploads", f"tuned: {told(theirs)}", told(ours), ratios
    yield "One 1 GB upload", "", told(huge), ""
    for how, limit in (("behind a link", 1 << 20), ("inside the job's JSON", None)):
        with served(markdown_bytes=100_000_000, inline_limit=limit) as fake:
            ran = submit(root / how, fake, invoices(root / "small", 1), watch_memory=True)
        yield (
            f"One 100 MB result {how}",
            "",
            f"{ran.peak_mb:,.0f} MB; with its worker {told(ran)}",
            "",
        )


def filerouter(root):
    folder = invoices(root / "in", 60)
    for kind in ("filerouter", "filerouter-inline"):
        with served(kind, lengths=(16, 24)) as fake:
            ran = submit(root / kind, fake, folder, "--provider", "datalab")
            each = fake.stats["requests"] / 60
        dialect = kind.partition("-")[2] or "documents"
        yield (
            f"FileRouter ({dialect}), 60 jobs of 16–24 s",
            "",
            f"{ran.seconds:.0f} s, {each:.1f} requests each",
            "",
        )

"""Whole processes, timed from outside, against fakes that have a process of their own."""

import multiprocessing
import os
import random
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import certifi
import httpx
import psutil
import trustme

from tests.desk import REMOTE_FAKES, write_document
from tests.web import certified

DOCTRAY = [sys.executable, "-m", "doctray"]
PEER = [sys.executable, "-m", "tests.benchmarks.peer"]


@dataclass
class Served:
    kind: str
    url: str
    key: str
    trusted: Path | None

    @property
    def stats(self):
        return httpx.get(f"{self.url}/_fake/stats", trust_env=False, timeout=60).json()


@dataclass
class Ran:
    seconds: float
    peak_mb: float  # Of the process itself.
    peak_with_workers_mb: float


def _serve(kind, lengths, trusted, settings, pipe):
    if trusted:
        settings["tls"] = certified(authority := trustme.CA())
        # Among the public authorities, since a store of real size takes time to read.
        trusted.write_bytes(Path(certifi.where()).read_bytes() + authority.cert_pem.bytes())
    with REMOTE_FAKES[kind](
        job_seconds=lambda name: random.Random(name).uniform(*lengths), **settings
    ) as fake:
        pipe.send((fake.url, fake.key))
        pipe.recv()


@contextmanager
def served(kind="ndi", lengths=(0, 0), trusted=None, **settings):
    """Jobs take a time within `lengths` that depends only on the document's name.

    Given a path as `trusted`, it speaks HTTPS and writes there the certificates to trust.
    """
    here, there = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(
        target=_serve, args=(kind, lengths, trusted, settings, there)
    )
    process.start()
    try:
        yield Served(kind, *here.recv(), trusted)
    finally:
        process.kill()
        process.join()


def environment(home, fake=None):
    return os.environ | {
        **({"SSL_CERT_FILE": str(fake.trusted)} if fake and fake.trusted else {}),
        "DOCTRAY_HOME": str(home),
        "BENCHMARK_KEY": fake.key if fake else "",
        "PYTHONDONTWRITEBYTECODE": "",  # An installed program does not compile itself each time.
    }


def run(command, env=None, watch_memory=False, may_fail=False):
    """Watching memory takes time of its own, so it is done only where memory is the point."""
    peak = together = 0
    began = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(list(map(str, command)), env=env, **quiet) as process:
        while watch_memory and process.poll() is None:
            with suppress(psutil.Error):
                watched = psutil.Process(process.pid)
                own = watched.memory_info().rss
                workers = sum(child.memory_info().rss for child in watched.children())
                peak, together = max(peak, own), max(together, own + workers)
            time.sleep(0.03)
        status = process.wait()
    seconds = time.perf_counter() - began
    assert may_fail or not status, f"{command} ended with {status}"
    return Ran(seconds, peak / 1e6, together / 1e6)


def add_account(home, fake):
    service = fake.kind.partition("-")[0]
    options = ["--service", service, "--url", fake.url, "--key-env", "BENCHMARK_KEY"]
    run([*DOCTRAY, "account", "add", "work", *options], environment(home))


def submit(home, fake, folder, *options, **how):
    add_account(home, fake)
    return run(
        [*DOCTRAY, "submit", folder, "--account", "work", *options], environment(home, fake), **how
    )


def peer(style, fake, folder, out, **how):
    return run([*PEER, style, folder, out, fake.url], environment(out, fake), **how)


def invoices(folder, count):
    lines = "".join(f"line_items: description=Item {n}; amount={n}.50\n" for n in range(8))
    for number in range(count):
        head = f"Invoice number: {folder.name}-{number}\nSupplier: Harbour\nTotal: {number}.25\n"
        write_document(folder / f"{number // 1000}" / f"invoice-{number}.txt", head + lines)
    return folder

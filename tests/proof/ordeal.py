"""One batch through the real process, killed again and again, on a network that keeps failing."""

import asyncio
import glob
import hashlib
import json
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from doctray.engine.engine import Engine
from doctray.store.home import Home
from doctray.store.ledger.listing import listing
from tests.desk import REMOTE_FAKES, service_of, write_document
from tests.proof.readings import READINGS

LAUNCHER = Path(__file__).with_name("launcher.py")
CHAOS = 0.2

_KILLS_END_AT = 0.85  # Of the work, so that the last kill still finds some to interrupt.
_PATIENCE = 100


@dataclass
class Outcome:
    kills: int = 0  # Only those that came after work had begun and before it was done.
    creates_in_doubt: int = 0  # Left by the kills: perhaps sent, with no answer in the ledger.
    requests: int = 0
    spoiled: int = 0
    billed: int = 0
    saved: int = 0
    faults: list[str] = field(default_factory=list)  # Each broken promise.


def put_through(folder, service, reading, *, documents, kills, seed, break_the_replay=False):
    with _fake(service, reading, seed) as fake:
        ordeal = _Ordeal(folder, fake, documents, seed, break_the_replay)
        ordeal.run(kills)
        return ordeal.outcome


@contextmanager
def _fake(service, reading, seed):
    if service == "local":
        yield None
        return
    with REMOTE_FAKES[service](
        job_seconds=lambda name: random.Random(f"{seed} {name}").choice([0, 0.02, 0.1]),
        stall_seconds=0.1,
        linked_content=True,
        **READINGS[reading],
    ) as fake:
        fake.chaos(CHAOS, seed)
        yield fake


class _Ordeal:
    def __init__(self, folder, fake, documents, seed, break_the_replay):
        self.outcome = Outcome()
        self._folder = folder
        self._fake = fake
        self._dice = random.Random(seed)
        self._home = Home.under(folder / "home")
        self._sources = {
            path.name: _sha256(path)
            for path in (
                write_document(folder / "documents" / f"invoice-{number:04}.pdf")
                for number in range(documents)
            )
        }
        self._found_whole = set()
        self._environment = os.environ | {
            "DOCTRAY_HOME": str(folder / "home"),
            "PROOF_KEY": fake.key if fake else "",
            "BREAK_THE_REPLAY": "1" if break_the_replay else "",
        }

    def run(self, kills):
        account = asyncio.run(self._add_account()) if self._fake else "local"
        command = ["submit", str(self._folder / "documents"), "--account", account]
        for moment in sorted(self._dice.uniform(0, _KILLS_END_AT) for _ in range(kills)):
            with self._doctray(*command) as process:
                self._wait_until_it_works(process, moment)
            self._look_at_the_wreck(process)
            command = ["sync"]
        with self._doctray(*command) as process:
            if process.wait(_PATIENCE):
                said = (self._folder / "stderr").read_text()[-500:]
                self._fault(f"The last run ended with {process.returncode}: {said}")
        self._audit_the_bill()
        self._audit_the_archive()

    async def _add_account(self):
        async with Engine.open(self._home) as engine:
            draft = engine.accounts.draft(
                "work", service_of(self._fake), self._fake.url, "PROOF_KEY"
            )
            return (await engine.accounts.put(draft)).name

    @contextmanager
    def _doctray(self, *arguments):
        with (
            (self._folder / "stderr").open("wb") as stderr,
            subprocess.Popen(
                [sys.executable, LAUNCHER, *arguments],
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=stderr,
            ) as process,
        ):
            try:
                yield process
            finally:
                process.kill()

    def _wait_until_it_works(self, process, moment):
        """Until this run has shown signs of work, and the batch has got as far as `moment`."""
        signs = self._signs_of_work() + (self._dice.randint(2, 8) if self._fake else 1)
        deadline = time.monotonic() + _PATIENCE
        while process.poll() is None and (self._signs_of_work() < signs or self._done() < moment):
            assert time.monotonic() < deadline, "The batch has stopped moving"
            time.sleep(self._dice.uniform(0, 0.006))

    def _signs_of_work(self):
        return len(self._fake.requests if self._fake else self._result_folders())

    def _done(self):
        saved = len(self._result_folders())
        created = len(self._fake.jobs) if self._fake else saved
        return (created + saved) / 2 / len(self._sources)

    def _result_folders(self):
        """As strings, since this is asked every few milliseconds."""
        return glob.glob(f"{glob.escape(str(self._home.default_archive))}/*/*")  # noqa: PTH207

    def _look_at_the_wreck(self, process):
        # A copy, so that it is the next run that has to recover the ledger.
        copy = self._folder / "wreck"
        shutil.rmtree(copy, ignore_errors=True)
        copy.mkdir()
        for part in self._home.data.glob("ledger.sqlite*"):
            shutil.copy(part, copy)
        with closing(sqlite3.connect(copy / "ledger.sqlite")) as db:
            unsaved, in_doubt = db.execute(
                "SELECT total(result != 'saved'), total(status = 'submitting') FROM jobs"
            ).fetchone()
        if process.returncode == -signal.SIGKILL and unsaved:
            self.outcome.kills += 1
            self.outcome.creates_in_doubt += int(in_doubt)
        for folder in set(map(Path, self._result_folders())) - self._found_whole:
            self._check_whole(folder)

    def _audit_the_bill(self):
        if not (fake := self._fake):
            return
        self.outcome.requests = len(fake.requests)
        self.outcome.spoiled = sum(bool(request.fault) for request in fake.requests)
        self.outcome.billed = len(fake.bill)
        charges = Counter(charge.sha256 for charge in fake.bill)
        for name, digest in self._sources.items():
            if charges[digest] != 1:
                self._fault(f"{name} was billed {charges[digest]} times")
        for job in fake.jobs:
            if not job.is_final:
                self._fault(f"{job.name} has a job that is still running up a charge")

    def _audit_the_archive(self):
        rows = list(listing(self._home, None, None, None, None))
        if sorted(row["name"] for row in rows) != sorted(self._sources):
            self._fault(f"There are {len(rows)} rows for {len(self._sources)} documents")
        saved = set()
        for row in rows:
            if (row["status"], row["result"], row["error"]) != ("succeeded", "saved", None):
                self._fault(f"{row['name']} is stuck: {row['status']}, {row['error']}")
                continue
            folder, stem = self._home.default_archive / row["archive"], Path(row["name"]).stem
            saved.add(folder)
            if self._check_whole(folder) and stem in (folder / f"{stem}.md").read_text():
                self.outcome.saved += 1
            else:
                self._fault(f"{folder.name} does not hold the text of {row['name']}")
        for stray in set(map(Path, self._result_folders())) - saved:
            self._fault(f"{stray.name} is a second folder")
        staging = [*(self._home.default_archive / ".doctray").iterdir()]
        for leftover in staging + [p for p in self._home.scratch.rglob("*") if p.is_file()]:
            self._fault(f"{leftover.name} was left in {leftover.parent.name}")

    def _check_whole(self, folder):
        """By hashes taken here, so that the product is not its own judge."""
        files = {p.relative_to(folder).as_posix(): p for p in folder.rglob("*") if p.is_file()}
        manifest = files.pop("manifest.json", None)
        promised = json.loads(manifest.read_bytes())["files"] if manifest else None
        if promised != {name: _sha256(path) for name, path in files.items()}:
            self._fault(f"{folder.name} is a partial folder")
            return False
        self._found_whole.add(folder)
        return True

    def _fault(self, text):
        self.outcome.faults.append(text)


def _sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()

"""Homes that are already full: of jobs, or of saved results."""

import random
from contextlib import closing
from itertools import accumulate

from doctray.model.accounts import Account
from doctray.model.jobs import Job, Output, Source
from doctray.model.rows import Batch
from doctray.model.states import ResultState, Status
from doctray.store.home import Home
from doctray.store.ledger import accounts, batches, meta, opening
from tests.benchmarks.harness import DOCTRAY, environment, run
from tests.desk import MARKDOWN, write_document

_letters = random.Random(0)
WORDS = [
    "".join(_letters.choices("etaoinshrdlucmfwyp", k=_letters.randint(3, 9))) for _ in range(20_000)
]
_AS_IN_A_LANGUAGE = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def prose(chance, length):
    return " ".join(chance.choices(WORDS, cum_weights=_AS_IN_A_LANGUAGE, k=length // 7 + 1))


def with_jobs(folder, count):
    """Finished jobs in batches of 500, in a mix of accounts, operations and outcomes."""
    home, chance = Home.under(folder), random.Random(count)
    opening.prepare(home)
    with closing(opening.connect(home.ledger)) as db, db:
        db.execute("PRAGMA cache_size = -1000000")
        db.execute("BEGIN")
        meta.drop(db, opening.RECONCILE)
        accounts.put(
            db, Account("work", "work", "filerouter", "http://127.0.0.1:9", "BENCHMARK_KEY")
        )
        for number in range(count // 500):
            at = 1.7e9 + number * 3600
            account, operation = (
                chance.choice(["local", "work"]),
                chance.choice(["parse", "extract"]),
            )
            drafts = [(_job(account, operation, at, chance), None) for _ in range(500)]
            batches.add_drop(
                db, Batch(0, f"Batch {number}", f"batch {number}", account, at), drafts, None
            )
    opening.back_up(home)
    return folder


def _job(account, operation, at, chance):
    name = f"{chance.choice(WORDS)}-{chance.randrange(10**6)}.pdf"
    status = chance.choices([Status.SUCCEEDED, Status.FAILED, Status.CANCELLED], [90, 9, 1])[0]
    outputs = (Output(state=ResultState.SAVED),) if status is Status.SUCCEEDED else ()
    source = Source(name, f"/documents/{name}", size=1000, sha256=f"{chance.getrandbits(256):064x}")
    return Job(account, 0, operation, source, name, at, MARKDOWN, status=status, outputs=outputs)


def with_results(folder, count, size):
    """Really parsed, saved and indexed."""
    chance = random.Random(count)
    for number in range(count):
        text = "\n\n".join(prose(chance, 600) for _ in range(size // 600))
        write_document(folder / "in" / f"report-{number}.txt", text)
    run([*DOCTRAY, "submit", folder / "in"], environment(folder))
    run([*DOCTRAY, "search", "anything"], environment(folder))
    return folder

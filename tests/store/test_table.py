"""Pages of the job table, against sorting and filtering every row by hand."""

import random
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from doctray.model.accounts import Account
from doctray.model.jobs import Job, Output, Source
from doctray.model.problems import Cause, Problem
from doctray.model.recipes import Recipe
from doctray.model.rows import Batch, Filter, Sort, SortBy, Tally
from doctray.model.states import ResultState, Standing, Status
from doctray.store.home import Home
from doctray.store.ledger import accounts, batches, counts, jobs, opening, records, table

ACCOUNTS = ["local", "east", "west"]
OPERATIONS = ["parse", "extract"]
# Each name, and how it sorts and matches.
NAMES = {
    "Résumé.pdf": "resume.pdf",
    "resume.PDF": "resume.pdf",
    "Q3 report.pdf": "q3 report.pdf",
    "100%_done.txt": "100%_done.txt",
    "報告.pdf": "報告.pdf",
}
WORDS = {"RÉSUMÉ": ["resume"], "pdf q3": ["pdf", "q3"], "%_": ["%_"], "報": ["報"], "zz": ["zz"]}
ORDER = {
    SortBy.ADDED: lambda row: (row.created_at, row.id),
    SortBy.NAME: lambda row: (NAMES[row.name], row.id),
    SortBy.STATUS: lambda row: (row.status, row.created_at, row.id),
    SortBy.RESULT: lambda row: (row.result, row.created_at, row.id),
    SortBy.OPERATION: lambda row: (row.operation, row.created_at, row.id),
    SortBy.ACCOUNT: lambda row: (row.account_id, row.created_at, row.id),
}


@pytest.fixture
def db(tmp_path):
    home = Home.under(tmp_path)
    opening.prepare(home)
    with closing(opening.connect(home.ledger)) as db:
        db.execute("BEGIN")
        yield db


def fill(db, dice):
    """Batches with skips and repeats, whose jobs have moved on, and some rows removed."""
    for name in ACCOUNTS[1:]:
        accounts.put(db, Account(name, name, "ndi"))
    skip = Problem(Cause.IGNORED, "Empty.")
    for _ in range(8):
        account, operation, at = dice.choice(ACCOUNTS), dice.choice(OPERATIONS), dice.randint(1, 5)
        draft = Job(account, 0, operation, Source(""), "place", at, Recipe(name="Markdown"))
        drafts = [
            (
                replace(draft, source=Source(name), key=str(dice.random()), claim=claim),
                skip if dice.random() < 0.1 else None,
            )
            for name in dice.choices(list(NAMES), k=dice.randint(1, 40))
            for claim in [str(dice.randrange(200))]
        ]
        batches.add_drop(db, Batch(0, "Batch", "batch", account, at), drafts, None)
    for job in records.select_jobs(db, ""):
        status = dice.choice([Status.SUBMITTING, Status.RUNNING, Status.FAILED, Status.SUCCEEDED])
        output = Output(state=dice.choice(list(ResultState)), expires_at=dice.randint(1, 9))
        sent = jobs.store(db, job, replace(job, status=Status.SUBMITTING))
        jobs.store(db, sent, replace(sent, status=status, outputs=(output,), wants_save=False))
    batches.hide(db, dice.sample(range(1, 150), 25))
    listed = [entry_id for (entry_id,) in db.execute("SELECT id FROM entries WHERE NOT hidden")]
    return records.entries_by_id(db, listed)


def some_filter(dice):
    parts = {
        "statuses": frozenset(dice.sample(list(Status), 5)),
        "results": frozenset(dice.sample(list(ResultState), 2)),
        "standing": dice.choice(list(Standing)),
        "operation": dice.choice(OPERATIONS),
        "account_id": dice.choice(ACCOUNTS),
        "batch_id": dice.randint(1, 9),
        "since": dice.randint(0, 5),
        "until": dice.randint(0, 6),
        "name": dice.choice(list(WORDS)),
        "expires_before": dice.randint(0, 9),
    }
    return Filter(**dict(dice.sample(list(parts.items()), dice.randint(0, 3))))


def matches(row, wanted):
    deadline = row.job and row.job.expires_at
    return all(
        [
            not wanted.statuses or row.status in wanted.statuses,
            not wanted.results or row.result in wanted.results,
            wanted.standing in (None, row.standing),
            wanted.operation in (None, row.operation),
            wanted.account_id in (None, row.account_id),
            wanted.batch_id in (None, row.batch_id),
            wanted.since is None or row.created_at >= wanted.since,
            wanted.until is None or row.created_at < wanted.until,
            all(word in NAMES[row.name] for word in WORDS.get(wanted.name, [])),
            wanted.expires_before is None or (deadline and deadline <= wanted.expires_before),
        ]
    )


def paged(db, wanted, sort, size):
    ids, after = [], None
    while True:
        page = table.page(db, wanted, sort, after, size)
        ids += [row.id for row in page.entries]
        if not (after := page.next):
            assert page.entries or not ids
            return ids
        assert len(page.entries) == size


# With a low threshold, these few rows take the ways that a million do.
@pytest.mark.parametrize(("seed", "sorted_outright"), [(1, 5000), (2, 3), (3, 0)])
def test_pages_and_counts_are_those_of_a_plain_sort(db, monkeypatch, seed, sorted_outright):
    monkeypatch.setattr(table, "_SORTED_OUTRIGHT", sorted_outright)
    dice = random.Random(seed)
    rows = fill(db, dice)
    assert all(row.standing is row.job.standing for row in rows if row.job)
    assert counts.tally(db, None) == Tally.of((row.standing, 1) for row in rows)

    for _ in range(80):
        wanted, sort = some_filter(dice), Sort(dice.choice(list(SortBy)), dice.random() < 0.5)
        found = [row for row in rows if matches(row, wanted)]
        expected = sorted(found, key=ORDER[sort.by], reverse=sort.descending)
        assert paged(db, wanted, sort, dice.choice([11, 40])) == [row.id for row in expected]
        assert table.count(db, wanted) == len(found), wanted
        assert table.matching(db, wanted) == [row.id for row in found]


def test_a_page_that_is_abandoned_leaves_the_next_one_alone(db):
    fill(db, random.Random(1))
    statements = []

    def abandon_at_the_third(statement):
        statements.append(statement)
        if len(statements) == 3:
            db.interrupt()

    db.set_trace_callback(abandon_at_the_third)
    with pytest.raises(sqlite3.OperationalError) as abandoned:
        table.page(db, Filter(), Sort(), None, 10)

    assert len(table.page(db, Filter(), Sort(), None, 10).entries) == 10
    assert str(abandoned.value) == "interrupted"

"""Adding rows: a drop, a service's history, or what the archive holds."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count

from doctray.model.jobs import Job
from doctray.model.problems import Problem
from doctray.model.rows import Batch
from doctray.store.ledger import jobs
from doctray.store.ledger.database import Db
from doctray.store.ledger.records import (
    IN_LIST,
    folded,
    id_list,
    insert_entry,
    insert_job,
    select_batches,
    select_jobs,
)

# Rows of one drop are this far apart in time, so that "newest first" keeps them in order.
_TICK = 1e-6


def add_drop(
    db: Db, wish: Batch, drafts: Sequence[tuple[Job, Problem | None]], trial: int | None
) -> Batch:
    """All of a drop or none. Jobs after the first `trial` are paused."""
    batch = _insert(db, wish)
    new = 0
    for position, (draft, skipped) in enumerate(drafts):
        waits = trial is not None and new >= trial
        job = replace(draft, batch_id=batch.id, place=f"{batch.folder}/{draft.place}", paused=waits)
        outcome: Job | Problem
        if holder := None if skipped else jobs.claim_holder(db, job):
            outcome = jobs.welcome_repeat(db, holder, job)
        elif isinstance(outcome := skipped or insert_job(db, job), Job):
            new += 1
        added = batch.created_at - position * _TICK
        insert_entry(db, job, added, outcome, repeat=bool(holder))
    if trial is not None and new > trial:
        set_paused(db, batch.id, True)
    return by_id(db, batch.id)


def add_known(
    db: Db, wish: Batch, known: Job, merge: Callable[[Job], Job], key: str | None
) -> bool:
    """Add a job that exists outside the ledger, or `merge` it with its row. True if it is new."""
    rows = select_jobs(
        db,
        "WHERE key = ? OR (origin = ? AND remote_id = ?) ORDER BY recipe_id ISNULL LIMIT 1",
        [key, known.origin, known.remote_id],
    )
    if rows:
        if (merged := merge(rows[0])) != rows[0]:
            jobs.store(db, rows[0], merged)
        return False
    same = select_batches(db, "WHERE folded = ?", [folded(wish.folder)])
    batch = same[0] if same else _insert(db, wish)
    job = insert_job(db, replace(known, batch_id=batch.id))
    insert_entry(db, job, job.created_at, job)
    return True


def by_id(db: Db, batch_id: int) -> Batch:
    return select_batches(db, "WHERE id = ?", [batch_id])[0]


def latest(db: Db, name: str | None) -> Batch | None:
    """The newest batch of that name, or with no name the newest that was sent from here."""
    found = select_batches(
        db,
        """WHERE iif(?1 ISNULL, NOT is_history,
            name = ?1 COLLATE NOCASE OR folder = ?1 COLLATE NOCASE)
        AND EXISTS (SELECT 1 FROM tallies WHERE batch_id = id AND n)
        ORDER BY created_at DESC, id DESC LIMIT 1""",
        [name],
    )
    return found[0] if found else None


def set_paused(db: Db, batch_id: int, paused: bool) -> None:
    db.execute("UPDATE batches SET paused = ? WHERE id = ?", [paused, batch_id])


def hide(db: Db, entry_ids: Sequence[int]) -> int:
    """Take finished rows off the list. Their jobs, claims and files stay."""
    return db.execute(
        f"""UPDATE entries SET hidden = 1 WHERE id {IN_LIST} AND NOT hidden
        AND status IN ('succeeded', 'failed', 'cancelled', 'skipped')""",
        [id_list(entry_ids)],
    ).rowcount


def _insert(db: Db, wish: Batch) -> Batch:
    taken = {
        folder
        for (folder,) in db.execute(
            "SELECT folded FROM batches WHERE folded >= ?1 AND folded < ?1 || '~'",
            [folded(wish.folder)],
        )
    }
    endings = ("" if number == 1 else f" ({number})" for number in count(1))
    ending = next(end for end in endings if folded(wish.folder + end) not in taken)
    batch = replace(wish, name=wish.name + ending, folder=wish.folder + ending)
    row = db.execute(
        """INSERT INTO batches (name, folder, folded, account_id, created_at, is_history)
        VALUES (?, ?, ?, ?, ?, ?)""",
        [
            *(batch.name, batch.folder, folded(batch.folder)),
            *(batch.account_id, batch.created_at, batch.is_history),
        ],
    )
    return replace(batch, id=row.lastrowid or 0)

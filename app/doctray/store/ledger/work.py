"""Finding the jobs that need work, and those that hold a claim."""

from collections.abc import Collection, Sequence

from doctray.model.jobs import Job, Step
from doctray.store.ledger.database import Db
from doctray.store.ledger.records import IN_LIST, id_list, select_jobs


def due(db: Db, account_id: str, besides: Collection[int], sending: bool, limit: int) -> list[Job]:
    """Most urgent first: by step, then by deadline, then in the order of arrival."""
    steps = [step for step in Step if sending or step is not Step.SEND]
    return select_jobs(
        db,
        f"""INDEXED BY jobs_due WHERE account_id = ? AND step NOTNULL AND step {IN_LIST}
        AND id NOT {IN_LIST} ORDER BY step, coalesce(expires_at, 9e99), id LIMIT ?""",
        [account_id, id_list(steps), id_list(besides), limit],
    )


def cancelled_among(db: Db, job_ids: Collection[int]) -> list[int]:
    """Not those that got there first, whose results are being saved."""
    rows = db.execute(
        f"""SELECT id FROM jobs WHERE id {IN_LIST} AND status != 'succeeded'
        AND json_extract(data, '$.wants_cancel')""",
        [id_list(job_ids)],
    )
    return [job_id for (job_id,) in rows]


def unstuck_among(db: Db, job_ids: Collection[int]) -> list[int]:
    query = f"SELECT id FROM jobs WHERE id {IN_LIST} AND json_extract(data, '$.stuck') ISNULL"
    return [job_id for (job_id,) in db.execute(query, [id_list(job_ids)])]


def has_work(
    db: Db, account_id: str, sending: bool, batch_id: int | None, entry_ids: Sequence[int] | None
) -> bool:
    """Whether a job of that batch, or of those entries, can get further without a person."""
    query = f"""SELECT 1 FROM jobs INDEXED BY jobs_due
        WHERE account_id = ?1 AND step NOTNULL AND step < {Step.REFRESH} AND standing = 'active'
        AND (?2 OR step != {Step.SEND}) AND EXISTS (
            SELECT 1 FROM entries INDEXED BY entries_by_job WHERE job_id = jobs.id
            AND batch_id = coalesce(?3, batch_id)
            AND (?4 ISNULL OR id IN (SELECT value FROM json_each(?4))))"""
    ids = None if entry_ids is None else id_list(entry_ids)
    return bool(db.execute(query, [account_id, sending, batch_id, ids]).fetchone())


def troubled(db: Db, account_id: str) -> list[int]:
    rows = db.execute(
        "SELECT id FROM jobs WHERE account_id = ? AND step NOTNULL AND error NOTNULL", [account_id]
    )
    return [job_id for (job_id,) in rows]


def is_built_on(db: Db, job: Job) -> bool:
    return bool(db.execute("SELECT 1 FROM jobs WHERE builds_on = ?", [job.remote_id]).fetchone())


def holders(db: Db, account_id: str, claims: Sequence[str]) -> list[Job]:
    return select_jobs(
        db,
        f"INDEXED BY jobs_by_claim WHERE account_id = ? AND claim {IN_LIST}",
        [account_id, id_list(claims)],
    )


def claims_held(db: Db, account_id: str, claims: Sequence[str], now: float) -> set[str]:
    """Not by a result that is past its deadline, which would most likely be paid for again."""
    query = f"""SELECT claim FROM jobs
        WHERE account_id = ? AND claim {IN_LIST} AND coalesce(expires_at > ?, 1)"""
    return {claim for (claim,) in db.execute(query, [account_id, id_list(claims), now])}

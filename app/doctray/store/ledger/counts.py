"""Totals: for the sidebar, for a batch, and of what is about to expire."""

from collections import defaultdict
from collections.abc import Sequence

from doctray.model.jobs import Cost
from doctray.model.rows import AtRisk, BatchSummary, Overview, Tally
from doctray.store.ledger import batches
from doctray.store.ledger.database import Db
from doctray.store.ledger.records import IN_LIST, id_list, select_batches

_RECENT_BATCHES = 30

# A result that is being saved this moment is no reason for alarm, unless its account is stuck.
_AT_RISK = """NOT hidden AND expires_at <= ? AND (standing != 'active'
    OR account_id IN (SELECT id FROM accounts WHERE error NOTNULL))
    AND account_id NOT IN (SELECT id FROM accounts WHERE removed)"""


def overview(db: Db, expiring_before: float) -> Overview:
    by_account = defaultdict(list)
    for account_id, *count in db.execute(
        "SELECT account_id, standing, sum(n) FROM tallies WHERE batch_id = 0 GROUP BY 1, 2"
    ):
        by_account[account_id].append(count)
    recent = select_batches(
        db,
        """WHERE EXISTS (SELECT 1 FROM tallies WHERE batch_id = id AND n)
        ORDER BY id DESC LIMIT ?""",
        [_RECENT_BATCHES],
    )
    by_batch = defaultdict(list)
    for batch_id, *count in db.execute(
        f"SELECT batch_id, standing, sum(n) FROM tallies WHERE batch_id {IN_LIST} GROUP BY 1, 2",
        [id_list(batch.id for batch in recent)],
    ):
        by_batch[batch_id].append(count)
    return Overview(
        tally=Tally.of(count for counts in by_account.values() for count in counts),
        expiring=at_risk(db, expiring_before),
        batches=[(batch, Tally.of(by_batch[batch.id])) for batch in recent],
        accounts={account_id: Tally.of(counts) for account_id, counts in by_account.items()},
    )


def tally(db: Db, batch_id: int | None, account_id: str | None = None) -> Tally:
    return Tally.of(
        db.execute(
            """SELECT standing, n FROM tallies
            WHERE batch_id = ? AND account_id = coalesce(?, account_id)""",
            [batch_id or 0, account_id],
        )
    )


def summary(db: Db, batch_id: int) -> BatchSummary:
    rows, repeats, skipped, saved = db.execute(
        """SELECT count(*), total(repeat), total(job_id ISNULL), total(result = 'saved')
        FROM entries WHERE batch_id = ? AND NOT hidden""",
        [batch_id],
    ).fetchone()
    cost = db.execute(
        "SELECT sum(units), sum(credits), sum(usd) FROM jobs WHERE batch_id = ?", [batch_id]
    ).fetchone()
    return BatchSummary(
        batch=batches.by_id(db, batch_id),
        tally=tally(db, batch_id),
        sent=int(rows - repeats - skipped),
        repeats=int(repeats),
        skipped=int(skipped),
        saved=int(saved),
        cost=Cost(*cost),
    )


def at_risk(db: Db, before: float) -> AtRisk:
    query = f"""SELECT count(DISTINCT job_id), min(expires_at)
        FROM entries INDEXED BY entries_at_risk WHERE {_AT_RISK}"""
    return AtRisk(*db.execute(query, [before]).fetchone())


def mark_warned(db: Db, now: float, warning_hours: Sequence[float]) -> bool:
    """Whether any result has passed a warning mark that the user has not heard of."""
    newly_due = 0
    for hours in sorted(warning_hours):
        newly_due += db.execute(
            f"""UPDATE entries INDEXED BY entries_at_risk SET warned_hours = ?
            WHERE {_AT_RISK} AND expires_at > ? AND coalesce(warned_hours > ?, 1)""",
            [hours, now + hours * 3600, now, hours],
        ).rowcount
    return newly_due > 0

"""The job table as plain values, for scripts. It imports little, so that it starts quickly."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from doctray.model.accounts import Account
from doctray.model.states import WARNING_HOURS
from doctray.store.home import Home, unreadable_settings
from doctray.store.ledger.opening import connect, ledger_trouble


def listing(
    home: Home,
    status: str | None,
    account_ids: list[str] | None,
    expiring_before: float | None,
    limit: int | None,
) -> Iterator[dict[str, Any]]:
    """Newest batch first. `status` may also be the state of a result, such as "expired"."""
    with ledger_trouble(home), closing(connect(home.ledger)) as db:
        db.row_factory = sqlite3.Row
        rows = db.execute(
            """SELECT e.id, e.name, batches.name AS batch, accounts.name AS account, e.operation,
                e.status, nullif(e.result, 'none') AS result,
                iif(e.account_id = 'local', NULL, jobs.remote_id) AS remote_id,
                coalesce(
                    jobs.error,
                    json_extract(e.skipped, '$.message'),
                    iif(e.standing = 'active', accounts.error, NULL),
                    CASE WHEN e.status != 'waiting' THEN NULL
                        WHEN json_extract(jobs.data, '$.paused') THEN 'Its batch is paused.'
                        WHEN json_extract(accounts.data, '$.paused') THEN 'Its account is paused.'
                    END
                ) AS error,
                strftime('%Y-%m-%dT%H:%M:%SZ', e.expires_at, 'unixepoch') AS expires_at,
                jobs.folder AS archive
            FROM batches
            CROSS JOIN entries AS e INDEXED BY entries_by_batch
                ON e.batch_id = batches.id AND NOT e.hidden
            JOIN accounts ON accounts.id = e.account_id
            LEFT JOIN jobs ON jobs.id = e.job_id
            WHERE EXISTS (
                    SELECT 1 FROM tallies AS t
                    WHERE t.batch_id = batches.id AND t.n
                    AND (?1 ISNULL OR ?1 IN (t.status, t.result))
                    AND (?2 ISNULL OR t.account_id IN (SELECT value FROM json_each(?2)))
                    AND (?3 ISNULL OR t.result = 'remote'))
                AND (?1 ISNULL OR ?1 IN (e.status, e.result))
                AND (?2 ISNULL OR e.account_id IN (SELECT value FROM json_each(?2)))
                AND (?3 ISNULL OR e.expires_at <= ?3)
            ORDER BY batches.id DESC, e.id LIMIT coalesce(?4, -1)""",
            [status, account_ids and json.dumps(account_ids), expiring_before, limit],
        )
        yield from map(dict, rows)


def stored_settings(home: Home) -> tuple[Path, float]:
    """The archive's place and the earliest warning in hours, without loading pydantic."""
    try:
        settings = json.loads(home.settings.read_bytes()) if home.settings.exists() else {}
        hours = float(max(settings.get("warning_hours", WARNING_HOURS), default=0))
        return Path(settings.get("archive") or home.default_archive), hours
    except (OSError, ValueError, TypeError, AttributeError):
        raise unreadable_settings(home.settings) from None


def accounts_named(home: Home, wanted: str) -> list[str]:
    """Their ids. There are several where a removed account's name was used again."""
    with ledger_trouble(home), closing(connect(home.ledger)) as db:
        rows = db.execute("SELECT id, name, json_extract(data, '$.service') FROM accounts")
        return [row[0] for row in rows if Account(*row).is_named(wanted)]

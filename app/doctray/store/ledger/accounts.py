"""Accounts in the ledger. Their keys are elsewhere."""

from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter

from doctray.model.accounts import Account
from doctray.store.ledger.database import Db

_ACCOUNT = TypeAdapter(Account)


def every(db: Db, *, removed: bool = False) -> list[Account]:
    rows = db.execute("SELECT data FROM accounts WHERE removed = ? ORDER BY rowid", [removed])
    return [_ACCOUNT.validate_json(data) for (data,) in rows]


def put(db: Db, account: Account) -> None:
    db.execute(
        """INSERT INTO accounts (id, name, error, data) VALUES (?1, ?2, ?3, ?4)
        ON CONFLICT DO UPDATE SET (name, error, data) = (?2, ?3, ?4)""",
        [
            *(account.id, account.name, account.problem and str(account.problem)),
            _ACCOUNT.dump_json(account).decode(),
        ],
    )


def update(db: Db, /, account_id: str, **changes: Any) -> None:
    (data,) = db.execute("SELECT data FROM accounts WHERE id = ?", [account_id]).fetchone()
    old = _ACCOUNT.validate_json(data)
    if (new := replace(old, **changes)) != old:
        put(db, new)


def set_removed(db: Db, account_id: str, removed: bool) -> None:
    """Its saved rows stay. Its jobs and claims count again if the account is added back."""
    db.execute("UPDATE accounts SET removed = ? WHERE id = ?", [removed, account_id])
    # Rows that can get no further without it are put away, under a mark of their own.
    db.execute(
        """UPDATE entries SET hidden = iif(?1, 2, 0) WHERE account_id = ?2
        AND iif(?1, NOT hidden AND result != 'saved', hidden = 2)""",
        [removed, account_id],
    )

"""Single facts about the ledger itself."""

from doctray.store.ledger.database import Db


def get(db: Db, name: str) -> str | None:
    row = db.execute("SELECT value FROM meta WHERE name = ?", [name]).fetchone()
    return row[0] if row else None


def put(db: Db, name: str, value: str) -> None:
    db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", [name, value])


def drop(db: Db, name: str) -> None:
    db.execute("DELETE FROM meta WHERE name = ?", [name])

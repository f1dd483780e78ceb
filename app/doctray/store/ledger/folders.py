"""The archive folders that the ledger knows of."""

from collections.abc import Sequence

from doctray.store.ledger.database import Db
from doctray.store.ledger.records import IN_LIST, id_list


def saved(db: Db) -> dict[str, list[int]]:
    """Each folder, with the jobs that count it as saved."""
    owners: dict[str, list[int]] = {}
    for folder, job_id in db.execute("SELECT folder, job_id FROM outputs WHERE folder NOTNULL"):
        owners.setdefault(folder, []).append(job_id)
    return owners


def any_saved(db: Db) -> bool:
    return bool(db.execute("SELECT 1 FROM outputs WHERE folder NOTNULL").fetchone())


def unindexed(db: Db, limit: int) -> list[str]:
    rows = db.execute(
        """SELECT DISTINCT folder FROM outputs INDEXED BY outputs_to_index
        WHERE folder NOTNULL AND NOT indexed LIMIT ?""",
        [limit],
    )
    return [folder for (folder,) in rows]


def set_indexed(db: Db, folders: Sequence[str], indexed: bool) -> None:
    db.execute(
        f"UPDATE outputs SET indexed = ? WHERE folder {IN_LIST}", [indexed, id_list(folders)]
    )


def forget_index(db: Db) -> None:
    db.execute("UPDATE outputs SET indexed = 0 WHERE indexed")

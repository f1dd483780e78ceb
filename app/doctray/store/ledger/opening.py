"""Getting the ledger's file ready: create, migrate, back up, or bring back. These calls block."""

import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from doctray.model.problems import Cause, Trouble, disk_trouble
from doctray.store.durable import move_into_place, sync_file
from doctray.store.home import Home
from doctray.store.ledger.schema import MIGRATIONS

# Set in `meta` until the engine has gone through the archive. Its value says how it came to be.
RECONCILE = "reconcile"
NEW, FROM_BACKUP, WITHOUT_BACKUP = "new", "from_backup", "without_backup"

_BACKUP_EVERY = 24 * 3600
_BACKUPS_KEPT = 3
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_NO_DISK = (
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_BUSY,
)


def connect(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
    try:
        db.executescript(
            "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY;"
        )
    except sqlite3.Error:
        db.close()
        raise
    return db


@contextmanager
def ledger_trouble(home: Home) -> Iterator[None]:
    """Tell a full disk and a damaged file from a bug."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        if _code(error) in _DAMAGE:
            _damage_mark(home).touch()
            raise Trouble.of(
                Cause.LEDGER,
                "The job list is damaged.",
                "Start DocTray again; it restores the list from its backup and the archive.",
            ) from error
        if _code(error) in _NO_DISK:
            raise Trouble.of(
                Cause.DISK,
                f"Can't write the job list in {home.data}: {error}.",
                "Free some space; DocTray carries on by itself.",
            ) from error
        raise


def is_ready(home: Home) -> bool:
    """Whether the ledger can be read as it stands."""
    if not home.ledger.exists() or _version(home) != len(MIGRATIONS):
        return False
    with ledger_trouble(home), closing(connect(home.ledger)) as db:
        return not db.execute("SELECT 1 FROM meta WHERE name = ?", [RECONCILE]).fetchone()


def prepare(home: Home) -> None:
    from filelock import FileLock

    home.create()
    with disk_trouble("the job list"), ledger_trouble(home), FileLock(home.locks / "ledger"):
        version = _version(home) if home.ledger.exists() else 0
        origin = None if version else _bring_back(home)
        with closing(connect(home.ledger)) as db:
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if version > len(MIGRATIONS):
                raise Trouble.of(
                    Cause.LEDGER,
                    "The job list was written by a newer DocTray, and has been left untouched.",
                    "Update DocTray to open it.",
                )
            db.execute("PRAGMA journal_mode = WAL")
            if 0 < version < len(MIGRATIONS):
                back_up(home)
            mark = f"INSERT OR REPLACE INTO meta VALUES ('{RECONCILE}', '{origin}');"
            for number, script in enumerate(MIGRATIONS[version:], version + 1):
                first = mark if number == 1 else ""
                db.executescript(f"BEGIN; {script} {first} PRAGMA user_version = {number}; COMMIT")
        _existence_mark(home).touch()


def back_up_if_due(home: Home) -> None:
    newest = _backups(home)[:1]
    if not newest or abs(time.time() - newest[0].stat().st_mtime) > _BACKUP_EVERY:
        back_up(home)


def back_up(home: Home) -> None:
    from filelock import FileLock

    aside = home.backups / "next.tmp"
    with disk_trouble("a backup"), ledger_trouble(home), FileLock(home.locks / "backup"):
        aside.unlink(missing_ok=True)
        try:
            with closing(connect(home.ledger)) as db:
                # Unlike a page copy, this reads every row, so damage never replaces a good backup.
                db.execute("VACUUM INTO ?", [str(aside)])
            sync_file(aside)
            number = 1 + max((int(path.stem) for path in _backups(home)), default=0)
            move_into_place(aside, home.backups / f"{number:06}.sqlite")
        finally:
            aside.unlink(missing_ok=True)
        for old in _backups(home)[_BACKUPS_KEPT:]:
            old.unlink()


def _bring_back(home: Home) -> str:
    """Put what is left of the ledger aside, and the newest sound backup in its place."""
    was_damaged = home.ledger.exists() and (_damage_mark(home).exists() or _version(home) is None)
    stamp = time.strftime("%Y%m%d-%H%M%S")
    for part in home.data.glob(f"{home.ledger.name}*"):
        if was_damaged:
            part.replace(home.data / f"damaged-{stamp}-{part.name}")
        else:
            part.unlink()
    _damage_mark(home).unlink(missing_ok=True)
    for backup in _backups(home):
        aside = Path(shutil.copyfile(backup, home.data / "restored.tmp"))
        try:
            with closing(connect(aside)) as db:
                if db.execute("PRAGMA quick_check").fetchone() != ("ok",):
                    continue
                db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", [RECONCILE, FROM_BACKUP])
        except sqlite3.DatabaseError:
            continue
        move_into_place(aside, home.ledger)
        return FROM_BACKUP
    return WITHOUT_BACKUP if was_damaged or _existence_mark(home).exists() else NEW


def _version(home: Home) -> int | None:
    """None if the file is damaged."""
    if _damage_mark(home).exists():
        return None
    try:
        with closing(connect(home.ledger)) as db:
            version = int(db.execute("PRAGMA user_version").fetchone()[0])
            if 0 < version <= len(MIGRATIONS):
                for table in ("accounts", "batches", "jobs", "entries"):
                    db.execute(f"SELECT * FROM {table} ORDER BY rowid DESC LIMIT 1").fetchone()
            return version
    except sqlite3.DatabaseError as error:
        if _code(error) in _DAMAGE:
            return None
        raise


def _backups(home: Home) -> list[Path]:
    return sorted(home.backups.glob("[0-9]*.sqlite"), reverse=True)


def _damage_mark(home: Home) -> Path:
    return home.data / "ledger-is-damaged"


def _existence_mark(home: Home) -> Path:
    """It tells a ledger that was deleted from one that never was."""
    return home.data / "ledger-was-made"


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF

"""Full-text search over saved results. These calls block.

The index is a file of its own and holds nothing that the archive doesn't, so a damaged one is
simply replaced by an empty one.
"""

import sqlite3
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from filelock import FileLock

from doctray.model.hits import Hit
from doctray.model.problems import Cause, Trouble
from doctray.store.saved import read_result
from doctray.store.search_snippets import StoredSection
from doctray.store.search_text import Section, sections
from doctray.store.search_words import Term, fold, readings

# A long result is indexed in sections. A section's id is its document's, shifted, plus its number.
_SECTION_BITS = 20
_VERSION = 1
_SCHEMA = f"""
BEGIN;
CREATE TABLE documents (
    id INTEGER PRIMARY KEY, folder TEXT UNIQUE, name TEXT, name_words TEXT
);
CREATE TABLE sections (
    id INTEGER PRIMARY KEY, text BLOB, words BLOB, landmarks BLOB, pages BLOB, start INTEGER
);
-- Words arrive already split and folded; the ascii tokenizer leaves them as they are.
CREATE VIRTUAL TABLE terms USING fts5(name, words, content='', tokenize='ascii');
PRAGMA user_version = {_VERSION};
COMMIT;
"""
_SECTION = "text, words, landmarks, pages, start"
_NAME_WEIGHT = 8
_RANKED_AT_ONCE = 1_500
_PATIENCE_SECONDS = 300  # Another process may be indexing a very large result.
_DAMAGE = {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB}


class SearchIndex:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._turn = threading.Lock()
        self._connection: sqlite3.Connection | None = None
        self._inode: int | None = None

    @property
    def is_new(self) -> bool:
        """Nothing is indexed. Any call that meets damage leaves the index so, `add` included."""
        with self._transaction() as db:
            return db.execute("SELECT 1 FROM documents LIMIT 1").fetchone() is None
        return True

    def add(self, archive_root: Path, folders: list[str]) -> None:
        """Index these result folders afresh. One that can't be read is left out."""
        with self._transaction("IMMEDIATE") as db:
            for folder in folders:
                _forget(db, folder)
            for folder in dict.fromkeys(folders):
                try:
                    _index(db, archive_root, folder)
                except (Trouble, OSError):
                    _forget(db, folder)

    def remove(self, folders: list[str]) -> None:
        with self._transaction("IMMEDIATE") as db:
            for folder in folders:
                _forget(db, folder)

    def find(
        self, words: str, limit: int = 50, admits: Callable[[str], object] = bool
    ) -> list[Hit]:
        """Results that hold all the words and "quoted phrases", the best first.

        `admits` is asked about a result's folder before a snippet is made for it.
        """
        hits: dict[int, Hit] = {}
        is_admitted: dict[int, object] = {}
        with self._transaction() as db:
            for terms in readings(words) if limit > 0 else ():
                for section_id in chain(_ranked(db, terms), _spread_out(db, terms)):
                    document = section_id >> _SECTION_BITS
                    if document not in is_admitted:
                        is_admitted[document] = admits(_folder_of(db, document))
                    is_wanted = is_admitted[document] and document not in hits
                    if is_wanted and (hit := _hit(db, section_id, terms)):
                        hits[document] = hit
                        if len(hits) == limit:
                            return list(hits.values())
        return list(hits.values())

    def close(self) -> None:
        with self._turn:
            self._disconnect()

    @contextmanager
    def _transaction(self, mode: str = "") -> Iterator[sqlite3.Connection]:
        with self._turn:
            try:
                db = self._connected()
                try:
                    with db:
                        db.execute(f"BEGIN {mode}")
                        yield db
                except (sqlite3.DatabaseError, zlib.error) as error:
                    if not _is_damage(error):
                        raise
                    with self._file_lock():
                        self._discard()
            except (sqlite3.OperationalError, OSError) as error:
                raise Trouble.of(
                    Cause.DISK,
                    f"The search index can't be used: {error}.",
                    "Check that the disk has room, then try again.",
                ) from None

    def _connected(self) -> sqlite3.Connection:
        # Another process may have replaced a damaged file since we opened it.
        if self._connection and self._inode == self._inode_on_disk():
            return self._connection
        self._disconnect()
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._file_lock():
            try:
                db = self._open()
                if db.execute("PRAGMA user_version").fetchone()[0] == _VERSION:
                    return db
            except sqlite3.DatabaseError as error:
                if not _is_damage(error):
                    raise
            self._discard()
            db = self._open()
            db.executescript(_SCHEMA)
            return db

    def _open(self) -> sqlite3.Connection:
        self._connection = db = sqlite3.connect(
            self._path, timeout=_PATIENCE_SECONDS, isolation_level=None, check_same_thread=False
        )
        self._inode = self._inode_on_disk()
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute(f"PRAGMA journal_size_limit = {16 * 2**20}")
        return db

    def _discard(self) -> None:
        is_same_file = self._inode == self._inode_on_disk()
        self._disconnect()
        if is_same_file:
            for suffix in ("-wal", "-shm", ""):
                Path(f"{self._path}{suffix}").unlink(missing_ok=True)

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _file_lock(self) -> FileLock:
        return FileLock(f"{self._path}.lock")

    def _inode_on_disk(self) -> int | None:
        try:
            return self._path.stat().st_ino
        except FileNotFoundError:
            return None


def _is_damage(error: Exception) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in _DAMAGE or isinstance(error, zlib.error)


def _index(db: sqlite3.Connection, archive_root: Path, folder: str) -> None:
    result = read_result(archive_root / folder)
    name = result.manifest.source.name
    name_words = fold(name)
    [document] = db.execute(
        "INSERT INTO documents (folder, name, name_words) VALUES (?, ?, ?) RETURNING id",
        (folder, name, name_words),
    ).fetchone()
    parts = sections(result)
    first = next(parts, Section("", None, []))
    for section_id, section in enumerate(chain([first], parts), document << _SECTION_BITS):
        stored = StoredSection.of(section)
        db.execute("INSERT INTO sections VALUES (?, ?, ?, ?, ?, ?)", (section_id, *stored))
        db.execute(
            "INSERT INTO terms (rowid, name, words) VALUES (?, ?, ?)",
            (section_id, name_words if section is first else "", stored.folded),
        )


def _forget(db: sqlite3.Connection, folder: str) -> None:
    known = db.execute("SELECT id, name_words FROM documents WHERE folder = ?", (folder,))
    for document, name_words in known.fetchall():
        first, last = document << _SECTION_BITS, ((document + 1) << _SECTION_BITS) - 1
        rows = db.execute(
            f"SELECT id, {_SECTION} FROM sections WHERE id BETWEEN ? AND ?", (first, last)
        )
        for section_id, *stored in rows:
            # A table without content must be told exactly what it was given.
            db.execute(
                "INSERT INTO terms (terms, rowid, name, words) VALUES ('delete', ?, ?, ?)",
                (
                    section_id,
                    name_words if section_id == first else "",
                    StoredSection(*stored).folded,
                ),
            )
        db.execute("DELETE FROM sections WHERE id BETWEEN ? AND ?", (first, last))
        db.execute("DELETE FROM documents WHERE id = ?", (document,))


def _ranked(db: sqlite3.Connection, terms: list[Term]) -> Iterator[int]:
    """Sections with all the terms. Scoring is the slow part, so the newest are ranked first."""
    expression = " ".join(term.expression for term in terms)
    below = 2**63 - 1
    while True:
        scored = db.execute(
            f"SELECT bm25(terms, {_NAME_WEIGHT}, 1), rowid FROM terms "
            "WHERE terms MATCH ? AND rowid < ? ORDER BY rowid DESC LIMIT ?",
            (expression, below, _RANKED_AT_ONCE),
        ).fetchall()
        yield from (section_id for _, section_id in sorted(scored, key=lambda row: row[0]))
        if len(scored) < _RANKED_AT_ONCE:
            return
        below = scored[-1][1]


def _spread_out(db: sqlite3.Connection, terms: list[Term]) -> Iterator[int]:
    """A section of each result that has all the terms, though maybe far apart."""
    if len(terms) < 2:
        return
    found: dict[int, int] | None = None
    for term in _most_telling_first(terms):
        rows = db.execute("SELECT rowid FROM terms WHERE terms MATCH ?", (term.expression,))
        here = {section_id >> _SECTION_BITS: section_id for (section_id,) in rows}
        found = here if found is None else {d: s for d, s in found.items() if d in here}
        if not found:
            return
    yield from reversed((found or {}).values())


def _folder_of(db: sqlite3.Connection, document: int) -> str:
    return str(db.execute("SELECT folder FROM documents WHERE id = ?", (document,)).fetchone()[0])


def _hit(db: sqlite3.Connection, section_id: int, terms: list[Term]) -> Hit | None:
    folder, name, *stored = db.execute(
        f"SELECT folder, name, {_SECTION} FROM documents, sections "
        "WHERE documents.id = ? AND sections.id = ?",
        (section_id >> _SECTION_BITS, section_id),
    ).fetchone()
    together = Term(" ".join(term.words for term in terms), terms[-1].is_prefix)
    wanted = [together, *_most_telling_first(terms)]
    in_text = StoredSection(*stored).hit(folder, wanted)
    return in_text or StoredSection.of(Section(name, None, [(0, 0)])).hit(folder, wanted)


def _most_telling_first(terms: list[Term]) -> list[Term]:
    return sorted(terms, key=lambda term: -len(term.words))

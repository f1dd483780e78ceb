"""Pages of the job table, as quick at a million rows as at a thousand.

Rows fall into a few groups by account, operation and state, and `tallies` knows which groups have
any. Each group is in order in an index, so a page is a merge of the groups that match.
"""

import heapq
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from itertools import islice
from typing import Any

from doctray.model.rows import Cursor, Filter, Page, Sort, SortBy
from doctray.store.ledger.database import Db
from doctray.store.ledger.records import IN_LIST, entries_by_id, folded, id_list

_GROUP = ("account_id", "operation", "status", "result", "standing")
_ORDER = {
    SortBy.ADDED: ("created_at", "id"),
    SortBy.NAME: ("sort_name", "id"),
    SortBy.STATUS: ("status", "created_at", "id"),
    SortBy.RESULT: ("result", "created_at", "id"),
    SortBy.OPERATION: ("operation", "created_at", "id"),
    SortBy.ACCOUNT: ("account_id", "created_at", "id"),
}
_SORTED_OUTRIGHT = 5_000  # A batch up to this size is quicker to sort than to pick out.

_Condition = tuple[str, list[Any]]
_Stream = Generator[Cursor, None, None]


def page(db: Db, wanted: Filter, sort: Sort, after: Cursor | None, size: int) -> Page:
    access = _direct_access(db, wanted)
    if access is None:
        streams = [_in_group(db, group, wanted, sort, after) for group in _groups(db, wanted)]
    else:
        conditions = _on_group(wanted) + _on_row(wanted)
        columns = _ORDER[sort.by]
        streams = [_keys(db, access, conditions, columns, columns, sort, after, size + 1)]
    try:
        keys = list(islice(heapq.merge(*streams, reverse=sort.descending), size + 1))
    finally:
        # While any statement is open, SQLite applies an interrupt to the queries after it too.
        for stream in streams:
            stream.close()
    entries = entries_by_id(db, [key[-1] for key in keys[:size]])
    return Page(entries, keys[size - 1] if len(keys) > size else None)


def count(db: Db, wanted: Filter) -> int:
    if _on_row(replace(wanted, batch_id=None)):
        return int(_select(db, "count(*)", wanted).fetchone()[0])
    return sum(group[-1] for group in _groups(db, wanted))


def matching(db: Db, wanted: Filter, column: str = "id") -> list[int]:
    """The ids of all the entries that match, or of their jobs."""
    return sorted({value for (value,) in _select(db, column, wanted) if value})


def row_with(db: Db, folder: str, wanted: Filter) -> int | None:
    """The first matching row whose result is in this folder. A removed one counts, but last."""
    where, parameters = _all_of(_on_group(wanted) + _on_row(wanted))
    row = db.execute(
        f"""SELECT id FROM entries INDEXED BY entries_by_job
        WHERE job_id IN (SELECT job_id FROM outputs WHERE folder = ?) AND {where}
        ORDER BY hidden, id LIMIT 1""",
        [folder, *parameters],
    ).fetchone()
    return row[0] if row else None


def _select(db: Db, what: str, wanted: Filter) -> Any:
    conditions = _on_group(wanted) + _on_row(wanted)
    access = _direct_access(db, wanted)
    if access is None:
        access = "INDEXED BY entries_by_time"
        columns = ", ".join(_GROUP)
        conditions.append(
            (f"({columns}) IN (SELECT {columns} FROM tallies WHERE batch_id = 0)", [])
        )
    where, parameters = _all_of(conditions)
    return db.execute(
        f"SELECT {what} FROM entries {access} WHERE NOT hidden AND {where}", parameters
    )


def _direct_access(db: Db, wanted: Filter) -> str | None:
    """The way to the matching rows, where one is shorter than going through the groups."""
    if wanted.expires_before is not None:
        return "INDEXED BY entries_at_risk"
    if wanted.batch_id is not None:
        size = count(db, Filter(batch_id=wanted.batch_id))
        if size <= _SORTED_OUTRIGHT or wanted.name:
            return "INDEXED BY entries_by_batch"
    return "NOT INDEXED" if wanted.name else None


def _groups(db: Db, wanted: Filter) -> list[tuple[Any, ...]]:
    where, parameters = _all_of([("batch_id = ?", [wanted.batch_id or 0]), *_on_group(wanted)])
    query = f"SELECT {', '.join(_GROUP)}, n FROM tallies WHERE n AND {where}"
    return db.execute(query, parameters).fetchall()


def _in_group(
    db: Db, group: tuple[Any, ...], wanted: Filter, sort: Sort, after: Cursor | None
) -> _Stream:
    columns = _ORDER[sort.by]
    if after and columns[0] in _GROUP:
        # The first sort column is the same throughout a group: it is all before, or all after.
        value = group[_GROUP.index(columns[0])]
        if value != after[0] and (value > after[0]) == sort.descending:
            return
        after = after[1:] if value == after[0] else None
    conditions = [(f"{name} = ?", [value]) for name, value in zip(_GROUP, group, strict=False)]
    by_time = sort.by is not SortBy.NAME or (wanted.since and _is_sparse(db, wanted, conditions))
    index = f"INDEXED BY entries_by_{'time' if by_time else 'name'}"
    conditions += _on_row(wanted)
    yield from _keys(db, index, conditions, columns, columns[-2:], sort, after, -1)


def _is_sparse(db: Db, wanted: Filter, group: list[_Condition]) -> bool:
    where, parameters = _all_of(group + _on_row(wanted))
    return not db.execute(
        f"""SELECT 1 FROM entries INDEXED BY entries_by_time WHERE NOT hidden AND {where}
        LIMIT 1 OFFSET {_SORTED_OUTRIGHT}""",
        parameters,
    ).fetchone()


def _keys(
    db: Db,
    access: str,
    conditions: list[_Condition],
    columns: tuple[str, ...],
    order: tuple[str, ...],
    sort: Sort,
    after: Cursor | None,
    limit: int,
) -> _Stream:
    beyond, direction = ("<", " DESC") if sort.descending else (">", "")
    if after:
        marks = ", ".join("?" for _ in order)
        conditions = [*conditions, (f"({', '.join(order)}) {beyond} ({marks})", list(after))]
    where, parameters = _all_of(conditions)
    query = f"""SELECT {", ".join(columns)} FROM entries {access} WHERE NOT hidden AND {where}
        ORDER BY {", ".join(column + direction for column in order)} LIMIT {limit}"""
    with closing(db.execute(query, parameters)) as rows:
        yield from rows


def _on_group(wanted: Filter) -> list[_Condition]:
    return _given(
        (f"status {IN_LIST}", id_list(wanted.statuses) if wanted.statuses else None),
        (f"result {IN_LIST}", id_list(wanted.results) if wanted.results else None),
        ("standing = ?", wanted.standing),
        ("operation = ?", wanted.operation),
        ("account_id = ?", wanted.account_id),
    )


def _on_row(wanted: Filter) -> list[_Condition]:
    return _given(
        ("batch_id = ?", wanted.batch_id),
        ("created_at >= ?", wanted.since),
        ("created_at < ?", wanted.until),
        ("expires_at <= ?", wanted.expires_before),
        *(("instr(sort_name, ?)", word) for word in folded(wanted.name).split()[:20]),
    )


def _given(*conditions: tuple[str, Any]) -> list[_Condition]:
    return [(test, [value]) for test, value in conditions if value is not None]


def _all_of(conditions: list[_Condition]) -> _Condition:
    tests = " AND ".join(test for test, _ in conditions) or "1"
    return tests, [value for _, values in conditions for value in values]

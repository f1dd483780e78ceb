"""Jobs, entries and batches as table rows, and back."""

import json
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from pydantic import TypeAdapter

from doctray.model.accounts import LOCAL, LOCAL_TITLE
from doctray.model.jobs import Job, Output
from doctray.model.problems import Cause, Problem
from doctray.model.recipes import Recipe
from doctray.model.rows import Batch, Entry
from doctray.model.states import FINAL, ResultState, Standing, Status
from doctray.store.ledger.database import Db

_JOB = TypeAdapter(Job)
_OUTPUT = TypeAdapter(Output)
_OUTPUTS = TypeAdapter(tuple[Output, ...])
_PROBLEM = TypeAdapter(Problem)

_JOB_COLUMNS = """jobs.id, jobs.data,
    (SELECT body FROM recipes WHERE id = jobs.recipe_id),
    (SELECT '[' || group_concat(data) || ']' FROM outputs WHERE job_id = jobs.id)"""
_DERIVED = """status, result, standing, step, expires_at, claim, sole_claim, origin, remote_id,
    builds_on, error, folder, units, credits, usd, data"""
_DERIVED_MARKS = ", ".join("?" for _ in _DERIVED.split(","))

# Pass `id_list(ids)` as the parameter.
IN_LIST = "IN (SELECT value FROM json_each(?))"


def id_list(ids: Iterable[int | str]) -> str:
    return json.dumps(list(ids))


def folded(text: str) -> str:
    """For sorting and matching names, whatever their case, accents or Unicode form."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(c for c in letters if not unicodedata.combining(c))


def select_jobs(db: Db, clauses: str, parameters: Sequence[Any] = ()) -> list[Job]:
    return [
        _job(*row) for row in db.execute(f"SELECT {_JOB_COLUMNS} FROM jobs {clauses}", parameters)
    ]


def job_by_id(db: Db, job_id: int) -> Job | None:
    return next(iter(select_jobs(db, "WHERE id = ?", [job_id])), None)


def insert_job(db: Db, job: Job) -> Job:
    recipe = job.recipe and job.recipe.stored
    if recipe:
        db.execute("INSERT OR IGNORE INTO recipes (body) VALUES (?)", [recipe])
    row = db.execute(
        f"""INSERT INTO jobs (key, account_id, batch_id, recipe_id, {_DERIVED})
        VALUES (?, ?, ?, (SELECT id FROM recipes WHERE body = ?), {_DERIVED_MARKS})""",
        [job.key, job.account_id, job.batch_id, recipe, *_derived(job)],
    )
    job = replace(job, id=row.lastrowid or 0)
    _store_outputs(db, job, job.outputs)
    return job


def update_job(db: Db, old: Job, new: Job) -> None:
    db.execute(
        f"UPDATE jobs SET ({_DERIVED}) = ({_DERIVED_MARKS}) WHERE id = ?", [*_derived(new), new.id]
    )
    _store_outputs(db, new, [output for output in new.outputs if output not in old.outputs])


def insert_entry(
    db: Db, draft: Job, created_at: float, outcome: Job | Problem, repeat: bool = False
) -> None:
    """A row for `draft`, which became that job, or repeats it, or was skipped for that reason."""
    source = draft.source
    if isinstance(outcome, Job):
        job_id, skipped = outcome.id, None
        state = [outcome.status, outcome.result, outcome.standing, outcome.expires_at]
    else:
        job_id, skipped = None, _PROBLEM.dump_json(outcome).decode()
        standing = Standing.DONE if outcome.cause is Cause.IGNORED else Standing.ATTENTION
        state = [Status.SKIPPED, ResultState.NONE, standing, None]
    db.execute(
        """INSERT INTO entries (batch_id, account_id, job_id, repeat, name, sort_name, location,
            place, skipped, created_at, operation, status, result, standing, expires_at)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
        [
            *(draft.batch_id, draft.account_id, job_id, repeat, source.name, folded(source.name)),
            *(source.location, draft.place, skipped, created_at, draft.operation, *state),
        ],
    )


def point_entries(db: Db, at: Job, where: str, parameters: Sequence[Any]) -> None:
    db.execute(
        f"""UPDATE entries SET (job_id, status, result, standing, expires_at, warned_hours)
        = (?, ?, ?, ?, ?, NULL) WHERE {where}""",
        [at.id, at.status, at.result, at.standing, at.expires_at, *parameters],
    )


def entries_by_id(db: Db, ids: Sequence[int]) -> list[Entry]:
    """In the order asked for."""
    rows = db.execute(
        f"""SELECT e.id, e.name, e.location, e.batch_id, batches.name, e.account_id,
            iif(e.account_id = ?, ?, accounts.name), e.operation, e.created_at,
            e.status, e.result, e.standing, e.skipped, e.repeat, {_JOB_COLUMNS}
        FROM json_each(?) AS wanted
        JOIN entries AS e ON e.id = wanted.value
        JOIN batches ON batches.id = e.batch_id
        JOIN accounts ON accounts.id = e.account_id
        LEFT JOIN jobs ON jobs.id = e.job_id
        ORDER BY wanted.key""",
        [LOCAL, LOCAL_TITLE, id_list(ids)],
    )
    return [_entry(row) for row in rows]


def job_ids_of(db: Db, entry_ids: Sequence[int]) -> list[int]:
    query = f"SELECT DISTINCT job_id FROM entries WHERE id {IN_LIST} AND job_id NOTNULL ORDER BY 1"
    return [job_id for (job_id,) in db.execute(query, [id_list(entry_ids)])]


def folders_of(db: Db, job_ids: Sequence[int]) -> list[str]:
    query = f"SELECT folder FROM jobs WHERE id {IN_LIST} AND folder NOTNULL"
    return [folder for (folder,) in db.execute(query, [id_list(job_ids)])]


def select_batches(db: Db, clauses: str, parameters: Sequence[Any] = ()) -> list[Batch]:
    rows = db.execute(
        f"""SELECT id, name, folder, account_id, created_at, paused, is_history
        FROM batches {clauses}""",
        parameters,
    )
    return [Batch(*row[:5], paused=bool(row[5]), is_history=bool(row[6])) for row in rows]  # type: ignore[misc]


def _entry(row: Sequence[Any]) -> Entry:
    status, result, standing, skipped, repeat = row[9:14]
    return Entry(
        *row[:9],  # type: ignore[misc]
        status=Status(status),
        result=ResultState(result),
        standing=Standing(standing),
        job=_job(*row[14:]) if row[14] else None,
        skipped=_PROBLEM.validate_json(skipped) if skipped else None,
        repeat=bool(repeat),
    )


def _job(job_id: int, data: str, recipe: str | None, outputs: str | None) -> Job:
    job = _JOB.validate_json(data)
    # Nobody has it yet, and a copy would take as long as the parsing did.
    object.__setattr__(job, "id", job_id)
    object.__setattr__(job, "recipe", _recipe(recipe) if recipe else None)
    object.__setattr__(job, "outputs", _OUTPUTS.validate_json(outputs) if outputs else ())
    return job


@lru_cache(maxsize=64)
def _recipe(body: str) -> Recipe:
    return Recipe.model_validate_json(body)


def _derived(job: Job) -> list[Any]:
    claim = job.claim if job.holds_claim else None
    unfinished = job.status not in FINAL
    data = _JOB.dump_json(job, exclude={"id", "recipe", "outputs"}, exclude_none=True)
    return [
        *(job.status, job.result, job.standing, job.step, job.expires_at),
        *(claim, bool(claim) and unfinished and not job.again, job.origin, job.remote_id),
        job.source.parsed_as if unfinished else None,
        *(str(job.stuck or job.problem or "") or None, job.folder),
        *(job.cost.units, job.cost.credits, job.cost.usd, data.decode()),
    ]


def _store_outputs(db: Db, job: Job, outputs: Sequence[Output]) -> None:
    for output in outputs:
        folder = output.folder if output.state is ResultState.SAVED else None
        db.execute(
            "INSERT OR REPLACE INTO outputs (job_id, key, folder, data) VALUES (?, ?, ?, ?)",
            [job.id, output.key, folder, _OUTPUT.dump_json(output, exclude_none=True).decode()],
        )

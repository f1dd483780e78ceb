"""Changing jobs: legal moves, claims, repeats and retries."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from doctray.model.jobs import Job, Source
from doctray.model.states import FINAL, ResultState, Status, may_move
from doctray.store.ledger.database import Db
from doctray.store.ledger.records import (
    IN_LIST,
    folded,
    id_list,
    insert_job,
    job_by_id,
    point_entries,
    select_jobs,
    update_job,
)

Edit = Callable[[Job], Job]


class Overtaken(Exception):
    """The job moved on meanwhile, usually because the user cancelled it."""


def change(db: Db, job_id: int, edit: Edit) -> Job:
    """Apply `edit` to the job as it is now."""
    old = job_by_id(db, job_id)
    if old is None:
        raise Overtaken
    return store(db, old, edit(old))


def change_each(db: Db, job_ids: Sequence[int], edit: Edit) -> int:
    """Return how many jobs it made a difference to."""
    changed = 0
    for old in select_jobs(db, f"WHERE id {IN_LIST}", [id_list(job_ids)]):
        if (new := edit(old)) != old:
            store(db, old, new)
            changed += 1
    return changed


def store(db: Db, old: Job, new: Job) -> Job:
    if not may_move(old.status, new.status):
        raise Overtaken
    if new.remote_id and not old.remote_id:
        drop_listed_twin(db, new.origin, new.remote_id)
    retry_now = new.wants_retry and new.status in FINAL and new.result is not ResultState.REMOTE
    if not retry_now:
        update_job(db, old, new)
    elif new.is_complete or not new.is_ours:
        update_job(db, old, new := replace(new, wants_retry=False))
    else:
        # In one commit, so that a failure that is only a detour is never seen as a failure.
        successor = new.successor()
        update_job(db, old, new := replace(new, wants_retry=False, claim=None))
        if holder := claim_holder(db, successor):
            _become_repeats(db, new, holder)
        else:
            successor = insert_job(db, _with_its_latest_drop(db, successor, new))
            point_entries(db, successor, "job_id = ?", [new.id])
    return new


def claim_holder(db: Db, job: Job) -> Job | None:
    """The job that `job` would repeat. Even a deliberate rerun pays once within its batch."""
    if job.claim is None:
        return None
    holders = select_jobs(
        db,
        """INDEXED BY jobs_by_claim WHERE account_id = ? AND claim = ? AND id != ?
        AND (NOT ? OR batch_id = ?) ORDER BY result = 'saved' DESC, id DESC LIMIT 1""",
        [job.account_id, job.claim, job.id, job.again, job.batch_id],
    )
    return holders[0] if holders else None


def welcome_repeat(db: Db, holder: Job, repeat: Job) -> Job:
    """Make sure that the holder ends with the result that the repeat was dropped for."""
    new = replace(holder, wants_save=holder.wants_save or repeat.wants_save)
    if holder.paused and not repeat.paused:
        new = replace(new, paused=False)
    if holder.status is Status.WAITING and holder.batch_id != repeat.batch_id:
        new = replace(new, source=repeat.source)  # The first may have been moved since.
    if holder.result is ResultState.REMOTE and new.wants_save:
        # Should it turn out to be gone, run it again from the copy that is known to be here.
        new = replace(new, wants_retry=True, source=repeat.source)
    return holder if new == holder else store(db, holder, new)


def take_claim(db: Db, job_id: int, source: Source) -> Job | None:
    """Claim the content that is about to be sent. None if that makes the job a repeat."""
    old = job_by_id(db, job_id)
    if old is None or old.recipe is None or old.status in FINAL:
        raise Overtaken
    new = replace(old, source=source, claim=source.claim(old.recipe))
    if old.claim and old.claim != new.claim:
        note = "The file changed after it was added. The newer version was used."
        new = replace(new, notes=(note,), request=None, upload=None, outputs=())
        db.execute("DELETE FROM outputs WHERE job_id = ?", [job_id])
        _release_copies(db, old)
    if source.name != old.source.name:  # A link is named once it is known what it is.
        db.execute(
            "UPDATE entries SET name = ?, sort_name = ? WHERE job_id = ?",
            [source.name, folded(source.name), job_id],
        )
    if holder := claim_holder(db, new):
        _give_way(db, new, holder)
        return None
    return store(db, old, new)


def give_up_claim(db: Db, job_id: int) -> None:
    """Its file is gone. Copies of it go on, and must not be taken for repeats of this job."""
    _release_copies(db, change(db, job_id, lambda job: replace(job, claim=None)))


def _release_copies(db: Db, job: Job) -> None:
    """Give the copies of a file that has changed or gone jobs of their own."""
    copies = db.execute(
        """SELECT id, batch_id, name, location, place FROM entries
        WHERE job_id = ? AND location != ?""",
        [job.id, job.source.location],
    )
    for entry_id, batch_id, name, path, place in [] if job.source.url else copies.fetchall():
        own = replace(job.successor(), source=Source(name, path), claim=None, outputs=())
        own = insert_job(db, replace(own, batch_id=batch_id, place=place))
        point_entries(db, own, "id = ?", [entry_id])
        db.execute("UPDATE entries SET repeat = 0 WHERE id = ?", [entry_id])


def _give_way(db: Db, unsent: Job, holder: Job) -> None:
    _become_repeats(db, unsent, holder)
    db.execute("DELETE FROM jobs WHERE id = ?", [unsent.id])


def _become_repeats(db: Db, job: Job, holder: Job) -> None:
    db.execute("UPDATE entries SET repeat = 1 WHERE job_id = ?", [job.id])
    point_entries(db, welcome_repeat(db, holder, job), "job_id = ?", [job.id])


def drop_listed_twin(db: Db, origin: str | None, remote_id: str | None) -> str | None:
    """History may list a job before it is known to be ours. Return the account that it was on."""
    for twin in select_jobs(
        db, "WHERE origin = ? AND remote_id = ? AND recipe_id ISNULL", [origin, remote_id]
    ):
        db.execute("DELETE FROM entries WHERE job_id = ?", [twin.id])
        db.execute("DELETE FROM jobs WHERE id = ?", [twin.id])
        return twin.account_id
    return None


def spare_unsent_repeats(db: Db, saved: Job) -> None:
    """A result has turned up in the archive, and a waiting job may be about to pay for it again."""
    for waiting in select_jobs(
        db,
        "WHERE account_id = ? AND claim = ? AND sole_claim AND status = 'waiting'",
        [saved.account_id, saved.claim],
    ):
        if holder := claim_holder(db, waiting):
            _give_way(db, waiting, holder)


def _with_its_latest_drop(db: Db, successor: Job, old: Job) -> Job:
    """What was taken for a repeat has turned out to be new work, and its batch must say so."""
    latest = db.execute(
        """SELECT id, batch_id, place FROM entries WHERE job_id = ? AND batch_id != ?
        ORDER BY batch_id DESC, id LIMIT 1""",
        [old.id, old.batch_id],
    ).fetchone()
    if old.result is not ResultState.EXPIRED or not latest:
        return successor
    db.execute("UPDATE entries SET repeat = id != ? WHERE job_id = ?", [latest[0], old.id])
    note = "Its earlier result was gone, here and on the service, so it was run again."
    return replace(successor, batch_id=latest[1], place=latest[2], notes=(note,))

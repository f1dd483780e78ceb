"""The archive stands alone: its manifests become rows of the ledger again."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

from doctray.engine import locks
from doctray.engine.context import Context
from doctray.model.accounts import LOCAL, Account, checked_base_url, new_account_id
from doctray.model.jobs import Job, Output, Source
from doctray.model.names import Names
from doctray.model.problems import Cause, Problem, Trouble
from doctray.model.results import Manifest, ManifestAccount
from doctray.model.rows import Batch, Filter
from doctray.model.states import FINAL, UNSENT, ResultState, Status
from doctray.services.registry import SERVICES
from doctray.store.ledger import accounts, batches, jobs, meta, opening, table
from doctray.store.ledger.database import Db
from doctray.store.saved import read_manifest

_PER_COMMIT = 200
_ARCHIVE_UNREAD = "archive_unread"  # In `meta`.
_MAYBE_SENT = Problem(
    Cause.UNCONFIRMED,
    "The job list comes from a backup, and this job may have been sent since it was made.",
    "Look in the service's own records. Sending it again may be paid for a second time.",
)


async def reconcile(context: Context) -> None:
    """After the ledger has been created or brought back. It never starts empty in silence."""
    # A second process that came late would take the first one's new jobs for doubtful.
    async with locks.holding(context.home, "reconcile"):
        if origin := await context.ledger.read(meta.get, opening.RECONCILE):
            await _reconcile(context, origin)
    await catch_up(context)


async def catch_up(context: Context) -> int:
    """Read the archive, if a restore has yet to and its drive is here. Return how many are new."""
    archive, ledger = context.archive, context.ledger
    is_due = await ledger.read(meta.get, _ARCHIVE_UNREAD)
    if not is_due or not await asyncio.to_thread(archive.is_present):
        return 0
    found = await asyncio.to_thread(lambda: list(archive.folders()))
    added = await adopt(context, found, thorough=False)
    await ledger.write(meta.drop, _ARCHIVE_UNREAD)
    return added


async def _reconcile(context: Context, origin: str) -> None:
    ledger = context.ledger
    await asyncio.to_thread(context.home.search_index.unlink, missing_ok=True)
    doubtful = Filter(statuses=UNSENT | {Status.SUBMITTING, Status.UNCONFIRMED})
    job_ids = await ledger.scan(table.matching, doubtful, "job_id")
    await context.change_jobs(job_ids, _in_doubt)
    await ledger.write(meta.put, _ARCHIVE_UNREAD, origin)
    added = await catch_up(context)
    await context.change_jobs(job_ids, _run_again_if_free)
    if origin != opening.NEW:
        await context.load_accounts()
        for account in context.accounts.values():
            if account.id != LOCAL:
                listed = SERVICES[account.service].lists_history
                await context.change_account(account.id, paused=True, wants_history=listed)
    if origin != opening.NEW or added:
        source = "its backup and the archive" if origin == opening.FROM_BACKUP else "the archive"
        if await ledger.read(meta.get, _ARCHIVE_UNREAD):
            source += ", which is read when its drive is back"
        context.notify(
            Problem(
                Cause.LEDGER,
                f"The job list was missing or damaged, and is restored from {source}.",
                "Accounts are paused, so that nothing is paid for twice: check the jobs that need "
                "attention, then resume them."
                if origin != opening.NEW
                else "",
            )
        )
    await ledger.write(meta.drop, opening.RECONCILE)


async def adopt(
    context: Context, found: Sequence[str], thorough: bool, lost: Collection[str] = ()
) -> int:
    """Take in those of these folders that are sound. Return how many are new rows."""
    archive, added = context.archive, 0

    def read(some: Sequence[str]) -> list[tuple[str, Manifest]]:
        # A second copy exists because the first was damaged, so it comes first.
        sound = (name for name in some if not archive.damage(name, thorough=thorough))
        return [(name, read_manifest(archive.root / name)) for name in sound]

    ordered = sorted(found, key=lambda name: "(copy " not in name)
    for start in range(0, len(ordered), _PER_COMMIT):
        manifests = await asyncio.to_thread(read, ordered[start : start + _PER_COMMIT])
        added += await context.ledger.write(_store, manifests, lost)
    context.work_arrived.fire()
    return added


def _in_doubt(job: Job) -> Job:
    return replace(job, status=Status.UNCONFIRMED, problem=_MAYBE_SENT, stuck=None)


def _run_again_if_free(job: Job) -> Job:
    free = job.account_id == LOCAL and job.status is Status.UNCONFIRMED
    return replace(job, status=Status.CANCELLED, wants_retry=True) if free else job


def _store(db: Db, manifests: list[tuple[str, Manifest]], lost: Collection[str]) -> int:
    added = 0
    known = [*accounts.every(db), *accounts.every(db, removed=True)]
    for folder, manifest in manifests:
        told_of, remote_id = manifest.account, manifest.remote_id
        # History may have listed it first, without the recipe and claim that make it a repeat.
        listed_on = manifest.recipe and jobs.drop_listed_twin(db, told_of.url, remote_id)
        try:
            account = next((a for a in known if a.id == listed_on), None)
            account = account or _account_for(db, told_of, known)
        except Trouble:
            continue
        job = _job(folder, manifest, account)
        told = manifest.batch
        batch = Batch(0, told.name, told.folder, account.id, job.created_at, False, told.is_history)
        added += batches.add_known(db, batch, job, partial(_merged, saved=job, lost=lost), job.key)
        jobs.spare_unsent_repeats(db, job)
    return added


def _account_for(db: Db, told: ManifestAccount, known: list[Account]) -> Account:
    same_place = [a for a in known if (a.service, a.url) == (told.service, told.url)]
    if same := next((a for a in same_place if a.id == told.id or a.name == told.name), None):
        return same
    if told.service not in SERVICES or not SERVICES[told.service].is_remote:
        raise Trouble.of(Cause.BAD_INPUT, "The result is from a service that is not known here.")
    names = Names()
    for account in known:
        names.unique(account.name)
    # Its old id finds its key again, if this is the computer that it was on.
    usable = told.id.replace("-", "").isalnum() and all(a.id != told.id for a in known)
    account_id = told.id if usable else new_account_id(told.name)
    account = Account(account_id, names.unique(told.name), told.service, checked_base_url(told.url))
    accounts.put(db, account)
    known.append(account)
    return account


def _job(folder: str, manifest: Manifest, account: Account) -> Job:
    told = manifest.source
    is_link = told.location.startswith(("http://", "https://"))
    output = Output(
        key=manifest.provider,
        state=ResultState.SAVED,
        folder=folder,
        notes=tuple(manifest.notes),
        seconds=manifest.seconds,
        cost=manifest.cost,
    )
    return Job(
        account_id=account.id,
        batch_id=0,
        operation=manifest.operation,
        source=Source(
            told.name,
            path=None if is_link else told.location or None,
            url=told.location if is_link else None,
            size=told.size,
            sha256=told.sha256,
        ),
        place=folder.rpartition("/")[0] if manifest.provider else folder,
        created_at=manifest.created_at.timestamp(),
        recipe=manifest.recipe,
        key=manifest.idempotency_key,
        claim=manifest.claim,
        status=Status.SUCCEEDED,
        origin=account.url,
        remote_id=manifest.remote_id,
        finished_at=manifest.finished_at.timestamp() if manifest.finished_at else None,
        cost=manifest.cost,
        outputs=(output,),
    )


def _merged(job: Job, saved: Job, lost: Collection[str]) -> Job:
    (output,) = saved.outputs
    old = next((known for known in job.outputs if known.key == output.key), None)
    if old and old.state is ResultState.SAVED and old.folder not in lost:
        return job
    job = job.with_output(
        replace(old, state=output.state, folder=output.folder, notes=output.notes)
        if old
        else output
    )
    if job.status in FINAL:
        return job if old or not output.key else replace(job, cost=job.cost + output.cost)
    if job.status is not Status.UNCONFIRMED:
        return job
    # The other providers of a compare may still be on the service.
    status = Status.RUNNING if output.key else Status.SUCCEEDED
    return replace(
        job,
        status=status,
        problem=None,
        origin=saved.origin,
        remote_id=saved.remote_id,
        claim=saved.claim,
        again=True,  # Its claim may only now be known, and must not clash with another's.
        cost=saved.cost,
    )

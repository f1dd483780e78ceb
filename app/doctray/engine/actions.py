"""What the user can ask for. Each is written to the ledger, where the account's holder finds it.

Each returns how many jobs it applied to. `can_…` say the same beforehand, for one job.
"""

import asyncio
import shutil
from dataclasses import replace
from pathlib import Path

from doctray.engine import repeats
from doctray.engine.context import Context
from doctray.model.accounts import LOCAL
from doctray.model.jobs import Job
from doctray.model.names import Names
from doctray.model.problems import Cause, Problem, disk_trouble
from doctray.model.rows import Batch, Filter, Selection
from doctray.model.states import FINAL, UNSENT, ResultState, Status
from doctray.store.ledger import batches, records, table
from doctray.store.ledger.jobs import Edit

_ROWS_PER_COMMIT = 2000


def cancelled(job: Job) -> Job:
    if not can_cancel(job):
        return job
    if job.status in UNSENT:
        return replace(job, status=Status.CANCELLED, wants_cancel=True, problem=None, stuck=None)
    return replace(job, wants_cancel=True, stuck=None)


def can_cancel(job: Job) -> bool:
    """An unconfirmed job has no id to cancel by, and must keep its claim."""
    return job.status not in FINAL | {Status.UNCONFIRMED} and not job.wants_cancel


def can_retry(job: Job) -> bool:
    """Without a risk of paying twice. For an expired result, see `can_run_again`."""
    return job.stuck is not None or can_save(job) or _has_failed(job)


def _has_failed(job: Job) -> bool:
    failed = job.status is not Status.SUCCEEDED or any(output.problem for output in job.outputs)
    return job.is_ours and job.status in FINAL and failed and not can_run_again(job)


def can_run_again(job: Job) -> bool:
    """Only when the user asks for it, knowing that it may be paid for a second time."""
    expired = any(output.state is ResultState.EXPIRED for output in job.outputs)
    return job.is_ours and (expired or job.status is Status.UNCONFIRMED)


def needs_ocr(job: Job) -> bool:
    return job.problem is not None and job.problem.cause is Cause.NEEDS_OCR


def can_save(job: Job) -> bool:
    return job.result is ResultState.REMOTE


def can_erase(job: Job) -> bool:
    has_record = job.account_id != LOCAL and job.remote_id is not None
    return has_record and job.status in FINAL and not (job.erased or job.wants_erase)


class Actions:
    def __init__(self, context: Context) -> None:
        self._context = context

    async def cancel(self, selection: Selection) -> int:
        return await self._edit(selection, cancelled)

    async def retry(self, selection: Selection) -> int:
        """Run what failed or was cancelled. For a result that is waiting, only download it."""

        def edit(job: Job) -> Job:
            if not can_retry(job) or job.account_id not in self._context.accounts:
                return job
            return replace(
                job,
                stuck=None,
                wants_save=job.wants_save or can_save(job),
                wants_retry=_has_failed(job),
            )

        return await self._edit(selection, edit)

    async def run_again(self, selection: Selection) -> int:
        """For expired results and unconfirmed jobs, once the user has agreed to pay."""
        now = self._context.clock.now()

        def edit(job: Job) -> Job:
            if not can_run_again(job) or job.account_id not in self._context.accounts:
                return job
            if job.sent and job.problem and job.problem.cause is Cause.KEY_TOO_OLD:
                # The same key once more is free if the service does remember it.
                return replace(
                    job, status=Status.SUBMITTING, sent=replace(job.sent, at=now), problem=None
                )
            status = Status.CANCELLED if job.status is Status.UNCONFIRMED else job.status
            return replace(job, status=status, wants_retry=True, wants_save=True)

        return await self._edit(selection, edit)

    async def give_up(self, selection: Selection) -> int:
        """Stop waiting to hear of unconfirmed jobs. The same documents can then be sent anew."""

        def edit(job: Job) -> Job:
            if job.status is not Status.UNCONFIRMED:
                return job
            return replace(job, status=Status.CANCELLED, problem=None)

        return await self._edit(selection, edit)

    async def save(self, selection: Selection) -> int:
        return await self._edit(
            selection,
            lambda job: replace(job, wants_save=True, stuck=None) if can_save(job) else job,
        )

    async def note_sent_on(self, entry_ids: list[int], batch: Batch) -> None:
        """The scans among these rows need nothing more, now that a service has them."""
        said = f"It needs OCR, and was sent to a service in the batch “{batch.name}”."

        def edit(job: Job) -> Job:
            return replace(job, problem=Problem(Cause.SENT_ON, said)) if needs_ocr(job) else job

        if batch.account_id != LOCAL:
            await self._edit(entry_ids, edit)

    async def recheck(self, entry_ids: list[int]) -> None:
        """Fetch again those of their results that were deleted from the archive."""
        entries = await self._context.ledger.read(records.entries_by_id, entry_ids)
        await repeats.recheck(self._context, [entry.job for entry in entries if entry.job])

    async def erase(self, selection: Selection) -> int:
        """Delete from the service. A result that is not saved yet is saved first."""
        return await self._edit(
            selection,
            lambda job: replace(job, wants_erase=True, wants_save=True) if can_erase(job) else job,
        )

    async def unlock(self, selection: Selection, password: str) -> int:
        """The password stays in this process's memory, so this process must hold the account."""

        def edit(job: Job) -> Job:
            if not job.needs_password or job.status in FINAL:
                return job
            self._context.passwords[job.id] = password
            return replace(job, problem=None)

        return await self._edit(selection, edit)

    async def set_paused(self, batch_id: int, paused: bool) -> None:
        """Only what has not been sent waits."""
        await self._context.ledger.write(batches.set_paused, batch_id, paused)
        # A create that is on its way may yet be refused, and its job then waits like the rest.
        may_be_sent = Filter(batch_id=batch_id, statuses=UNSENT | {Status.SUBMITTING})
        await self._edit(may_be_sent, lambda job: replace(job, paused=paused))

    async def remove(self, selection: Selection) -> int:
        """Hide finished rows. Saved files stay, and the same documents still count as repeats."""
        ids, hidden = await self.entry_ids(selection), 0
        for start in range(0, len(ids), _ROWS_PER_COMMIT):
            hidden += await self._context.ledger.write(
                batches.hide, ids[start : start + _ROWS_PER_COMMIT]
            )
        return hidden

    async def copy_to(self, selection: Selection, target: Path) -> int:
        """Copy the saved results among them into a folder, overwriting nothing."""
        job_ids = await self._job_ids(selection)
        folders = await self._context.ledger.scan(records.folders_of, job_ids)
        root = self._context.archive.root

        def copy() -> None:
            names = Names()
            with disk_trouble(f"to {target}"):
                for existing in target.iterdir():
                    names.unique(existing.name)
                for folder in folders:
                    shutil.copytree(root / folder, target / names.unique(Path(folder).name))

        await asyncio.to_thread(copy)
        return len(folders)

    async def entry_ids(self, selection: Selection) -> list[int]:
        if isinstance(selection, Filter):
            return await self._context.ledger.scan(table.matching, selection)
        return selection

    async def _job_ids(self, selection: Selection) -> list[int]:
        if isinstance(selection, Filter):
            return await self._context.ledger.scan(table.matching, selection, "job_id")
        return await self._context.ledger.read(records.job_ids_of, selection)

    async def _edit(self, selection: Selection, edit: Edit) -> int:
        return await self._context.change_jobs(await self._job_ids(selection), edit)

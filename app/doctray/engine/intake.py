"""From a drop to a batch in the ledger. Nothing is sent before `send`."""

import asyncio
import os
import shutil
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from uuid import UUID, uuid4

from doctray.bundled import RESOURCES
from doctray.engine import sources
from doctray.engine.actions import Actions
from doctray.engine.context import Context
from doctray.engine.repeats import recheck_holders
from doctray.engine.survey import MOST_FILES, Survey
from doctray.model.accounts import Abilities, Account
from doctray.model.jobs import Job, Source
from doctray.model.names import BATCH_LENGTH, places, safe_name
from doctray.model.problems import Cause, Problem, Trouble, disk_trouble
from doctray.model.recipes import Recipe
from doctray.model.rows import Batch, Entry, Filter, Found, Selection
from doctray.model.schemas import checked_schema
from doctray.model.states import AT_SERVICE, UNSENT, Operation, Status
from doctray.services.registry import SERVICES
from doctray.store.ledger import batches, records, table, work

SAMPLE = RESOURCES / "sample.pdf"
TRIAL_SIZE = 3

_INBOX_DAYS = 30
_NO_ORIGINAL = Problem(
    Cause.BAD_DOCUMENT, "The original isn't on this computer.", "Drop the document itself."
)


class Intake:
    def __init__(self, context: Context, actions: Actions) -> None:
        self._context = context
        self._actions = actions

    def survey(self, items: Sequence[str | Path | Found]) -> Survey:
        """Of paths, folders, links, or what `documents_of` gave."""
        return Survey(self._context, items)

    async def keep(self, name: str, data: bytes) -> Path:
        """Give a file to a document that came as bytes, from a mail client or a browser."""
        wanted = Path(name)
        suffix = wanted.suffix[:12] if wanted.suffix[1:].isalnum() else ""
        path = self._context.home.inbox / uuid4().hex / (safe_name(wanted.stem) + suffix)

        def write() -> None:
            with disk_trouble("the dropped document"):
                path.parent.mkdir()
                path.write_bytes(data)
                finished = time.time() - sources.SETTLE_SECONDS
                os.utime(path, (finished, finished))

        await asyncio.to_thread(write)
        return path

    async def documents_of(self, selection: Selection) -> list[Found]:
        """The documents behind rows, to run another operation on or to send elsewhere."""
        ids = (await self._actions.entry_ids(selection))[: MOST_FILES + 1]
        entries = await self._context.ledger.scan(records.entries_by_id, ids)
        now = self._context.clock.now()
        return [_document_of(entry, entry.job, now) for entry in entries if entry.job]

    async def forecast(
        self, found: Sequence[Found], account: Account, recipe: Recipe, again: bool = False
    ) -> list[Found]:
        """Each as `send` would treat it. A file that has not been read yet counts as new."""
        recipe = SERVICES[account.service].plainest(recipe)
        fitted = await asyncio.to_thread(_fitted, found, account, recipe)
        claims = [claim for _, claim in fitted if claim and not again]
        context = self._context
        await recheck_holders(context, account.id, claims)
        held = await context.ledger.scan(work.claims_held, account.id, claims, context.clock.now())

        def mark() -> list[Found]:
            marked = []
            for item, claim in fitted:
                marked.append(replace(item, repeat=True) if claim and claim in held else item)
                held.add(claim or "")
            return marked

        return await asyncio.to_thread(mark)

    async def send(
        self,
        found: Sequence[Found],
        name: str,
        account: Account,
        recipe: Recipe,
        *,
        again: bool = False,
        always_save: bool = False,
        trial: bool = False,
    ) -> Batch:
        """With `trial`, all but the first few wait until the batch is resumed."""
        context, service = self._context, SERVICES[account.service]
        if recipe.json_schema:
            recipe = Recipe.checked(
                recipe.model_dump() | {"json_schema": checked_schema(recipe.json_schema)}
            )
        if reason := service.why_not(recipe):
            raise Trouble.of(Cause.BAD_INPUT, reason, "Choose another recipe or account.")
        recipe, now = service.plainest(recipe), context.clock.now()
        save = always_save or context.settings.auto_save or not service.is_remote

        def draft() -> list[tuple[Job, Problem | None]]:
            fitted = _fitted(found, account, recipe)
            keys = _new_keys(len(fitted))
            return [
                (
                    Job(
                        account_id=account.id,
                        batch_id=0,
                        operation=recipe.operation.value,
                        source=item.source,
                        place=place,
                        created_at=now,
                        recipe=recipe,
                        key=next(keys),
                        claim=claim,
                        again=again,
                        wants_save=save,
                    ),
                    item.skipped,
                )
                for (item, claim), place in zip(fitted, places([i for i, _ in fitted]), strict=True)
            ]

        drafts = await asyncio.to_thread(draft)
        await recheck_holders(context, account.id, [job.claim for job, _ in drafts if job.claim])
        name = " ".join(name.split())[:80] or "Documents"
        day = datetime.fromtimestamp(now).astimezone().date()
        folder = safe_name(f"{day} {name}", BATCH_LENGTH)
        wish = Batch(0, name, folder, account.id, now)
        batch = await context.ledger.write(
            batches.add_drop, wish, drafts, TRIAL_SIZE if trial else None
        )
        context.work_arrived.fire()
        return batch

    async def tidy_inbox(self) -> None:
        """Old downloads and dropped bytes go, once no job is left that may need them."""
        unfinished = Filter(statuses=UNSENT | AT_SERVICE | {Status.SUBMITTING, Status.UNCONFIRMED})
        if await self._context.ledger.read(table.count, unfinished):
            return

        def tidy() -> None:
            for folder in self._context.home.inbox.iterdir():
                if time.time() - folder.stat().st_mtime > _INBOX_DAYS * 86400:
                    shutil.rmtree(folder, ignore_errors=True)

        await asyncio.to_thread(tidy)


def _new_keys(count: int) -> Iterator[str]:
    """From one system call. A thread that makes thousands of brief ones keeps the GIL to itself."""
    random = os.urandom(16 * count)
    return (str(UUID(bytes=random[at : at + 16], version=4)) for at in range(0, len(random), 16))


def _document_of(entry: Entry, job: Job, now: float) -> Found:
    source = replace(job.successor().source, parsed_as=None)
    if source.path and source.path != entry.location:  # A copy of the file that was sent.
        source = Source(entry.name, entry.location)
    whole = job.recipe is None or not (job.recipe.pages or job.recipe.sheets)
    still_there = not job.erased and all((o.expires_at or now) >= now for o in job.outputs)
    parsed = job.operation == Operation.PARSE and job.status is Status.SUCCEEDED and job.holds_claim
    return Found(source, parsed_by=job if parsed and whole and still_there else None)


def _fitted(
    found: Sequence[Found], account: Account, recipe: Recipe
) -> list[tuple[Found, str | None]]:
    """Each as this account would get it, with its claim."""
    service = SERVICES[account.service]
    fitted = [_fit(item, account, service, recipe) for item in found]
    return [(item, None if item.skipped else item.source.claim(recipe)) for item in fitted]


def _fit(item: Found, account: Account, service: Abilities, recipe: Recipe) -> Found:
    source, parse = item.source, item.parsed_by
    builds_on = recipe.operation in service.reuses_parse_for and not (recipe.mode or recipe.pages)
    if parse and builds_on and parse.account_id == account.id:
        return replace(item, source=replace(source, parsed_as=parse.remote_id))
    if item.skipped:
        return item
    problem = sources.wrong_size(source, service) if source.path or source.url else _NO_ORIGINAL
    return replace(item, skipped=problem) if problem else item

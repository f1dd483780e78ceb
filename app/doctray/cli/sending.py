"""`submit` and `sync`."""

import asyncio
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

import humanize

from doctray.cli.session import finish, tell_outcome, tell_why_it_waits, with_engine, with_progress
from doctray.cli.terminal import DONE, STUCK, say
from doctray.engine.engine import Engine
from doctray.model.counting import counted
from doctray.model.jobs import Cost
from doctray.model.problems import Cause, Trouble
from doctray.model.recipes import Recipe
from doctray.model.rows import BatchSummary, Filter
from doctray.model.states import FINAL, Operation, ResultState, Standing, Status
from doctray.store.recipes import read_recipe, read_schema

_UNSAVED = Filter(results=frozenset({ResultState.REMOTE}))


@dataclass(frozen=True)
class Wish:
    """The options that say what to do with the documents."""

    recipe: str | None
    schema: Path | None
    providers: tuple[str, ...]

    def as_recipe(self, engine: Engine) -> Recipe:
        name = self.recipe or "parse"
        if name.lower().endswith(".json") and not engine.recipes.has(name):
            recipe = read_recipe(Path(name))
        elif name.lower() in (Operation.EXTRACT, Operation.COMPARE) and not engine.recipes.has(
            name
        ):
            recipe = Recipe.model_construct(
                name=name.capitalize(), operation=Operation(name.lower())
            )
        else:
            recipe = engine.recipes.named(name)
        changes: dict[str, Any] = {}
        if self.schema:
            if self.recipe and recipe.operation is not Operation.EXTRACT:
                raise Trouble.of(
                    Cause.BAD_INPUT, f"--schema extracts, and “{recipe.name}” doesn't."
                )
            changes |= {"operation": Operation.EXTRACT, "json_schema": read_schema(self.schema)}
            changes["name"] = self.schema.stem
        if self.providers:
            changes["providers"] = self.providers
            if len(set(self.providers)) > 1 and recipe.operation is Operation.PARSE:
                changes |= {"operation": Operation.COMPARE, "name": "Compare"}
        return Recipe.checked(recipe.model_dump() | changes)


@with_engine
async def submit(
    engine: Engine, items: tuple[str, ...], account_name: str, wish: Wish, again: bool, wait: bool
) -> int:
    account, recipe = engine.accounts.named(account_name), wish.as_recipe(engine)
    survey = engine.intake.survey(items)
    await survey.list_files()
    if not survey.found:
        raise Trouble.of(Cause.BAD_DOCUMENT, "There are no files in that folder.")
    await survey.read_files()
    batch = await engine.intake.send(
        survey.found, survey.name, account, recipe, again=again, always_save=True
    )
    ids = await engine.actions.entry_ids(Filter(batch_id=batch.id))
    if wait:
        status = tell_outcome(engine, await finish(engine, ids, batch.id))
    else:
        entries = await engine.rows.by_id(ids)
        status = tell_outcome(engine, [e for e in entries if e.standing is not Standing.ACTIVE])
    summary = await engine.rows.summary(batch.id)
    say(_accounted_for(summary))
    if summary.tally.active and not wait and not await engine.queues.is_worked(account.id):
        say("Nothing is running to send this batch. Open the window, or run doctray sync.")
    await engine.back_up()
    return STUCK if summary.skipped == summary.found else status


@with_engine
async def sync(engine: Engine, save_all: bool) -> int:
    async def settle_all() -> None:
        settling = (engine.queues.settle(account.id) for account in engine.accounts.all())
        await with_progress(engine, asyncio.gather(*settling))

    unfinished = frozenset(Status) - FINAL - {Status.SKIPPED}
    ids = await engine.actions.entry_ids(Filter(statuses=unfinished))
    ids += await engine.actions.entry_ids(_UNSAVED)
    before = [
        e.id for e in await engine.rows.by_id(sorted(set(ids))) if e.standing is not Standing.DONE
    ]
    await engine.accounts.refresh_history()
    await engine.expiry.confirm_past()
    await settle_all()
    if save_all:
        before += await engine.actions.entry_ids(_UNSAVED)
        await engine.actions.save(_UNSAVED)
        await settle_all()

    entries = await engine.rows.by_id(sorted(set(before)))
    wanted = [e for e in entries if e.job and (e.job.is_ours or e.job.wants_save)]
    status = tell_outcome(engine, wanted)
    told = {entry.account_id for entry in wanted if entry.standing is Standing.ACTIVE}
    for account in engine.accounts.all():
        problem = engine.accounts.problem(account)
        if problem and account.id not in told:
            tell_why_it_waits(engine, account.id)
        elif account.history_problem:
            say(f"{account.name}: its history could not be listed. {account.history_problem}")
        status = STUCK if problem or account.history_problem else status
    await _warn_of_deadlines(engine)
    await engine.back_up()
    if status == DONE and not wanted:
        say("Nothing was left to do.")
    return status


async def _warn_of_deadlines(engine: Engine) -> None:
    due = await engine.expiry.at_risk(max(engine.settings.warning_hours, default=0))
    if due.soonest:
        left = humanize.naturaldelta(timedelta(seconds=max(0, due.soonest - engine.clock.now())))
        what = "1 result is" if due.count == 1 else f"{due.count:,} results are"
        say(f"{what} not saved, and the first expires in {left}. Save with: doctray sync --all")


def _accounted_for(summary: BatchSummary) -> str:
    repeats = counted(summary.repeats, "repeat")
    parts = f"{summary.sent:,} sent, {repeats}, {summary.skipped:,} skipped"
    cost = _cost(summary.cost)
    return f"{summary.batch.name}: {summary.found:,} found: {parts}. {summary.saved:,} saved.{cost}"


def _cost(cost: Cost) -> str:
    parts = [
        counted(cost.units, "unit") if cost.units else "",
        counted(cost.credits, "credit") if cost.credits else "",
        f"${cost.usd:,.4f}" if cost.usd else "",
    ]
    return f" The service reports {', '.join(filter(None, parts))}." if any(parts) else ""

"""Running one command on the engine, and telling how its jobs ended."""

import asyncio
import gc
import signal
import sys
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from contextlib import suppress
from functools import wraps
from typing import Any, Concatenate, NoReturn, ParamSpec

import click

from doctray.cli.terminal import (
    DONE,
    STUCK,
    ask_secret,
    can_prompt,
    exit_on_trouble,
    out,
    say,
    show_progress,
)
from doctray.engine.actions import can_run_again
from doctray.engine.engine import Engine
from doctray.model.clock import Clock
from doctray.model.problems import Cause, Trouble
from doctray.model.rows import Entry
from doctray.model.states import FINAL, ResultState, Standing, Status
from doctray.store.home import Home
from doctray.store.log import start_log

P = ParamSpec("P")

_INTERRUPTED = 130


def with_engine(
    command: Callable[Concatenate[Engine, P], Coroutine[Any, Any, int]],
) -> Callable[P, NoReturn]:
    @wraps(command)
    def run(*args: P.args, **kwargs: P.kwargs) -> NoReturn:
        async def session() -> int:
            if task := asyncio.current_task():
                with suppress(NotImplementedError):  # Windows has no such signal.
                    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
            async with Engine.open(home, click.get_current_context().find_object(Clock)) as engine:
                try:
                    return await command(engine, *args, **kwargs)
                except (Trouble, click.Abort, BrokenPipeError):
                    raise
                except Exception as bug:
                    engine.report(bug)
                    return STUCK
                finally:
                    show_progress("")
                    for notice in engine.notices:
                        say(notice)

        gc.freeze()  # What has been imported lasts to the end, and needs no collecting.
        home = Home.find()
        with exit_on_trouble():
            home.create()
            start_log(home.logs / "commands.log")
            try:
                sys.exit(asyncio.run(session()))
            except (KeyboardInterrupt, asyncio.CancelledError):
                say("Stopped. To carry on, run doctray sync.")
                sys.exit(_INTERRUPTED)

    return run


async def with_progress(engine: Engine, work: Awaitable[Any], batch_id: int | None = None) -> None:
    async def show() -> None:
        while True:
            tally = await engine.rows.tally(batch_id)
            waits = next(filter(None, map(engine.accounts.problem, engine.accounts.all())), None)
            done = f"{tally.total - tally.active:,} of {tally.total:,} done" if batch_id else ""
            show_progress(f"{done or f'{tally.active:,} to go'}. {waits.message if waits else ''}")
            await asyncio.sleep(0.2)

    showing = asyncio.create_task(show()) if sys.stderr.isatty() else None
    try:
        await work
    finally:
        if showing:
            showing.cancel()


async def finish(engine: Engine, entry_ids: list[int], batch_id: int | None = None) -> list[Entry]:
    """Work these rows as far as they go, asking for passwords where there is someone to ask."""
    entries = await engine.rows.by_id(entry_ids[:1] if batch_id else entry_ids)
    accounts = {entry.account_id for entry in entries}
    declined: set[int] = set()
    while True:
        scope = None if batch_id else entry_ids
        settling = asyncio.gather(*(engine.queues.settle(a, batch_id, scope) for a in accounts))
        await with_progress(engine, settling, batch_id)
        entries = await engine.rows.by_id(entry_ids)
        locked = (
            entry
            for entry in entries
            if entry.job and entry.job.needs_password and engine.queues.holds(entry.account_id)
        )
        entry = next((entry for entry in locked if entry.id not in declined), None)
        if not entry or not can_prompt():
            return entries
        say(f"{entry.name}: {entry.problem and entry.problem.message}")
        if password := ask_secret("Password (Enter to leave it)"):
            await engine.actions.unlock([entry.id], password)
        else:
            declined.add(entry.id)


def tell_outcome(engine: Engine, entries: Sequence[Entry]) -> int:
    """Print each saved folder, and say why the others are not saved."""
    status = DONE
    printed = set()
    for entry in entries:
        job = entry.job
        if job and job.folder and job.folder not in printed:
            printed.add(job.folder)
            out(engine.rows.path(job.folder))
            for note in dict.fromkeys(note for output in job.outputs for note in output.notes):
                say(f"{entry.name}: {note}")
        if reason := _why_not_saved(entry):
            say(f"{entry.name}: {reason}")
        if entry.standing is not Standing.DONE or entry.status is Status.CANCELLED:
            status = STUCK
    waiting = [entry for entry in entries if entry.standing is Standing.ACTIVE]
    for account_id in {entry.account_id for entry in waiting}:
        tell_why_it_waits(engine, account_id)
    return status


def tell_why_it_waits(engine: Engine, account_id: str) -> None:
    if not (account := engine.accounts.get(account_id)):
        return
    if problem := engine.accounts.problem(account):
        say(f"{account.name}: {problem} Its jobs wait, and doctray sync carries on with them.")
    elif account.paused:
        say(f"{account.name} is paused. Resume it with: doctray account resume {account.name}")


def _why_not_saved(entry: Entry) -> str | None:
    problem = entry.problem
    if entry.skipped:
        return f"Skipped. {entry.skipped}"
    if problem and problem.cause is Cause.NEEDS_PASSWORD:
        how = f"Enter it in the window, or in a terminal run: doctray retry {entry.id}"
        return f"{problem.message} {how}"
    if entry.status is Status.UNCONFIRMED:
        return f"{problem} To send it anyway: doctray retry --again {entry.id}"
    if entry.job and can_run_again(entry.job):
        said = problem.message if problem else "The result has expired."
        return f"{said} To run it, and pay, again: doctray retry --again {entry.id}"
    if problem:
        return f"{'Failed. ' if entry.status is Status.FAILED else ''}{problem}"
    if entry.result is ResultState.EXPIRED:
        return "The result has expired."
    if entry.job and entry.job.paused and entry.status not in FINAL:
        return "Its batch is paused."
    return "Cancelled." if entry.status is Status.CANCELLED else None

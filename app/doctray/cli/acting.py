"""`cancel`, `retry` and `save`."""

from doctray.cli.session import finish, tell_outcome, tell_why_it_waits, with_engine
from doctray.cli.terminal import DONE, STUCK, say
from doctray.engine.engine import Engine
from doctray.model.problems import Cause, Trouble
from doctray.model.states import FINAL, Status


@with_engine
async def cancel(engine: Engine, ids: list[int]) -> int:
    await _require(engine, ids)
    engine.queues.send_nothing_new()
    await engine.actions.cancel(ids)
    status = DONE
    for entry in await finish(engine, ids):
        if entry.status is Status.CANCELLED:
            say(f"{entry.name}: Cancelled.")
        elif entry.status in FINAL or entry.skipped:
            say(f"{entry.name}: Not cancelled. It has ended ({entry.status}).")
        else:
            say(f"{entry.name}: Not cancelled yet. {entry.problem or ''}")
            tell_why_it_waits(engine, entry.account_id)
            status = STUCK
    return status


@with_engine
async def retry(engine: Engine, ids: list[int], again: bool) -> int:
    await _require(engine, ids)
    await engine.actions.recheck(ids)
    await engine.actions.retry(ids)
    if again:
        await engine.actions.run_again(ids)
    return tell_outcome(engine, await finish(engine, ids))


@with_engine
async def save(engine: Engine, ids: list[int]) -> int:
    await _require(engine, ids)
    engine.queues.send_nothing_new()
    await engine.actions.recheck(ids)
    await engine.actions.save(ids)
    entries = await finish(engine, ids)
    unsaved = [entry for entry in entries if not (entry.job and entry.job.folder)]
    for entry in unsaved:
        say(f"{entry.name}: There is no result to save ({entry.status}).")
    return max(tell_outcome(engine, entries), STUCK if unsaved else DONE)


async def _require(engine: Engine, ids: list[int]) -> None:
    if unknown := set(ids) - {entry.id for entry in await engine.rows.by_id(ids)}:
        raise Trouble.of(Cause.BAD_INPUT, f"There is no job {min(unknown)}.", "See doctray jobs.")

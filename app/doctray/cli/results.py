"""`search`, `export` and `verify`."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from doctray.cli.session import with_engine, with_progress
from doctray.cli.terminal import DONE, STUCK, out, say, show_progress
from doctray.engine.engine import Engine
from doctray.model.problems import Cause, Trouble
from doctray.model.rows import Filter


@with_engine
async def search(engine: Engine, words: str, limit: int) -> int:
    while await engine.library.index_some():
        show_progress("Indexing new results…")
    show_progress("")
    found = await engine.library.search(words, limit)
    for entry, hit in found:
        snippet = " ".join(hit.snippet.split())
        page = f", page {hit.page}" if hit.page else ""
        out(f"{entry.id}\t{entry.name}{page}\t{snippet}\t{engine.rows.path(hit.folder)}")
    if not found:
        say("No saved result holds that.")
    return DONE


@with_engine
async def export(engine: Engine, target: Path, batch_name: str | None) -> int:
    if not (batch := await engine.rows.latest_batch(batch_name)):
        what = f"There is no batch “{batch_name}”." if batch_name else "There is no batch yet."
        raise Trouble.of(Cause.BAD_INPUT, what, "doctray jobs lists them.")
    exported = await engine.library.export(
        Filter(batch_id=batch.id), target.absolute(), _progress("Exporting")
    )
    say(f"Exported {exported.documents:,} of “{batch.name}”.")
    for note in exported.notes:
        say(note)
    for path in exported.files:
        out(path)
    return DONE


@with_engine
async def verify(engine: Engine) -> int:
    verified = await engine.upkeep.verify(_progress("Checking"))
    for folder, wrong in verified.damaged.items():
        out(f"{engine.rows.path(folder)}\t{wrong}")
    say(f"{verified.checked:,} checked, {len(verified.damaged):,} damaged or missing.")
    if verified.restored:
        say(f"{verified.restored:,} found in the archive and added to the list.")
    if not verified.damaged:
        return DONE
    ids = verified.entry_ids
    engine.queues.send_nothing_new()
    accounts = {entry.account_id for entry in await engine.rows.by_id(ids)}
    await with_progress(
        engine, asyncio.gather(*(engine.queues.settle(a, None, ids) for a in accounts))
    )
    for entry in await engine.rows.by_id(ids):
        whole = entry.job and entry.job.is_complete
        say(
            f"{entry.name}: {'Fetched again.' if whole else f'Not fetched again ({entry.result}).'}"
        )
    return STUCK


def _progress(doing: str) -> Callable[[int, int], None]:
    return lambda done, total: show_progress(f"{doing}: {done:,} of {total:,}")

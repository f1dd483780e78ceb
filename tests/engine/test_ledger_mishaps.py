"""The job list is damaged, deleted, too new or too old."""

import sqlite3
from contextlib import closing

import pytest

from doctray.model.problems import Cause, Trouble
from doctray.model.states import AT_SERVICE, ResultState, Status
from doctray.store.ledger import opening
from doctray.store.ledger.schema import MIGRATIONS

MISHAPS = {
    "overwritten": lambda path: path.write_bytes(b"not a database" * 1000),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:20_000]),
    "emptied": lambda path: path.write_bytes(b""),
    "deleted": lambda path: path.unlink(),
}


async def restart_after(desk, mishap):
    await desk.stop()
    MISHAPS[mishap](desk.home.ledger)
    await desk.start()


def told(desk):
    return " ".join(map(str, desk.engine.notices))


def ask(path, statement):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(statement).fetchall()


@pytest.mark.parametrize("mishap", MISHAPS)
async def test_without_a_backup_the_list_comes_back_from_the_archive(desk, work, ndi, mishap):
    source = desk.file("a.pdf")
    await desk.run(work, source)
    await restart_after(desk, mishap)

    assert "restored from the archive" in told(desk)
    assert desk.engine.accounts.named("work").paused
    (row,) = await desk.run(work, source)
    assert row.repeat and row.result is ResultState.SAVED and len(ndi.bill) == 1


async def test_a_list_lost_while_the_archive_is_away_is_mended_when_it_is_back(
    desk, work, ndi, tmp_path
):
    source, drive = desk.file("a.pdf"), tmp_path / "drive"
    await desk.engine.upkeep.move_to(drive)
    await desk.engine.back_up()
    await desk.run(work, source)
    away = drive.rename(tmp_path / "away")
    await restart_after(desk, "deleted")
    assert "when its drive is back" in told(desk)

    await desk.engine.accounts.resume(work)
    await desk.drop(work, source)
    await desk.stopped_by(work, Cause.DISK)
    away.rename(drive)
    await desk.all_saved()
    assert len(ndi.bill) == 1


async def test_a_deleted_list_never_starts_empty_in_silence(desk):
    assert not told(desk)
    await restart_after(desk, "deleted")
    assert "missing or damaged" in told(desk)

    await desk.restart()
    assert not told(desk)


@pytest.mark.parametrize("mishap", ["overwritten", "deleted"])
async def test_jobs_in_a_backup_may_have_been_sent_since_and_are_never_resent_unasked(
    desk, work, ndi, mishap
):
    await desk.engine.accounts.pause(work)
    saved, running, unsent = [await desk.drop(work, desk.file(f"{n}.pdf")) for n in "abc"]
    await desk.engine.back_up()
    for batch in (running, unsent):
        await desk.engine.actions.set_paused(batch.id, True)
    await desk.engine.accounts.resume(work)
    await desk.row_where(lambda row: row.result is ResultState.SAVED)
    ndi.hold()
    await desk.engine.actions.set_paused(running.id, False)
    await desk.row_where(lambda row: row.status in AT_SERVICE)

    async def statuses():
        return [(await desk.rows(batch_id=b.id))[0].status for b in (saved, running, unsent)]

    await restart_after(desk, mishap)
    assert "its backup and the archive" in told(desk) and desk.engine.accounts.get(work.id).paused
    assert await statuses() == [Status.SUCCEEDED, Status.UNCONFIRMED, Status.UNCONFIRMED]

    ndi.release()
    await desk.engine.accounts.resume(work)
    assert len(await desk.settled(work)) == 3
    assert await statuses() == [Status.SUCCEEDED, Status.SUCCEEDED, Status.UNCONFIRMED]
    assert len(ndi.bill) == len(desk.result_folders()) == 2


async def test_a_damaged_list_is_kept_and_a_damaged_backup_is_passed_over(desk, work):
    opening.back_up(desk.home)
    opening.back_up(desk.home)
    MISHAPS["overwritten"](max(desk.home.backups.iterdir()))
    await restart_after(desk, "overwritten")

    assert desk.engine.accounts.named("work").id == work.id
    (kept,) = desk.home.data.glob("damaged-*-ledger.sqlite")
    assert kept.read_bytes().startswith(b"not a database")


async def test_damage_deep_in_the_list_is_mended_at_the_start_after_it_shows(desk, work):
    await desk.run(work, desk.file("a.pdf"))
    await desk.stop()
    [(page,)] = ask(desk.home.ledger, "SELECT rootpage FROM sqlite_master WHERE name = 'tallies'")
    [(size,)] = ask(desk.home.ledger, "PRAGMA page_size")
    with desk.home.ledger.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    await desk.start()

    with pytest.raises(Trouble, match="Start DocTray again"):
        await desk.rows()
    await desk.restart()
    assert [row.result for row in await desk.rows()] == [ResultState.SAVED]


async def test_a_list_from_a_newer_doctray_is_refused_and_left_untouched(desk):
    await desk.stop()
    ask(desk.home.ledger, f"PRAGMA user_version = {len(MIGRATIONS) + 1}")
    before = desk.home.ledger.read_bytes()

    with pytest.raises(Trouble, match="newer DocTray") as refusal:
        await desk.start()
    assert refusal.value.cause is Cause.LEDGER and desk.home.ledger.read_bytes() == before


async def test_an_older_list_is_backed_up_and_migrated_with_its_jobs(desk, work, monkeypatch):
    await desk.run(work, desk.file("a.pdf"))
    monkeypatch.setattr(opening, "MIGRATIONS", [*MIGRATIONS, "ALTER TABLE batches ADD colour;"])
    await desk.restart()

    assert ask(desk.home.ledger, "SELECT name, colour FROM batches") == [("a", None)]
    (backup,) = desk.home.backups.iterdir()
    assert ask(backup, "PRAGMA user_version") == [(len(MIGRATIONS),)]
    assert len(await desk.rows()) == 1 and not told(desk)


async def test_a_migration_that_fails_half_way_changes_nothing(desk, monkeypatch):
    await desk.stop()
    monkeypatch.setattr(opening, "MIGRATIONS", [*MIGRATIONS, "DROP TABLE meta; nonsense;"])
    with pytest.raises(sqlite3.OperationalError):
        await desk.start()

    assert ask(desk.home.ledger, "PRAGMA user_version") == [(len(MIGRATIONS),)]
    assert ask(desk.home.ledger, "SELECT count(*) FROM meta") == [(0,)]

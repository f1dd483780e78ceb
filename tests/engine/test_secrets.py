"""Passwords are asked for and never kept; no secret reaches anything that is shown or shared."""

import logging
import stat
import zipfile

import pytest

from doctray.model.rows import Filter
from doctray.model.states import ResultState, Standing, Status
from doctray.store.log import start_log
from tests import documents
from tests.desk import CREATE
from tests.waiting import until

PASSWORD = "correct-horse-battery"
SIGNATURE = "c2lnbmVkLWxpbms"


@pytest.fixture
def locked(desk, ndi, tmp_path):
    ndi.pdf_password = PASSWORD
    made = documents.pdf(tmp_path / "made.pdf", "Salaries", password=PASSWORD)
    return desk.file("locked.pdf", made.read_bytes())


async def unlocked(desk, account, row, password):
    await desk.engine.actions.unlock([row.id], password)
    await desk.settled(account)
    return (await desk.engine.rows.by_id([row.id]))[0]


@pytest.mark.parametrize("remote", [False, True])
async def test_an_encrypted_pdf_waits_for_its_password_and_is_not_failed(desk, ndi, locked, remote):
    account = await desk.account(ndi if remote else None)
    (row,) = await desk.run(account, locked)
    assert (row.status, row.standing) == (Status.WAITING, Standing.ATTENTION)

    row = await unlocked(desk, account, row, "wrong")
    assert row.status is Status.WAITING and row.job.needs_password
    row = await unlocked(desk, account, row, PASSWORD)
    assert "Salaries" in desk.markdown(row) and desk.context.passwords == {}
    assert len(ndi.bill) == remote


async def test_a_replay_after_a_restart_asks_for_the_password_again(desk, nace, locked):
    nace.pdf_password, nace.stall_seconds = PASSWORD, 60
    account = await desk.account(nace)
    (row,) = await desk.run(account, locked)
    nace.fail_next("stall", "POST", CREATE)
    await desk.engine.actions.unlock([row.id], PASSWORD)
    await until(lambda: nace.bill)
    await desk.restart()

    (row,) = await desk.settled(account)
    assert row.status is Status.SUBMITTING and row.job.needs_password
    assert (await unlocked(desk, account, row, PASSWORD)).result is ResultState.SAVED
    assert len(nace.bill) == 1


@pytest.mark.parametrize("changed_body", ["old_job", "refuse"])
async def test_a_replay_with_a_mistyped_password_is_not_paid_for(
    desk, work, ndi, locked, changed_body
):
    ndi.changed_body, ndi.stall_seconds = changed_body, 60
    (row,) = await desk.run(work, locked)
    ndi.fail_next("stall", "POST", CREATE)
    await desk.engine.actions.unlock([row.id], PASSWORD)
    await until(lambda: ndi.bill)
    await desk.restart()
    desk.context.passwords[(await desk.rows())[0].job.id] = "mistyped"

    (row,) = await desk.settled(work)
    assert row.result is ResultState.SAVED and len(ndi.bill) == 1


async def test_a_key_a_password_and_a_signed_link_show_nowhere(
    desk, work, ndi, locked, tmp_path, caplog
):
    caplog.set_level(logging.INFO, "doctray")
    log = desk.home.logs / "window.log"
    start_log(log)
    link, dead = (f"https://files.example.test/{name}.pdf?sig={SIGNATURE}" for name in "ab")
    quoted = f"{dead} or {dead.replace('b.pdf', 'b copy.pdf')}"
    ndi.job_error = lambda name: f"could not fetch {quoted}" if name == "b.pdf" else None
    ndi.fail_next("lost", "POST", CREATE, times=2)
    waiting, *_ = await desk.run(work, locked, link, dead, dead.replace("https", "ftp"))
    ndi.fail_next("lost", "POST", CREATE)
    assert (await unlocked(desk, work, waiting, PASSWORD)).result is ResultState.SAVED
    await desk.engine.accounts.refresh_history()
    rows = await desk.settled(work)
    assert [row.status for row in rows][1:] == [Status.SUCCEEDED, Status.FAILED, Status.SKIPPED]

    engine, exports = desk.engine, tmp_path / "exports"
    exports.mkdir()
    for name in ("all.xlsx", "all.csv"):
        await engine.library.export(Filter(), exports / name, lambda *_: None)
    with zipfile.ZipFile(exports / "all.xlsx") as workbook:
        workbook.extractall(exports / "unpacked")
    await engine.library.index_some()
    await engine.back_up()
    engine.report(RuntimeError(f"A bug that quotes {ndi.key} and {link}"))
    await until(lambda: "A bug that quotes" in log.read_text())
    said = [await engine.diagnostics(), *engine.notices]
    said += [f"{row.name} {row.batch} {row.location} {row.problem}" for row in rows]
    engine.notices.clear()

    def holding(secret, *folders):
        files = (path for folder in folders for path in folder.rglob("*") if path.is_file())
        return [path for path in files if secret.encode() in bytes(path) + path.read_bytes()]

    for secret in (ndi.key, PASSWORD, SIGNATURE):
        assert not [text for text in said if secret in str(text)]
        assert not holding(secret, desk.home.logs, exports, engine.archive_root)
    await desk.stop()
    assert not holding(ndi.key, tmp_path) and not holding(PASSWORD, tmp_path)
    assert holding(SIGNATURE, desk.home.data)  # The ledger needs it, to replay and to retry.
    assert stat.S_IMODE(desk.home.data.stat().st_mode) == 0o700

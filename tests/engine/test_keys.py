"""Keys live in the keyring, or in memory for one run."""

import os
import shutil
import subprocess
import sys

import pytest
from keyring.errors import KeyringLocked, NoKeyringError

from doctray.model.problems import Cause, Trouble
from doctray.model.states import ResultState, Status
from doctray.store import keys


async def test_a_key_goes_into_the_keyring_and_leaves_with_its_account(desk, work, ndi, ring):
    assert list(ring.secrets.values()) == [ndi.key]
    await desk.engine.accounts.remove(work)
    assert ring.secrets == {}


async def test_with_no_keyring_a_key_can_last_for_this_run_only(desk, ndi, ring):
    ring.fails_with = NoKeyringError()
    with pytest.raises(Trouble, match=r"no keyring.*this run only"):
        await desk.account(ndi)
    accounts = desk.engine.accounts
    assert len(accounts.all()) == 1

    account = await accounts.put(accounts.draft("work", "ndi", ndi.url), ndi.key, remember=False)
    assert (await desk.run(account, desk.file("a.pdf")))[0].result is ResultState.SAVED
    await desk.restart()
    assert (await desk.run(account, desk.file("b.pdf")))[0].status is Status.WAITING
    assert desk.engine.accounts.problem(account).cause is Cause.NO_KEYRING


async def test_a_locked_keyring_is_not_a_missing_key_and_is_tried_again(desk, work, ring):
    ring.fails_with = KeyringLocked()
    await desk.drop(work, desk.file("a.pdf"))
    assert "Unlock it" in await desk.stopped_by(work, Cause.KEYRING_LOCKED)

    ring.fails_with = None
    await desk.all_saved()


async def test_a_prompt_that_nobody_answers_holds_up_only_its_account_and_is_shown_once(
    desk, work, ndi, ring, gate, monkeypatch
):
    other = await desk.engine.accounts.put(
        desk.engine.accounts.draft("other", "ndi", ndi.url), ndi.key, remember=False
    )
    prompts, look_up = [], gate.before(ring.get_password)
    monkeypatch.setattr(ring, "get_password", lambda *name: prompts.append(name) or look_up(*name))
    monkeypatch.setattr(keys, "_PATIENCE", 0.02)
    await desk.drop(work, desk.file("a.pdf"))
    await desk.stopped_by(work, Cause.KEYRING_LOCKED)

    assert (await desk.run(other, desk.file("b.pdf")))[0].result is ResultState.SAVED
    with pytest.raises(Trouble, match="locked"):
        await desk.engine.accounts.test(work)
    assert len(prompts) == 1
    gate.opened.set()
    await desk.all_saved()


@pytest.mark.skipif(
    not (shutil.which("gnome-keyring-daemon") and shutil.which("dbus-run-session")),
    reason="It needs the gnome-keyring and dbus packages",
)
def test_a_key_in_the_real_gnome_keyring_is_there_for_the_next_command(ndi, tmp_path):
    script = """
        printf test | gnome-keyring-daemon --unlock --components=secrets >/dev/null
        "$0" -m doctray account add work --url "$1" && "$0" -m doctray account test work
    """
    private = dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"), str(tmp_path))
    environment = os.environ | private
    del environment["PYTHON_KEYRING_BACKEND"]
    session = subprocess.run(
        ["dbus-run-session", "--", "sh", "-c", script, sys.executable, ndi.url],
        input=ndi.key,
        env=environment,
        capture_output=True,
        text=True,
        timeout=60,
    )

    assert session.stdout == "work: OK\n", session.stderr
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert any(path.suffix == ".keyring" for path in files)
    assert not any(ndi.key.encode() in path.read_bytes() for path in files)


async def test_a_key_leaves_the_keyring_when_a_variable_takes_its_place(desk, work, ring):
    accounts = desk.engine.accounts
    await accounts.put(accounts.draft("work", "ndi", key_env="workKey2"))
    assert ring.secrets == {}

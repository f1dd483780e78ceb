"""Keys, accounts and settings."""

import asyncio
import configparser
import plistlib
import shlex

from keyring.errors import NoKeyringError
from PySide6.QtWidgets import QApplication

from doctray.ui.desktop import autostart
from doctray.ui.dialogs.account import AccountDialog
from doctray.ui.dialogs.accounts import AccountsDialog
from doctray.ui.dialogs.settings import SettingsDialog
from tests.fakes import FakeNace
from tests.ui.acting import answer, appears, click, pick
from tests.waiting import until


async def filled_in(analyst, key, url):
    analyst.command("Add an account…")
    dialog = await appears(AccountDialog)
    dialog.key.setText(key)
    dialog.url.setText(url)
    return dialog


async def test_a_wrong_key_is_refused_and_the_right_one_goes_to_the_keyring(analyst, desk, ring):
    with FakeNace() as nace:
        dialog = await filled_in(analyst, nace.key[:-3] + "bad", nace.url)
        assert dialog.service.currentText() == "Nace Console"
        click(dialog, "Save")
        await until(lambda: "did not accept your key" in dialog.verdict.text())
        assert not ring.secrets

        dialog.key.setText(f" {nace.key}\n")
        click(dialog, "Test connection")
        await until(lambda: "accepts the key" in dialog.verdict.text())
        click(dialog, "Save")
        await until(lambda: dialog.account)
        assert list(ring.secrets.values()) == [nace.key]
        await analyst.send(desk.file("a.pdf"), account="Nace Console")
        await analyst.all_saved(1)


async def test_with_no_keyring_the_key_lasts_for_this_run(analyst, desk, ndi, ring):
    ring.fails_with = NoKeyringError()
    dialog = await filled_in(analyst, ndi.key, ndi.url)
    click(dialog, "Save")
    await until(lambda: "no keyring" in dialog.verdict.text())
    click(dialog, "Use it for this run only")
    await until(lambda: dialog.account)
    await analyst.send(desk.file("a.pdf"), account="NDI")
    await analyst.all_saved(1)
    files = [path for path in desk.home.data.parent.rglob("*") if path.is_file()]
    assert not [path for path in files if ndi.key.encode() in path.read_bytes()]


async def test_a_key_in_the_environment_is_offered_and_plain_http_is_refused(
    analyst, ndi, monkeypatch
):
    monkeypatch.setenv("NDI_API_KEY", ndi.key)
    monkeypatch.setenv("NDI_BASE_URL", ndi.url)
    dialog = await filled_in(analyst, ndi.key, "http://ndi.example.test")
    click(dialog, "Test connection")
    await until(lambda: "must look like https" in dialog.verdict.text())

    dialog.key.clear()
    click(dialog, "Use it")
    click(dialog, "Save")
    assert (await until(lambda: dialog.account)).url == ndi.url


async def test_a_revoked_key_is_one_message_and_a_new_key_carries_on(analyst, desk, ndi, work):
    new_key = ndi.add_key()
    ndi.revoke(ndi.key)
    await analyst.send(*desk.files(4), account="work")
    await until(lambda: analyst.banners.count("did not accept your key") == 1)
    assert "Failed" not in analyst.statuses

    click(analyst.window.banners, "Enter key…")
    dialog = await appears(AccountDialog)
    dialog.key.setText(new_key)
    click(dialog, "Save")
    await analyst.all_saved(4)
    await until(lambda: not analyst.banners)


async def test_removing_an_account_names_the_loss(analyst, desk, ndi, work, ring):
    await desk.engine.change_settings(auto_save=False)
    await analyst.send(desk.file("a.pdf"), account="work")
    await until(lambda: analyst.results == ["6 days left"])
    analyst.command("Accounts…")
    dialog = await appears(AccountsDialog)
    await until(lambda: dialog.list.topLevelItemCount() == 2)
    click(dialog, "Remove…")
    assert "You would lose 1 unsaved result" in await answer("Remove")
    await until(lambda: dialog.list.topLevelItemCount() == 1 and not ring.secrets)


async def test_the_archive_is_moved_and_the_app_starts_at_login(
    analyst, desk, tmp_path, monkeypatch
):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    await analyst.send(desk.file("a.txt", "Kept whole"))
    await analyst.all_saved(1)
    analyst.command("Settings…")
    dialog = await appears(SettingsDialog)
    (drive := tmp_path / "drive").mkdir()
    click(dialog, "Change…")
    await pick(drive)
    await answer("Use this folder")
    await until(lambda: dialog.moved.text() == "Done.")
    assert [path.read_text().strip() for path in drive.glob("*/a/a.md")] == ["Kept whole"]

    click(dialog, "Start DocTray at login")
    click(dialog, "Save")
    await until((tmp_path / "config/autostart/doctray.desktop").exists)


def test_login_items_keep_an_awkward_path_in_one_piece():
    words = ["/opt/Doc Tray/100%/doctray-gui", "--background"]
    entry = configparser.ConfigParser()  # Like a desktop, it reads %% as %.
    entry.read_string(autostart.desktop_entry(words).decode())
    assert shlex.split(entry["Desktop Entry"]["Exec"]) == words
    assert plistlib.loads(autostart.launch_agent(words))["ProgramArguments"] == words


async def test_an_unexpected_error_is_shown_and_diagnostics_are_copied(analyst, desk, ndi, work):
    desk.engine.report(ZeroDivisionError())
    await until(lambda: "unexpected error (ZeroDivisionError)" in analyst.banners)
    click(analyst.window.banners, "Dismiss")
    assert not analyst.banners

    analyst.command("Copy diagnostics")
    copied = await until(
        lambda: "Account work" in (text := QApplication.clipboard().text()) and text
    )
    assert ndi.key not in copied


async def test_a_key_for_this_run_leaves_a_scheduler_its_variable(analyst, desk, ndi, ring):
    accounts, ring.fails_with = desk.engine.accounts, NoKeyringError()
    account = await accounts.put(accounts.draft("work", "ndi", ndi.url, "WORK_KEY"))
    editing = asyncio.create_task(analyst.window.manage.edit_account(account))
    dialog = await appears(AccountDialog)
    dialog.key.setText(ndi.key)
    click(dialog, "Save")
    await until(lambda: "no keyring" in dialog.verdict.text())
    click(dialog, "Use it for this run only")
    await editing

    await analyst.send(desk.file("a.pdf"), account="work")
    await analyst.all_saved(1)
    assert accounts.named("work").key_env == "WORK_KEY"

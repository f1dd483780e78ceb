"""`doctray account`."""

import pytest
from keyring.errors import NoKeyringError


def test_a_key_from_stdin_goes_into_the_keyring_and_names_its_service(shell, ndi, ring):
    result = shell("account", "add", "work", "--url", ndi.url, input=ndi.key + "\n")
    assert list(ring.secrets.values()) == [ndi.key] and ndi.key not in result.output

    listed = shell("account", "list").stdout.splitlines()[-1]
    assert listed.split() == ["work", "ndi", ndi.url, "keyring", "ready"]
    assert shell("account", "test").stdout == "local: OK\nwork: OK\n"
    ndi.revoke(ndi.key)
    assert "did not accept" in shell("account", "test", "work", status=1).stderr


def test_with_no_keyring_it_points_to_key_env_which_works(shell, ndi, ring):
    ring.fails_with = NoKeyringError()
    result = shell("account", "add", "work", "--url", ndi.url, input=ndi.key, status=1)
    assert "--key-env" in result.stderr

    shell.add_account(ndi)
    assert shell.send(shell.file("a.pdf")).stdout


def test_with_no_key_and_no_terminal_it_exits_1(shell, ndi):
    result = shell("account", "add", "work", "--service", "ndi", "--url", ndi.url, status=1)
    assert "No key was given" in result.stderr


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--service", "other"], "Choose a --service"),
        (["--service", "nace"], "Use --service ndi"),
        (["--service", "ndi", "--url", "http://example.test"], "https://host"),
        (["--service", "ndi", "--key-env", "ndi_sk_0123456789abcdefghij"], "not the key"),
    ],
)
def test_a_wrong_account_exits_2(shell, ndi, options, said):
    result = shell("account", "add", "work", "--url", ndi.url, *options, input=ndi.key, status=2)
    assert said in result.stderr and "work" not in shell("account", "list").stdout


def test_a_paused_account_says_so_until_it_is_resumed(shell, work):
    shell("account", "pause", "work")
    assert "account resume work" in shell.send(shell.file("a.pdf"), status=1).stderr
    assert shell.jobs()[0]["error"] == "Its account is paused." and not work.jobs

    shell("account", "resume", "work")
    assert shell("sync").stdout


def test_removing_an_account_with_unsaved_results_needs_yes(shell, work):
    work.add_job()
    shell("sync")
    assert "1 unsaved result" in shell("account", "remove", "work", status=1).stderr

    shell("account", "remove", "work", "--yes")
    assert "work" not in shell("account", "list").stdout
    assert "can't be removed" in shell("account", "remove", "local", status=2).stderr

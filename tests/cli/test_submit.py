"""`submit` and `sync`: data on stdout, messages on stderr, and a status that a script can trust."""

import json
from datetime import timedelta
from pathlib import Path

import pytest

from doctray.store.saved import read_result
from tests.fakes import FakeFileRouter

SCHEMA = {"type": "object", "properties": {"total": {"type": "number"}}}
CLASSES = [{"label": "Invoice"}, {"label": "Report"}]
TEXT = "Invoice\nTotal: 12.50"


def saved(result):
    (folder,) = result.stdout.splitlines()
    return read_result(Path(folder))


def test_a_batch_prints_its_folders_and_accounts_for_every_file(shell, work):
    for name, text in (("a.pdf", "Alike"), ("b.pdf", "Alike"), ("c.pdf", b""), ("d.pdf", None)):
        shell.file(name, text)
    result = shell.send(shell.documents)

    assert [Path(line).name for line in result.stdout.splitlines()] == ["a", "d"]
    assert "c.pdf: Skipped. The file is empty." in result.stderr
    assert "4 found: 2 sent, 1 repeat, 1 skipped. 3 saved." in result.stderr


def test_the_same_command_again_is_free_unless_it_says_again(shell, work):
    source = shell.file("a.pdf")
    first = shell.send(source).stdout
    assert shell.send(source).stdout == first and len(work.bill) == 1
    assert shell.send(source, "--again").stdout != first and len(work.bill) == 2


def test_a_failed_job_or_a_missing_file_exits_1_and_the_rest_are_saved(shell, work):
    work.job_error = lambda name: "parse_failed" if name == "bad.pdf" else None
    good = shell.file("good.pdf")
    for other, said in ((shell.file("bad.pdf"), "Failed."), ("missing.pdf", "no such file")):
        result = shell.send(other, good, status=1)
        assert said in result.stderr and saved(result).manifest.source.name == "good.pdf"


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--account", "nobody"], "no account “nobody”"),
        (["--recipe", "nothing"], "no recipe “nothing”"),
        (["--recipe", "extract"], "at least one field"),
        (["--recipe", "Invoice"], "can't extract"),
        (["--schema", "missing.json"], "missing.json"),
        (["--recipe", "Markdown", "--schema", "missing.json"], "--schema extracts"),
        (["--provider", "datalab"], "no “providers” option"),
        (["--fast"], "No such option"),
    ],
)
def test_a_wrong_call_exits_2_and_adds_nothing(shell, options, said):
    result = shell("submit", shell.file("a.pdf"), *options, status=2)
    assert said in result.stderr and not result.stdout and shell.jobs() == []


def test_a_schema_extracts(shell, work):
    schema = shell.file("totals.json", json.dumps(SCHEMA))
    result = shell.send(shell.file("a.txt", TEXT), "--schema", schema)
    assert saved(result).findings.data == {"total": 12.5}


@pytest.mark.parametrize(
    ("name", "operation"),
    [("parse", "parse"), ("invoice", "extract"), ("Sort by document type", "classify")],
)
def test_a_built_in_recipe_runs_by_its_name(shell, work, name, operation):
    result = shell.send(shell.file("a.txt", TEXT), "--recipe", name)
    assert saved(result).manifest.operation == work.bill[0].operation == operation


@pytest.mark.parametrize(
    ("options", "part"),
    [
        ({"operation": "extract", "json_schema": SCHEMA}, "fields"),
        ({"operation": "classify", "classes": CLASSES}, "labels"),
        ({"operation": "split", "classes": CLASSES}, "segments"),
        ({"operation": "ground", "phrases": ["Total"]}, "matches"),
    ],
)
def test_each_operation_runs_from_a_recipe_file(shell, work, options, part):
    recipe = shell.file("mine.json", json.dumps({"doctray_recipe": 1, "name": "Mine"} | options))
    result = shell.send(shell.file("a.pdf", TEXT), "--recipe", recipe)
    assert getattr(saved(result).findings, part)


def test_several_providers_make_a_compare_with_a_folder_for_each(shell):
    with FakeFileRouter() as fake:
        shell.add_account(fake)
        providers = ["--provider", "datalab", "--provider", "llamaparse"]
        result = shell.send(shell.file("a.pdf"), "--recipe", "compare", *providers)

    folders = sorted(Path(result.stdout.strip()).iterdir())
    assert [read_result(folder).manifest.provider for folder in folders] == providers[1::2]


def test_no_wait_says_that_nothing_is_running_and_sync_does_the_work(shell, work):
    assert "Nothing is running" in shell.send(shell.file("a.pdf"), "--no-wait").stderr
    assert not work.requests

    assert saved(shell("sync")).manifest.source.name == "a.pdf"
    assert "Nothing was left to do" in shell("sync").stderr and len(work.bill) == 1


def test_sync_warns_of_results_from_elsewhere_and_saves_them_with_all(shell, work):
    work.add_job(name="theirs.pdf", age=timedelta(days=6, hours=4, minutes=50))
    result = shell("sync")
    assert "1 result is not saved" in result.stderr and "19 hours" in result.stderr
    assert not result.stdout

    result = shell("sync", "--all")
    assert saved(result).manifest.source.name == "theirs.pdf" and "not saved" not in result.stderr


@pytest.mark.parametrize(
    ("mishap", "said"),
    [
        (lambda fake, _: fake.revoke(fake.key), "did not accept your key"),
        (lambda fake, _: fake.go_offline(), "127.0.0.1"),
        (lambda fake, _: setattr(fake, "credit", 0), "paid up"),
        (lambda _, patch: patch.delenv("WORK_KEY"), "Set WORK_KEY"),
    ],
    ids=["revoked", "offline", "no credit", "no key"],
)
def test_a_stopped_account_exits_1_with_one_message(shell, work, monkeypatch, mishap, said):
    mishap(work, monkeypatch)
    result = shell.send(shell.file("a.pdf"), shell.file("b.pdf"), status=1)

    assert result.stderr.count(said) == 1
    assert all(said in job["error"] and job["status"] == "waiting" for job in shell.jobs())
    assert shell("sync", status=1).stderr.count(said) == 1

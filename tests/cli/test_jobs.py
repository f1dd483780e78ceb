"""Listing jobs, acting on them, and using what is saved."""

import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

import openpyxl
import pytest

from doctray import __version__


def test_each_line_of_json_has_exactly_the_documented_fields(shell, work):
    theirs = work.add_job(name="theirs.pdf")
    work.job_error = lambda name: "parse_failed" if name == "b.pdf" else None
    for name, text in (("a.pdf", None), ("b.pdf", None), ("c.pdf", b"")):
        shell.file(name, text)
    folder = shell.send(shell.documents, status=1).stdout.strip()
    shell("sync")
    listed, saved, failed, skipped = shell.jobs()

    assert list(saved.items()) == [
        ("id", 1),
        ("name", "a.pdf"),
        ("batch", "documents"),
        ("account", "work"),
        ("operation", "parse"),
        ("status", "succeeded"),
        ("result", "saved"),
        ("remote_id", work.bill[0].job_id),
        ("error", None),
        ("expires_at", None),
        ("archive", folder),
    ]
    assert (failed["status"], failed["result"], failed["archive"]) == ("failed", None, None)
    assert "parse_failed" in failed["error"] and skipped["error"] == "The file is empty."
    deadline = datetime.fromtimestamp(int(theirs.expires_at), UTC)
    assert listed["result"] == "remote"
    assert abs(datetime.fromisoformat(listed["expires_at"]) - deadline) <= timedelta(seconds=1)


def test_jobs_are_picked_by_status_account_deadline_and_number(shell, work):
    work.add_job(name="fresh.pdf")
    work.add_job(name="due.pdf", age=timedelta(days=6))
    work.add_job(name="failed.pdf", status="failed", age=timedelta(days=7))
    shell("sync")
    shell("submit", shell.file("mine.txt"), "--no-wait")

    def names(*options):
        return [job["name"] for job in shell.jobs(*options)]

    assert names("--status", "failed") == ["failed.pdf"]
    assert names("--status", "remote") == ["fresh.pdf", "due.pdf"]
    assert names("--account", "local") == names("--limit", 1) == ["mine.txt"]
    assert names("--expiring") == ["due.pdf"]
    table = shell("jobs", "--limit", 2)
    assert len(table.stdout.splitlines()) == 3 and "There are more" in table.stderr
    assert "No jobs match" in shell("jobs", "--status", "saved").stderr


@pytest.mark.parametrize(
    "call",
    [
        "jobs --account nobody",
        "jobs --status done",
        "cancel 7",
        "retry seven",
        "save",
        "export out.xlsx",
        "search",
        "frobnicate",
    ],
)
def test_a_wrong_call_exits_2(shell, call):
    result = shell(*call.split(), status=2)
    assert result.stderr and not result.stdout


def test_help_and_version(shell):
    assert "Exit status" in shell("-h").stdout and __version__ in shell("--version").stdout


def test_settings_that_cannot_be_read_are_named_and_never_replaced(shell):
    shell("jobs")
    shell.home.settings.write_text("{")
    for command in ("jobs", "sync"):
        assert "settings.json can't be read" in shell(command, status=2).stderr


def test_a_damaged_list_is_restored_even_by_jobs(shell, work):
    shell.send(shell.file("a.pdf"))
    shell.home.ledger.write_bytes(b"damage" * 1000)

    result = shell("jobs")
    assert "restored" in result.stderr and "a.pdf" in result.stdout


def test_cancel_stops_a_job_and_retry_runs_it(shell, work):
    shell.send(shell.file("a.pdf"), "--no-wait")
    assert "Cancelled." in shell("cancel", 1).stderr and not work.jobs

    folder = shell("retry", 1).stdout
    assert shell("retry", 1).stdout == folder != "" and len(work.bill) == 1
    assert "It has ended" in shell("cancel", 1).stderr


def test_saving_one_result_starts_no_paid_work(shell, work):
    work.add_job(name="kept.pdf")
    shell("sync")
    shell.send(shell.file("a.pdf"), "--no-wait")

    shell("save", 1)
    assert not work.count("POST", "/uploads")


def test_save_fetches_a_result_or_says_why_not(shell, work):
    work.add_job(name="kept.pdf")
    work.add_job(name="gone.pdf", age=timedelta(days=8))
    shell("sync")

    assert (Path(shell("save", 1).stdout.strip()) / "result.json").is_file()
    assert "expired" in shell("save", 2, status=1).stderr


def test_verify_fetches_again_and_what_has_expired_needs_retry_again(shell, work):
    folder = Path(shell.send(shell.file("a.pdf")).stdout.strip())
    assert "1 checked, 0 damaged" in shell("verify").stderr
    shutil.rmtree(folder)
    result = shell("verify", status=1)
    assert result.stdout.startswith(str(folder)) and "Fetched again" in result.stderr

    shutil.rmtree(folder)
    work.advance(days=8)
    assert "Not fetched again (expired)" in shell("verify", status=1).stderr
    assert "retry --again 1" in shell("retry", 1, status=1).stderr and len(work.bill) == 1
    assert shell("retry", "--again", 1).stdout and len(work.bill) == 2


def test_search_and_export_use_what_is_saved(shell, work, tmp_path):
    shell.send(shell.file("march.pdf", "Reference INV-2024/03"))
    shell.send(shell.file("april.pdf"))

    (hit,) = shell("search", "inv-2024/03", "--limit", 5).stdout.splitlines()
    assert hit.startswith("1\tmarch.pdf") and "INV-2024/03" in hit
    assert "No saved result" in shell("search", "nowhere").stderr
    assert shell("export", tmp_path / "out.xlsx").stdout == f"{tmp_path / 'out.xlsx'}\n"
    assert "april.pdf" in list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.values)[1]
    shell("export", tmp_path / "out.csv", "--batch", "March")
    assert "march.pdf" in (tmp_path / "out.csv").read_text(encoding="utf-8-sig")
    assert ".xlsx or .csv" in shell("export", tmp_path / "out.pdf", status=2).stderr


@pytest.mark.parametrize("command", ["save", "retry"])
def test_a_result_deleted_from_the_archive_is_fetched_again_for_nothing(shell, work, command):
    folder = Path(shell.send(shell.file("a.pdf")).stdout.strip())
    shutil.rmtree(folder)
    assert shell(command, 1).stdout.strip() == str(folder)
    assert (folder / "a.md").exists() and len(work.bill) == 1


def test_jobs_knows_an_account_by_any_name_that_submit_does(shell, ndi):
    shell("account", "add", "Büro", "--service", "ndi", "--url", ndi.url, input=ndi.key)
    shell("submit", shell.file("there.txt"), "--account", "BÜRO")
    shell("submit", shell.file("here.txt"), "--account", "This computer")
    assert [job["name"] for job in shell.jobs("--account", "BÜRO")] == ["there.txt"]
    assert [job["name"] for job in shell.jobs("--account", "This computer")] == ["here.txt"]

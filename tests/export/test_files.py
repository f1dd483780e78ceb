import codecs
import errno
from pathlib import Path

import pytest

from doctray.export import parsed as table_sheets
from doctray.export import placing, xlsx
from doctray.export.writer import export
from doctray.model.problems import Cause, Trouble
from tests.export.building import Opened, csv_rows, extracted, parsed, pipe_table


def unwatched(done: int) -> None:
    pass


def test_csv_is_a_file_for_each_sheet_with_formulas_guarded(tmp_path):
    data = {"=note": "=1+1", "payee": "Müller", "total": "-€5,50", "lines": [{"amount": -23}]}
    done = []
    exported = export(iter([extracted("@a.pdf", data)] * 2), tmp_path / "out.CSV", done.append)
    assert [path.name for path in exported.files] == ["out.CSV", "out - lines.CSV"]
    assert sorted(tmp_path.iterdir()) == sorted(exported.files)
    assert exported.files[0].read_bytes().startswith(codecs.BOM_UTF8)
    row = csv_rows(exported.files[0])[0]
    assert (row["Document"], row["'=note"], row["payee"]) == ("'@a.pdf", "'=1+1", "Müller")
    assert (row["total"], row["total (currency)"]) == ("-5.50", "€")
    assert csv_rows(exported.files[1])[0]["amount"] == "-23"
    assert (done, exported.documents) == ([1, 2], 2)


def test_sheets_left_by_last_weeks_csv_export_are_named_and_kept(tmp_path):
    target, both = tmp_path / "out [1].csv", {"lines": [1], "taxes": [2]}
    first = export([extracted("a.pdf", both)], target, unwatched)
    second = export([extracted("b.pdf", {"lines": [3]})], target, unwatched)
    assert [note for note in second.notes if note not in first.notes] == [
        "Already in the folder, and not part of this export: “out [1] - taxes.csv”."
    ]
    assert csv_rows(tmp_path / "out [1] - taxes.csv")[0]["taxes"] == "2"


def test_an_empty_selection_gives_a_header(tmp_path):
    assert Opened(tmp_path).titles() == ["No.", "Document", "Status", "Reason"]


@pytest.mark.parametrize(
    ("name", "cause"), [("out.xls", Cause.BAD_INPUT), ("absent/out.xlsx", Cause.DISK)]
)
def test_a_bad_target_is_refused_before_any_work(tmp_path, name, cause):
    done = []
    with pytest.raises(Trouble) as raised:
        export([extracted("a.pdf", {"total": 1})], tmp_path / name, done.append)
    assert (raised.value.cause, done) == (cause, [])
    assert raised.value.problem.advice


@pytest.mark.parametrize(("refusals", "name"), [(2, "out.xlsx"), (99, "out (2).xlsx")])
def test_a_held_file_is_waited_for_and_then_left_alone(tmp_path, monkeypatch, refusals, name):
    target, replace, attempts = tmp_path / "out.xlsx", Path.replace, []
    target.write_text("open in Excel")

    def replace_unless_held(path, to):
        attempts.append(to)
        if to == target and len(attempts) <= refusals:
            raise PermissionError(errno.EACCES, "In use")
        return replace(path, to)

    monkeypatch.setattr(Path, "replace", replace_unless_held)
    monkeypatch.setattr(placing, "RETRY_PAUSES", (0, 0, 0))
    exported = export([], target, unwatched)
    assert exported.files == [tmp_path / name]
    assert set(tmp_path.iterdir()) == {target, tmp_path / name}
    assert (name in " ".join(exported.notes)) == (name != target.name)


def test_a_full_disk_leaves_the_last_export_as_it_was(tmp_path, monkeypatch):
    def no_room(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    target = tmp_path / "out.xlsx"
    target.write_text("last week")
    monkeypatch.setattr(placing.os, "fsync", no_room)
    with pytest.raises(Trouble, match="No space left"):
        export([], target, unwatched)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["last week"]


def test_an_overlong_text_is_cut_visibly_and_the_row_goes_on(tmp_path):
    opened = Opened(tmp_path, extracted("a.pdf", {"terms": "😀" * 20_000, "total": 5}))
    (terms,) = opened.column("terms")
    assert terms.endswith("The full text is in the archive folder.]")
    assert len(terms.encode("utf-16-le")) // 2 <= 32_767
    assert opened.column("total") == [5]
    assert "1 cell had to be cut" in opened.notes


def test_any_name_makes_a_sheet_name_that_excel_accepts(tmp_path):
    names = ["a/b:c", "A?B*C", "documents", "History", "'", "x" * 40, "x" * 41]
    opened = Opened(tmp_path, extracted("a.pdf", {name: [1] for name in names}))
    assert opened.book.sheetnames == [
        *("Documents", "a b c", "A B C (2)", "documents (2)", "History (2)", "Sheet"),
        *("x" * 31, "x" * 27 + " (2)"),
    ]


def test_rows_and_links_beyond_excels_limits_are_not_lost(tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx, "MOST_ROWS", 4)
    monkeypatch.setattr(xlsx, "MOST_LINKS", 3)
    opened = Opened(
        tmp_path, *(extracted("a.pdf", {"sums": [n, n + 1, n + 2, n + 3]}) for n in (0, 4))
    )
    assert opened.column("sums", "sums") + opened.column("sums", "sums (2)") == list(range(8))
    assert opened.cells("sums")[1].hyperlink.location == "'sums (2)'!A2"
    assert opened.column("Document", "sums") == ["a.pdf"] * 4
    assert "goes on in “sums (2)”" in opened.notes
    assert "are plain text" in opened.notes


def test_columns_beyond_excels_limit_are_not_lost(tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx, "MOST_COLUMNS", 5)
    opened = Opened(tmp_path, extracted("a.pdf", {"net": 1, "total": 2}))
    assert opened.column("total", "Documents (2)") == [2]


def test_tables_too_many_for_a_sheet_each_share_one(tmp_path, monkeypatch):
    monkeypatch.setattr(table_sheets, "OWN_SHEETS", 1)
    markdown = "\n\n".join(pipe_table("Item ; Amount", f"Ink ; {n}") for n in (1, 2, 3))
    opened = Opened(tmp_path, parsed(tmp_path, "a.pdf", markdown))
    assert opened.cells("Sheet", "Tables")[2].hyperlink.location == "'More tables'!A5"
    assert [
        cell.value
        for cell in opened.book["More tables"]["B"]
        if cell.data_type == "n" and cell.value
    ] == [2, 3]
    assert "The other 2 follow" in opened.notes

"""The job that DocTray is for: 400 invoices into one spreadsheet."""

import asyncio
import csv
import random
import shutil
import subprocess

import openpyxl
import pytest

from doctray.model.rows import Filter
from tests.export.building import csv_rows
from tests.waiting import until


async def export_400_invoices(desk, work, ndi, target):
    """Returns each invoice's total, and the names of those that failed."""
    dice = random.Random(4)
    totals = {f"{number:03}.txt": dice.randrange(100, 999_999) / 100 for number in range(400)}
    for name, total in totals.items():
        desk.file(name, f"Invoice number: {name[:3]}\nTotal: {total:.2f}")
    failing = set(dice.sample(sorted(totals), 12))
    ndi.job_error = lambda name: "parse_failed" if name in failing else None
    await desk.run(work, desk.documents, recipe=desk.engine.recipes.named("Invoice"))
    await desk.engine.library.export(Filter(), target, lambda *_: None)
    return totals, failing


async def test_400_invoices_give_400_rows_whose_totals_equal_the_sources(desk, work, ndi, tmp_path):
    totals, failing = await export_400_invoices(desk, work, ndi, tmp_path / "invoices.xlsx")
    header, *lines = openpyxl.load_workbook(tmp_path / "invoices.xlsx")["Documents"].values
    rows = [dict(zip(header, line, strict=True)) for line in lines]
    assert len(rows) == 400 and len(ndi.bill) == 388
    failed = {row["Document"] for row in rows if row["Status"] == "Failed" and row["Reason"]}
    assert failed == failing
    read = {row["Document"]: row["total"] for row in rows if row["Document"] not in failing}
    assert read == pytest.approx({name: totals[name] for name in totals.keys() - failing})
    assert {row["invoice_number"] for row in rows} == {name[:3] for name in read} | {None}


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice (soffice) is not installed")
async def test_libreoffice_opens_the_400_invoices_with_the_same_values(desk, work, ndi, tmp_path):
    totals, failing = await export_400_invoices(desk, work, ndi, tmp_path / "invoices.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    # In UTF-8, with every text cell in quotes, so that a number can be told from its text.
    as_csv = "csv:Text - txt - csv (StarCalc):44,34,76,1,,1033,true,true,false"
    command = ["soffice", profile, "--headless", "--convert-to", as_csv, "invoices.xlsx"]
    await asyncio.to_thread(subprocess.run, command, cwd=tmp_path, check=True, timeout=90)

    lines = (tmp_path / "invoices.csv").read_text("utf-8").splitlines(keepends=True)
    rows = list(csv.DictReader(lines, quoting=csv.QUOTE_NONNUMERIC))
    assert len(rows) == 400
    read = {row["invoice_number"]: row["total"] for row in rows if row["Status"] != "Failed"}
    assert read == pytest.approx({name[:3]: totals[name] for name in totals.keys() - failing})


async def test_a_saved_result_that_was_cut_short_gives_no_figures(desk, tmp_path):
    files = [desk.file(f"{name}.csv", f"Item,Amount\n{name},120.50") for name in ("cut", "whole")]
    rows = {row.name: row for row in await desk.run(await desk.account(), *files)}
    saved = desk.result(rows["cut.csv"]).markdown_path
    saved.write_bytes(saved.read_bytes().partition(b"0.50")[0])

    exported = await desk.engine.library.export(Filter(), tmp_path / "out.csv", lambda *_: None)
    documents, _index, table = map(csv_rows, exported.files)
    cut = next(row for row in documents if row["Document"] == "cut.csv")
    assert cut["Status"] == "Unreadable" and "has changed" in cut["Reason"]
    assert table == [{"Item": "whole", "Amount": "120.50"}]


async def test_a_cancelled_export_leaves_nothing_behind(desk, tmp_path):
    rows = "".join(f"Item {number},{number}.50\n" for number in range(20_000))
    await desk.run(await desk.account(), desk.file("long.csv", f"Item,Amount\n{rows}"))
    (folder := tmp_path / "exports").mkdir()

    export = desk.engine.library.export(Filter(), folder / "out.xlsx", lambda *_: None)
    exporting = asyncio.create_task(export)
    await until(lambda: any(folder.iterdir()))
    exporting.cancel()
    await asyncio.wait([exporting])
    assert not any(folder.iterdir())

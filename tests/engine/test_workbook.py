"""The job that DocTray is for: 400 invoices into one spreadsheet."""

import random

import openpyxl
import pytest

from doctray.model.rows import Filter


async def test_400_invoices_give_400_rows_whose_totals_equal_the_sources(desk, work, ndi, tmp_path):
    dice = random.Random(4)
    totals = {f"{number:03}.txt": dice.randrange(100, 999_999) / 100 for number in range(400)}
    for name, total in totals.items():
        desk.file(name, f"Invoice number: {name[:3]}\nTotal: {total:.2f}")
    failing = set(dice.sample(sorted(totals), 12))
    ndi.job_error = lambda name: "parse_failed" if name in failing else None
    await desk.run(work, desk.documents, recipe=desk.engine.recipes.named("Invoice"))
    await desk.engine.library.export(Filter(), tmp_path / "invoices.xlsx", lambda *_: None)

    header, *lines = openpyxl.load_workbook(tmp_path / "invoices.xlsx")["Documents"].values
    rows = [dict(zip(header, line, strict=True)) for line in lines]
    assert len(rows) == 400 and len(ndi.bill) == 388
    failed = {row["Document"] for row in rows if row["Status"] == "Failed" and row["Reason"]}
    assert failed == failing
    read = {row["Document"]: row["total"] for row in rows if row["Document"] not in failing}
    assert read == pytest.approx({name: totals[name] for name in totals.keys() - failing})
    assert {row["invoice_number"] for row in rows} == {name[:3] for name in read} | {None}

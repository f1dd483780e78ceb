"""Time and peak memory of one export, on Linux: python -m tests.export.measure KIND SIZE.

KIND is "extracts", with a number of documents, or "pipes" or "html", with megabytes of tables.
"""

import resource
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from doctray.export.documents import Document
from doctray.export.writer import export
from doctray.model.results import page_marker
from tests.export.building import a_list, document, extract_recipe, extracted, pipe_table, saved


def invoices(count: int) -> Iterator[Document]:
    lines = a_list(what="string", quantity="integer", amount="number")
    recipe = extract_recipe(number="string", issued="string", total="string", lines=lines)
    for n in range(count):
        items = [{"what": f"Item {i}", "quantity": i, "amount": n + i / 4} for i in range(10)]
        data = {"number": f"{n:06}", "issued": "22-9-2022", "total": f"{n},80", "lines": items}
        yield extracted(f"invoice-{n}.pdf", data, recipe)


def report(folder: Path, megabytes: int, *, as_html: bool) -> Document:
    """Nothing but tables: forty rows to a page, and a new table every third page."""
    with (folder / "result.md").open("w", encoding="utf-8") as file:
        page = 0
        while file.tell() < megabytes * 1_000_000:
            page += 1
            rows = ["Date ; Company ; City ; Staff ; Amount"] + [
                f"07/{n % 28 + 1:02}/2015 ; Company number {n} ; Long Beach ; {n % 900} ; {n:,}.50"
                for n in range(page * 40, page * 40 + 40)
            ]
            cells = "".join(f"<tr><td>{row.replace(' ; ', '</td><td>')}</td></tr>" for row in rows)
            heading = f"## Part {page}\n\n" if page % 3 == 1 else ""
            table = f"<table>{cells}</table>" if as_html else pipe_table(*rows)
            file.write(f"{page_marker(page)}\n\n{heading}{table}\n\n")
    return document("report.pdf", "parse", saved(folder))


def main(kind: str, size: int) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        is_extracts = kind == "extracts"
        work = invoices(size) if is_extracts else [report(folder, size, as_html=kind == "html")]
        began = time.process_time()
        exported = export(work, folder / "out.xlsx", lambda done: None)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        print(f"{kind} {size}: {time.process_time() - began:.1f} s, {peak} MB", *exported.notes)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))

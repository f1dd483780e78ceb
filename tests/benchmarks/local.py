"""Parsing on this computer, all the way to the archive, beside markitdown."""

import os
import random

from tests import documents
from tests.benchmarks.harness import DOCTRAY, PEER, environment, run
from tests.benchmarks.ledgers import prose


def mixed(root):
    (folder := root / "in").mkdir()
    for number in range(200):
        _write(folder / f"document-{number}", number % 10, random.Random(number))
    for path in folder.iterdir():
        os.utime(path, (0, 0))
    theirs = run([*PEER, "markitdown", folder, root / "peer"]).seconds
    ours = run([*DOCTRAY, "submit", folder], environment(root / "ours")).seconds
    work = "200 mixed documents parsed here"
    yield work, f"markitdown: {theirs:.1f} s", f"{ours:.1f} s", f"{theirs / ours:.1f}× faster"


def _write(stem, kind, chance):
    """Half are PDFs of 1 to 12 pages; the rest are Word, Excel, PowerPoint, HTML and CSV."""

    def table(rows):
        body = [
            [prose(chance, 20), str(chance.randrange(999)), f"{chance.random():.2f}"]
            for _ in range(rows)
        ]
        return [["Item", "Count", "Share"], *body]

    if kind < 5:
        pages = [
            "\n".join(prose(chance, 80) for _ in range(30)) for _ in range(chance.randint(1, 12))
        ]
        documents.pdf(stem.with_suffix(".pdf"), *pages, table=table(5))
    elif kind == 5:
        documents.word(
            stem.with_suffix(".docx"), *(prose(chance, 500) for _ in range(40)), table=table(20)
        )
    elif kind == 6:
        documents.workbook(stem.with_suffix(".xlsx"), {"Figures": table(500)})
    elif kind == 7:
        documents.slides(
            stem.with_suffix(".pptx"), *(prose(chance, 40) for _ in range(12)), table=table(5)
        )
    elif kind == 8:
        paragraphs = "".join(f"<p>{prose(chance, 500)}</p>" for _ in range(60))
        stem.with_suffix(".html").write_text(f"<html><body>{paragraphs}</body></html>")
    else:
        stem.with_suffix(".csv").write_text("\n".join(map(",".join, table(500))))

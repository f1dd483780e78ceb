"""Saved results and source documents, as the archive would hold them."""

from datetime import UTC, datetime

from PySide6.QtGui import QPainter, QPdfWriter

from doctray.model.results import Findings, Manifest, page_marker


def saved(folder, content, source=None, **manifest):
    """`content` is Markdown or `Findings`."""
    is_findings = isinstance(content, Findings)
    main = "findings.json" if is_findings else "document.md"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / main).write_bytes((content.model_dump_json() if is_findings else content).encode())
    usual = {
        "account": {"id": "1", "name": "Work", "service": "filerouter", "url": ""},
        "batch": {"name": "March", "folder": "March"},
        "source": {
            "name": source.name if source else f"{folder.name}.pdf",
            "location": str(source or "https://example.com/report.pdf"),
            "size": source.stat().st_size if source else None,
        },
        "operation": "extract" if is_findings else "parse",
        "idempotency_key": "key",
        "created_at": datetime.now(UTC),
        "main": main,
    }
    (folder / "manifest.json").write_text(Manifest(**usual | manifest).model_dump_json(), "utf-8")
    return folder


def pdf(path, *pages):
    writer = QPdfWriter(str(path))
    writer.setResolution(72)
    with QPainter(writer) as painter:
        for number, text in enumerate(pages):
            if number:
                writer.newPage()
            painter.drawText(100, 400, text)
    return path


def report(pages, paragraphs=12):
    return "\n\n".join(
        f"{page_marker(page)}\n\n## Section {page}\n\n"
        + "\n\n".join(
            f"Sales in region {page}.{n} rose through the quarter, while costs were level and "
            f"the outlook stayed at {page * 100 + n} units."
            for n in range(paragraphs)
        )
        for page in range(1, pages + 1)
    )


def pipe_table(rows):
    lines = (f"| {n:05} | Item {n} | {n}.50 |" for n in range(rows))
    return "\n".join(["| Code | Name | Amount |", "|---|---|--:|", *lines, ""])


def html_table(rows):
    lines = (f"<tr><td>{n:05}</td><td>Item {n}</td><td>{n}.50</td></tr>" for n in range(rows))
    return f"<table><tr><th>Code</th><th>Name</th><th>Amount</th></tr>{''.join(lines)}</table>\n"

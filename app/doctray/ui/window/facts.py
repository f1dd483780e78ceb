"""The Details tab: timings, cost and ids, as text that can be selected and copied."""

import html
from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtGui import QTextOption
from PySide6.QtWidgets import QTextBrowser

from doctray.engine.engine import Engine
from doctray.model.accounts import LOCAL
from doctray.model.jobs import Job
from doctray.model.rows import Entry
from doctray.model.states import FINAL
from doctray.ui.kit import formats
from doctray.ui.kit.theme import PAD, Tone, colour
from doctray.ui.window import words

Fact = tuple[str, object]


class Facts(QTextBrowser):
    def __init__(self, engine: Engine) -> None:
        super().__init__()
        self._engine = engine
        self._shown = ""
        self.setAccessibleName("Details")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.document().setDocumentMargin(PAD)

    def describe(self, entry: Entry) -> None:
        name_style = f'style="color:{colour(Tone.MUTED).name()}; white-space:nowrap"'
        rows = "".join(
            f"<tr><td {name_style}>{html.escape(name)}</td><td>{html.escape(str(value))}</td></tr>"
            for name, value in self._facts(entry)
            if value
        )
        if rows != self._shown:
            self._shown, scrolled = rows, self.verticalScrollBar().value()
            self.setHtml(f'<table cellspacing="0" cellpadding="4">{rows}</table>')
            self.verticalScrollBar().setValue(scrolled)

    def _facts(self, entry: Entry) -> Iterator[Fact]:
        yield "Source", entry.location
        yield "Batch", entry.batch
        yield "Account", entry.account
        yield "Operation", words.operation_title(entry.operation)
        yield "Added", formats.moment(entry.created_at)
        yield "Reason", entry.problem
        if entry.job:
            yield (
                "Repeat",
                entry.repeat and f"Shares the job of {entry.job.source.name}, at no cost.",
            )
            yield from self._of_job(entry.job)
        yield "Request id", entry.problem and entry.problem.request_id
        yield "Row id", entry.id

    def _of_job(self, job: Job) -> Iterator[Fact]:
        is_remote, now = job.account_id != LOCAL, self._engine.clock.now()
        sent = job.sent.at if job.sent else job.started_at
        yield "Recipe", job.recipe.name if job.recipe else "Sent from elsewhere"
        yield "Parser", not is_remote and "Basic: no OCR, and dense tables may be merged."
        yield "Size", job.source.size and formats.size(job.source.size)
        yield "Sent", sent and is_remote and formats.moment(sent)
        if job.status in FINAL:
            yield "Finished", job.finished_at and formats.moment(job.finished_at)
            yield (
                "Took",
                sent and job.finished_at and formats.duration(max(0, job.finished_at - sent)),
            )
        elif sent:
            yield "Running for", formats.duration(max(0, now - sent))
        yield "Cost", formats.cost(job.cost)
        yield "Expires", job.expires_at and formats.moment(job.expires_at)
        yield "Saved in", job.folder and self._engine.rows.path(job.folder)
        yield "On the service", job.erased and "Deleted"
        for output in job.outputs:
            took = "" if output.seconds is None else formats.duration(output.seconds)
            told = [output.state.capitalize(), took, formats.cost(output.cost)]
            yield output.key, output.key and (output.problem or " · ".join(filter(None, told)))
        notes = [*job.notes, *(note for output in job.outputs for note in output.notes)]
        yield from (("Note", note) for note in dict.fromkeys(notes))
        yield "Built on parse", job.source.parsed_as
        yield "Job id", is_remote and job.remote_id
        yield "Idempotency key", job.is_ours and job.key
        yield "SHA-256", job.source.sha256

"""What the five NDI operations are given to work on."""

import json
from dataclasses import dataclass
from typing import Any

from tests.fakes.documents import Document
from tests.fakes.jobs import Job, LinkedFile
from tests.fakes.media import make_pdf
from tests.fakes.pages import Page
from tests.fakes.settings import Settings


@dataclass
class Task:
    job: Job
    job_url: str
    pages: list[Page]
    settings: Settings

    @property
    def document(self) -> Document:
        return self.job.document

    def option(self, path: str, default: Any = None) -> Any:
        """Read a request option by its dotted path, such as "output.formats"."""
        group, _, name = path.rpartition(".")
        options = self.job.options.get(group, {}) if group else self.job.options
        return options.get(name, default)

    def link(self, path: str, content_type: str, content: bytes | dict[str, Any]) -> str:
        """Store a file with the job and return its URL. `path` starts with the file's kind."""
        self.job.files[path] = LinkedFile(content_type, content)
        return f"{self.job_url}/{path}"

    def link_json(self, path: str, content: Any) -> str:
        return self.link(path, "application/json", json.dumps(content).encode())

    def converted_pdf_url(self) -> str | None:
        if not self.settings.linked_content:
            return None
        if self.pages[0].measured_lines is not None:
            return self.link("converted-pdf", "application/pdf", self.document.head)
        texts = {page.number: page.text for page in self.pages}
        drawn = make_pdf(*(texts.get(number, "") for number in range(1, max(texts) + 1)))
        return self.link("converted-pdf", "application/pdf", drawn)

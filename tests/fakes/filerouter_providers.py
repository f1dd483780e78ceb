"""FileRouter's five providers: what each accepts, and what it makes of a document."""

import base64
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from tests.fakes.documents import Document, Failure
from tests.fakes.jobs import Job
from tests.fakes.media import make_png
from tests.fakes.pages import Page, facts_table, html_table, inflate, markdown_table, read_pages
from tests.fakes.settings import MIB, Settings
from tests.fakes.wire import Refusal, new_id, timestamp


@dataclass(frozen=True)
class Provider:
    name: str
    execution: str
    further_outputs: tuple[str, ...]
    page_fields: tuple[str, ...]
    heading: str  # each writes its title differently, so that a compare has something to show
    options: tuple[str, ...] | None = None  # None passes any option on

    @property
    def outputs(self) -> tuple[str, ...]:
        return ("markdown", "metadata", "pages", *self.further_outputs)


LITEPARSE_OPTIONS = (
    *("ocr", "ocrLanguage", "imageMode", "screenshots"),
    *("convertOffice", "includeComplexity", "raw"),
)
PROVIDERS = {
    "llamaparse": Provider(
        "LlamaParse",
        "async",
        ("text", "tables", "images", "json"),
        ("images", "markdown", "metadata", "tables", "text"),
        "# {}",
    ),
    "mistral-ocr": Provider(
        "Mistral OCR",
        "sync",
        ("tables", "images", "json"),
        (
            *("blocks", "confidence", "dimensions", "footer", "header"),
            *("images", "links", "markdown", "tables"),
        ),
        "## {}",
    ),
    "datalab": Provider(
        "Datalab",
        "async",
        ("html", "chunks", "images", "json"),
        ("html", "json", "markdown", "metadata"),
        "**{}**",
    ),
    "liteparse": Provider(
        "LiteParse",
        "sync",
        ("text", "images"),
        ("dimensions", "markdown", "metadata", "text"),
        "{}",
        LITEPARSE_OPTIONS,
    ),
    "pdf-inspector": Provider("PDF Inspector", "sync", (), ("markdown", "metadata"), "### {}", ()),
}
OUTPUTS = tuple(sorted({output for each in PROVIDERS.values() for output in each.outputs}))
CONVERTIBLE_TYPES = {"doc", "docx", "ppt", "pptx", "xls", "xlsx", "odt", "ods", "odp", "csv", "rtf"}
FORBIDDEN_OPTION_WORDS = ("url", "webhook", "file", "key", "organization", "project")
LITEPARSE_PAGE_CAP = 500
SPARSE_PAGE_CHARACTERS = 120


def provider_listing() -> list[dict[str, Any]]:
    return [
        {
            "id": provider_id,
            "name": provider.name,
            "capabilities": {
                "execution": provider.execution,
                "features": ["page-selection"],
                "outputs": provider.outputs,
                "pageFields": provider.page_fields,
            },
        }
        for provider_id, provider in PROVIDERS.items()
    ]


def unsupported_outputs(provider_id: str, outputs: list[str], dialect: str) -> str | None:
    """The complaint about outputs the provider lacks, if there are any."""
    offered = set(PROVIDERS[provider_id].outputs)
    if (provider_id, dialect) == ("datalab", "inline"):
        offered.remove("pages")
    lacking = ", ".join(output for output in outputs if output not in offered)
    return f"{provider_id} has no such output: {lacking}" if lacking else None


def check_options(provider_id: str, options: dict[str, Any]) -> None:
    allowed = PROVIDERS[provider_id].options
    for name in options:
        if allowed is None:
            refused = any(word in name.lower() for word in FORBIDDEN_OPTION_WORDS)
        else:
            refused = name not in allowed
        if refused:
            raise Refusal(400, "bad_request", f"{provider_id} does not take the option {name}")


def provider_failure(message: str) -> Failure:
    return Failure("failed", f"FileRouterError: {message}")


def run_provider(
    execution: Job, settings: Settings, now: float, host_image: Callable[[bytes], str]
) -> dict[str, Any]:
    """One execution's ParseResult. Raises Failure."""
    provider_id, request = execution.provider, execution.options
    pages = _select_pages(execution, settings)
    outputs = _outputs(execution, pages, settings, host_image)
    result = {
        "id": new_id(),
        "provider": provider_id,
        "pageCount": len(pages),
        "outputs": {name: outputs[name]() for name in request["outputs"]},
        "warnings": [
            {"code": "ocr_required", "message": "Little text found", "pageNumber": page.number}
            for page in pages
            if provider_id == "liteparse" and len(page.text) < SPARSE_PAGE_CHARACTERS
        ],
        "timing": timing(execution.created_at, now),
        "usage": {"pages": len(pages)},
    }
    if provider_id == "pdf-inspector":
        result["quality"] = {"score": 1, "scale": 1}
    if provider_id == "llamaparse":
        result["usage"]["credits"] = 3 * len(pages)
    if request.get("includeRaw"):
        result["raw"] = {"file": execution.name}
    return result


def timing(started: float, completed: float) -> dict[str, Any]:
    return {
        "startedAt": timestamp(started),
        "completedAt": timestamp(completed),
        "durationMs": round((completed - started) * 1000),
    }


def _select_pages(execution: Job, settings: Settings) -> list[Page]:
    provider_id, request, document = execution.provider, execution.options, execution.document
    if not _reads(provider_id, document, request.get("providerOptions", {})):
        raise provider_failure(f"{provider_id} cannot read this type of file.")
    try:
        pages = read_pages(document, None, settings.pdf_password)
    except Failure:
        raise provider_failure("The document could not be parsed.") from None
    if provider_id == "pdf-inspector" and (document.size > 50 * MIB or len(pages) > 1000):
        raise provider_failure("The document is over this provider's limits.")
    if numbers := request.get("pages"):
        if max(numbers) > len(pages):
            raise provider_failure("A requested page is past the end of the document.")
        pages = [page for page in pages if page.number in numbers]
    return pages[:LITEPARSE_PAGE_CAP] if provider_id == "liteparse" else pages


def _reads(provider_id: str, document: Document, options: dict[str, Any]) -> bool:
    if provider_id not in ("pdf-inspector", "liteparse"):
        return True
    if document.extension == "pdf" or document.head.startswith(b"%PDF"):
        return True
    return bool(options.get("convertOffice")) and document.extension in CONVERTIBLE_TYPES


def _outputs(
    execution: Job, pages: list[Page], settings: Settings, host_image: Callable[[bytes], str]
) -> dict[str, Callable[[], Any]]:
    """Every output, each made only if it is asked for."""
    provider_id, document = execution.provider, execution.document
    provider, facts, first = PROVIDERS[provider_id], facts_table(document, pages), pages[0].number
    text = "\n\n".join(page.text for page in pages)

    def markdown() -> str:
        table = html_table(facts) if provider_id == "llamaparse" else markdown_table(facts)
        parts = [provider.heading.format(document.name), *(page.markdown for page in pages), table]
        if "images" in execution.options["outputs"]:
            parts.append("![Figure 1](figure-1.png)")
        return inflate("\n\n".join(parts) + "\n", settings.markdown_bytes, document.name)

    def page_record(page: Page) -> dict[str, Any]:
        known = {"markdown": page.markdown, "text": page.text, "metadata": {}}
        wanted = execution.options.get("pageFields", provider.page_fields)
        fields = {name: value for name, value in known.items() if name in wanted}
        return {"pageNumber": page.number, "warnings": [], **fields}

    def image() -> dict[str, Any]:
        png = make_png(document.sha256 + provider_id)
        record = {"id": "figure-1", "name": "figure-1.png", "mimeType": "image/png"}
        if provider_id == "llamaparse":
            return record | {"pageNumber": first, "url": host_image(png)}
        prefix = "data:image/png;base64," if provider_id == "mistral-ocr" else ""
        return record | {"pageNumber": first, "data": prefix + base64.b64encode(png).decode()}

    def metadata() -> dict[str, Any]:
        common = {"engine": {"id": provider_id, "version": "0"}, "sourcePageCount": len(pages)}
        if provider_id != "pdf-inspector":
            return common
        page_lists = {
            name: [] for name in ("pagesNeedingOcr", "pagesWithColumns", "pagesWithTables")
        }
        return common | page_lists | {"confidence": 1, "isComplex": False, "pdfType": "TextBased"}

    return {
        "markdown": markdown,
        "metadata": metadata,
        "text": lambda: text,
        "html": lambda: html_table([[document.name], [text]]),
        "pages": lambda: [page_record(page) for page in pages],
        "tables": lambda: [{"pageNumber": first, "markdown": markdown_table(facts), "rows": facts}],
        "images": lambda: [image()],
        "chunks": lambda: [{"page": page.number, "text": page.text} for page in pages],
        "json": lambda: {"name": document.name, "pages": [page.text for page in pages]},
    }

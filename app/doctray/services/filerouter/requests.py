"""A recipe as a create in either dialect. Providers are always named: the default is all five."""

import json
from pathlib import PurePath
from typing import Any
from urllib.parse import quote

from doctray.model.accounts import Provider
from doctray.model.jobs import Job, Request
from doctray.model.recipes import Recipe, page_ranges
from doctray.model.states import Operation

DOCUMENTS, INLINE = "documents", "inline"
LITEPARSE = "liteparse"

PROVIDERS = (
    Provider(LITEPARSE, "LiteParse", ("text", "images"), "One job at a time; up to 500 pages"),
    Provider("pdf-inspector", "PDF Inspector", (), "PDFs with text; no OCR"),
    Provider("llamaparse", "LlamaParse", ("text", "tables", "images", "json")),
    Provider("mistral-ocr", "Mistral OCR", ("tables", "images", "json")),
    Provider("datalab", "Datalab", ("html", "chunks", "images", "json")),
)
_MOST_PAGES = 1000  # Pages are listed one by one, in a body or header of limited size.


def past_its_limits(recipe: Recipe) -> str | None:
    too_many = len(_pages(recipe)) > _MOST_PAGES
    return f"FileRouter takes up to {_MOST_PAGES:,} chosen pages." if too_many else None


def providers_of(recipe: Recipe) -> tuple[str, ...]:
    return recipe.providers or (PROVIDERS[0].id,)


def file_name_header(name: str) -> dict[str, str]:
    path = PurePath(name)
    short = name if len(name) <= 255 else path.stem[:200] + path.suffix[:20]
    return {"X-FileRouter-Filename": quote(short, safe="")}


def documents_request(job: Job, recipe: Recipe, document_id: str) -> Request:
    entries = [
        _without_empty(
            key=provider,
            provider=provider,
            outputs=["markdown", "pages", *recipe.outputs],
            pages=_pages(recipe),
            providerOptions=_options(provider, job, recipe),
        )
        for provider in still_needed(job, recipe)
    ]
    body = json.dumps({"documentId": document_id, "providers": entries})
    return Request(body, DOCUMENTS, handle={"documentId": document_id})


def inline_request(job: Job, recipe: Recipe) -> Request:
    """For a file, the body holds the headers, and the file itself goes with every send."""
    providers = still_needed(job, recipe)
    several = len(providers) > 1
    operation = Operation.COMPARE if several else Operation.PARSE
    outputs = ["markdown", *([] if "datalab" in providers else ["pages"]), *recipe.outputs]
    options = _without_empty(**{name: _options(name, job, recipe) for name in providers})
    if not job.source.path:
        body = _without_empty(
            operation=operation,
            source={"url": job.source.url},
            outputs=outputs,
            provider=None if several else providers[0],
            providers=providers if several else None,
            pages=_pages(recipe),
            providerOptions=options,
        )
        return Request(json.dumps(body), INLINE)
    values = {
        "Operation": operation,
        "Outputs": ",".join(outputs),
        "Providers" if several else "Provider": ",".join(providers),
        "Pages": ",".join(map(str, _pages(recipe))),
        "Provider-Options": options and quote(json.dumps(options), safe=""),
    }
    headers = {f"X-FileRouter-{name}": value for name, value in values.items() if value}
    return Request(json.dumps(headers | file_name_header(job.source.name)), INLINE, sends_file=True)


def still_needed(job: Job, recipe: Recipe) -> tuple[str, ...]:
    done = {output.key for output in job.outputs if output.inherited}
    return tuple(provider for provider in providers_of(recipe) if provider not in done)


def _options(provider: str, job: Job, recipe: Recipe) -> dict[str, Any]:
    if provider != LITEPARSE:
        return {}
    is_pdf = job.source.name.lower().endswith(".pdf")
    return _without_empty(
        convertOffice=not is_pdf, imageMode="images" in recipe.outputs and "embed"
    )


def _pages(recipe: Recipe) -> list[int]:
    return [page for start, end in page_ranges(recipe.pages) for page in range(start, end + 1)]


def _without_empty(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value}

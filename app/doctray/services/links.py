"""Links that users drop: which a service may fetch itself, and downloading the others here."""

import asyncio
import codecs
import mimetypes
import re
from dataclasses import replace
from email.message import Message
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

import httpx

from doctray.model.jobs import Source
from doctray.model.names import safe_name
from doctray.model.problems import Cause, Trouble, disk_trouble
from doctray.services.http.bodies import looks_like_a_page, receive, too_large
from doctray.services.http.network import Network
from doctray.services.share_links import download_link, is_share_link

_DOCUMENT = re.compile(
    r"\.(pdf|png|jpe?g|tiff?|webp|docx?|pptx?|xls[xmb]?|od[stp]|rtf|epub|[ct]sv|parquet|jsonl?"
    r"|ndjson|txt|md|eml|msg|wav|mp[34]|m4a|mov)$",
    re.IGNORECASE,
)
_SIGNATURES = {b"%PDF": ".pdf", b"\x89PNG": ".png", b"\xff\xd8\xff": ".jpg"}
_TYPES = {
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": ".docx",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": ".xlsx",
    "application/vnd.openxmlformats-officedocument.presentationml.presentation": ".pptx",
}
_OFFICE_PARTS = {b"word/document": ".docx", b"xl/workbook": ".xlsx", b"ppt/presentation": ".pptx"}
_SIGN_IN = re.compile(r"\b(log-?[io]n|sign-?in|sso|saml2?|oauth2?|adfs)\b", re.IGNORECASE)
_PASSWORD_BOX = re.compile(rb"<input[^>]{0,300}type=[\"']?password", re.IGNORECASE)
_MOST_REDIRECTS = 10


def link_source(text: str) -> Source:
    """Raises if it is no link that DocTray can use."""
    try:
        url = httpx.URL(text)
        usable = url.scheme in ("http", "https") and url.host and (url.port or 0) < 65536
    except (httpx.InvalidURL, UnicodeError):
        usable = False
    if not usable:
        raise Trouble.of(Cause.BAD_INPUT, "This is not an http or https link.")
    if url.userinfo:
        raise Trouble.of(
            Cause.BAD_INPUT,
            "The link holds a user name or password.",
            "Download the file and drop it here.",
        )
    name = "".join(filter(str.isprintable, PurePosixPath(url.path).name))[-200:] or url.host
    direct = url.scheme == "https" and _DOCUMENT.search(name) and not is_share_link(text)
    return Source(name, url=text.partition("#")[0], fetch_here=not direct)


async def download(network: Network, source: Source, folder: Path, limit: int) -> Source:
    """Fetch a link without credentials, and name the copy for what it turns out to be."""
    link = source.url or ""
    url = httpx.URL(download_link(link))
    meant_file = bool(_DOCUMENT.search(source.name)) or is_share_link(link)
    sent_to_sign_in = False
    for _ in range(_MOST_REDIRECTS):
        async with network.open(httpx.Request("GET", url), timeout=60) as response:
            if response.has_redirect_location:
                url = _next_hop(url, response.headers["Location"])
                sent_to_sign_in = bool(_SIGN_IN.search(url.host + url.path))
                continue
            _raise_unless_ok(response, limit)
            body = await receive(response.aiter_bytes(), lambda: folder, limit, in_memory=-1)
        assert isinstance(body, Path)
        no_page = meant_file or sent_to_sign_in
        path = await asyncio.to_thread(_named, body, source.name, response.headers, no_page)
        return replace(source, name=path.name, path=str(path))
    raise Trouble.of(Cause.BAD_DOCUMENT, "The link redirects in circles.")


def _next_hop(url: httpx.URL, location: str) -> httpx.URL:
    try:
        return httpx.URL(link_source(str(url.join(location))).url or "")
    except (httpx.InvalidURL, Trouble):
        raise Trouble.of(Cause.BAD_DOCUMENT, "The link redirects to no usable address.") from None


def _raise_unless_ok(response: httpx.Response, limit: int) -> None:
    status = response.status_code
    if status in (401, 403):
        raise _needs_sign_in()
    if status != 200:
        passing = status >= 500 or status in (407, 408, 429)
        cause = Cause.SERVICE_FAULT if passing else Cause.BAD_DOCUMENT
        said = f"{status} {httpx.codes.get_reason_phrase(status)}".strip()
        raise Trouble.of(cause, f"The link answered {said}.", "Check it in a browser.")
    length = response.headers.get("Content-Length", "")
    if length.isdecimal() and int(length) > limit:
        raise too_large(limit)


def _named(path: Path, name: str, headers: httpx.Headers, no_page: bool) -> Path:
    with path.open("rb") as file:
        start = file.read(1 << 18)
    described = Message()
    described["Content-Type"] = headers.get("Content-Type", "application/octet-stream")
    described["Content-Disposition"] = headers.get("Content-Disposition", "")
    name = unquote(described.get_filename() or name)
    kind = described.get_content_type()
    suffix = _suffix_by_content(start)
    is_markup = start.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"<")
    if not suffix and (looks_like_a_page(start) or (kind == "text/html" and is_markup)):
        if no_page or _PASSWORD_BOX.search(start):
            path.unlink()
            raise _needs_sign_in()
        suffix = ".html"
    if _DOCUMENT.search(name) or _suffix(name) in (".html", ".htm"):
        suffix = suffix or _suffix(name)
        name = name.rpartition(".")[0]
    suffix = suffix or _TYPES.get(kind) or mimetypes.guess_extension(kind) or ""
    with disk_trouble("a download"):
        return path.replace(path.with_name(safe_name(name) + suffix))


def _suffix_by_content(start: bytes) -> str | None:
    if start.startswith(b"PK\x03\x04"):
        return next((suffix for part, suffix in _OFFICE_PARTS.items() if part in start), None)
    return next((suffix for mark, suffix in _SIGNATURES.items() if start.startswith(mark)), None)


def _needs_sign_in() -> Trouble:
    return Trouble.of(
        Cause.BAD_DOCUMENT,
        "The link leads to a sign-in or viewer page, not to the document.",
        "Open it in your browser, download the file and drop that here.",
    )


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()

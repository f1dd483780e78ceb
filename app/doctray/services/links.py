"""Links that users drop: which a service may fetch itself, and downloading the others here."""

import asyncio
import mimetypes
import re
from dataclasses import replace
from email.message import Message
from pathlib import Path, PurePosixPath
from urllib.parse import parse_qs, unquote, urlencode, urlsplit

import httpx

from doctray.model.jobs import Source
from doctray.model.names import safe_name
from doctray.model.problems import Cause, Trouble, disk_trouble
from doctray.services.http.bodies import receive
from doctray.services.http.network import Network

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
_GOOGLE_EXPORTS = {"document": "docx", "spreadsheets": "xlsx", "presentation": "pptx"}
_SHARING_HOSTS = re.compile(
    r"(^|\.)((drive|docs)\.google\.com|dropbox\.com|sharepoint\.com|onedrive\.live\.com|1drv\.ms"
    r"|box\.com)$"
)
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
    direct = (
        url.scheme == "https"
        and _DOCUMENT.search(name)
        and not _SHARING_HOSTS.search(url.host)
        and _download_link(text) == text
    )
    return Source(name, url=text.partition("#")[0], fetch_here=not direct)


async def download(network: Network, source: Source, folder: Path, limit: int) -> Source:
    """Fetch a link without credentials, and name the copy for what it turns out to be."""
    url = httpx.URL(_download_link(source.url or ""))
    wants_file = bool(_DOCUMENT.search(source.name) or _SHARING_HOSTS.search(url.host))
    for _ in range(_MOST_REDIRECTS):
        async with network.open(httpx.Request("GET", url), timeout=60) as response:
            if response.has_redirect_location:
                url = _next_hop(url, response.headers["Location"])
                continue
            _raise_unless_ok(response)
            body = await receive(response.aiter_bytes(), lambda: folder, limit, in_memory=-1)
        assert isinstance(body, Path)
        path = await asyncio.to_thread(_named, body, source.name, response.headers, wants_file)
        return replace(source, name=path.name, path=str(path))
    raise Trouble.of(Cause.BAD_DOCUMENT, "The link redirects in circles.")


def _download_link(link: str) -> str:
    """A share link opens a viewer; this is the link to the file behind it."""
    url = urlsplit(link)
    host, query = url.hostname or "", parse_qs(url.query)
    if host == "docs.google.com" and (
        match := re.match(r"/(\w+)/(?:u/\d/)?d/([\w-]{9,})", url.path)
    ):
        kind = _GOOGLE_EXPORTS.get(match[1], "pdf")
        return f"https://docs.google.com/{match[1]}/d/{match[2]}/export?format={kind}"
    if host == "drive.google.com" and (match := re.search(r"(?:/file/d/|[?&]id=)([\w-]+)", link)):
        return f"https://drive.usercontent.google.com/download?id={match[1]}&export=download"
    if re.search(r"(^|\.)dropbox\.com$", host):
        return url._replace(query=urlencode(query | {"dl": ["1"]}, doseq=True)).geturl()
    if host.endswith(".sharepoint.com"):
        return url._replace(query=urlencode(query | {"download": ["1"]}, doseq=True)).geturl()
    if host == "github.com" and re.match(r"/[^/]+/[^/]+/blob/", url.path):
        return link.replace("/blob/", "/raw/", 1)
    return link


def _next_hop(url: httpx.URL, location: str) -> httpx.URL:
    try:
        return httpx.URL(link_source(str(url.join(location))).url or "")
    except (httpx.InvalidURL, Trouble):
        raise Trouble.of(Cause.BAD_DOCUMENT, "The link redirects to no usable address.") from None


def _raise_unless_ok(response: httpx.Response) -> None:
    status = response.status_code
    if status in (401, 403):
        raise _needs_sign_in()
    if status != 200:
        cause = Cause.SERVICE_FAULT if status >= 500 or status == 429 else Cause.BAD_DOCUMENT
        said = f"{status} {httpx.codes.get_reason_phrase(status)}".strip()
        raise Trouble.of(cause, f"The link answered {said}.", "Check it in a browser.")


def _named(path: Path, name: str, headers: httpx.Headers, wants_file: bool) -> Path:
    with path.open("rb") as file:
        start = file.read(1 << 18)
    described = Message()
    described["Content-Type"] = headers.get("Content-Type", "application/octet-stream")
    described["Content-Disposition"] = headers.get("Content-Disposition", "")
    name = unquote(described.get_filename() or name)
    kind = described.get_content_type()
    suffix = next((s for mark, s in _SIGNATURES.items() if start.startswith(mark)), None)
    is_page = start.lstrip()[:14].lower().startswith((b"<!doctype html", b"<html"))
    if not suffix and (is_page or (kind == "text/html" and start.lstrip().startswith(b"<"))):
        if wants_file or _PASSWORD_BOX.search(start):
            path.unlink()
            raise _needs_sign_in()
        suffix = ".html"
    if _DOCUMENT.search(name) or _suffix(name) in (".html", ".htm"):
        suffix = suffix or _suffix(name)
        name = name.rpartition(".")[0]
    suffix = suffix or _TYPES.get(kind) or mimetypes.guess_extension(kind) or ""
    with disk_trouble("a download"):
        return path.replace(path.with_name(safe_name(name) + suffix))


def _needs_sign_in() -> Trouble:
    return Trouble.of(
        Cause.BAD_DOCUMENT,
        "The link leads to a sign-in or viewer page, not to the document.",
        "Open it in your browser, download the file and drop that here.",
    )


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()

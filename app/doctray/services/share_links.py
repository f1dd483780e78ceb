"""A share link opens a viewer. These know such links, and the link to the file behind one."""

import re
from urllib.parse import parse_qs, urlencode, urlsplit

_GOOGLE_EXPORTS = {"document": "docx", "spreadsheets": "xlsx", "presentation": "pptx"}
_SHARING_HOSTS = re.compile(
    r"(^|\.)((drive|docs|drive\.usercontent)\.google\.com|dropbox\.com|sharepoint\.com"
    r"|onedrive\.live\.com|1drv\.ms|box\.com)$"
)


def is_share_link(link: str) -> bool:
    return bool(_SHARING_HOSTS.search(urlsplit(link).hostname or "")) or download_link(link) != link


def download_link(link: str) -> str:
    url = urlsplit(link)
    host, query = url.hostname or "", parse_qs(url.query)

    def with_flag(name: str) -> str:
        return url._replace(query=urlencode(query | {name: ["1"]}, doseq=True)).geturl()

    if host == "docs.google.com" and (
        match := re.match(r"/(\w+)/(?:u/\d/)?d/([\w-]{9,})", url.path)
    ):
        kind = _GOOGLE_EXPORTS.get(match[1], "pdf")
        return f"https://docs.google.com/{match[1]}/d/{match[2]}/export?format={kind}"
    if host == "drive.google.com" and (match := re.search(r"(?:/file/d/|[?&]id=)([\w-]+)", link)):
        # `confirm` passes the page that says a large file wasn't scanned.
        wanted = {"id": match[1], "export": "download", "confirm": "t"}
        wanted |= {"resourcekey": query["resourcekey"][0]} if "resourcekey" in query else {}
        return f"https://drive.usercontent.google.com/download?{urlencode(wanted)}"
    if re.search(r"(^|\.)dropbox\.com$", host):
        return with_flag("dl")
    if host.endswith(".sharepoint.com"):
        return with_flag("download")
    if host == "github.com" and re.match(r"/[^/]+/[^/]+/blob/", url.path):
        return link.replace("/blob/", "/raw/", 1)
    return link

"""The zip of XML parts that a DOCX, XLSX or PPTX file is."""

import posixpath
import re
from collections.abc import Mapping
from io import BytesIO
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from doctray.services.local.parser.outcome import past_limit

MAX_UNPACKED_MB = 512
_MEDIA = re.compile(r"(?:^|/)(?:media|Pictures|embeddings)/[^/]+$")


class Package:
    def __init__(self, data: bytes) -> None:
        self._zip = ZipFile(BytesIO(data))
        self.names = frozenset(self._zip.namelist())
        parts = (part for part in self._zip.infolist() if not _MEDIA.search(part.filename))
        if sum(part.file_size for part in parts) > MAX_UNPACKED_MB * 2**20:
            raise past_limit(f"its text unpacks to more than {MAX_UNPACKED_MB} MB")

    def read(self, name: str) -> bytes:
        return self._zip.read(name)

    def xml(self, name: str) -> Element:
        return ElementTree.fromstring(self.read(name))

    @property
    def main(self) -> str:
        return self.related("", "officeDocument")[0]

    @property
    def picture_count(self) -> int:
        return sum(bool(_MEDIA.search(name)) and "embeddings/" not in name for name in self.names)

    def links(self, part: str) -> dict[str, tuple[str, str]]:
        """The kind and name of each part that this one refers to, by the id that it uses."""
        if links_name(part) not in self.names:
            return {}
        return {
            link.attrib["Id"]: (
                link.attrib["Type"].rpartition("/")[2],
                posixpath.normpath(
                    posixpath.join("/", posixpath.dirname(part), unquote(link.attrib["Target"]))
                ).lstrip("/"),
            )
            for link in self.xml(links_name(part))
        }

    def related(self, part: str, kind: str) -> list[str]:
        return [name for found, name in self.links(part).values() if found == kind]

    def rewritten(self, changes: Mapping[str, bytes]) -> bytes:
        """A copy with these parts added or replaced, and without pictures and attachments."""
        kept = (name for name in self.names if name not in changes and not _MEDIA.search(name))
        return zipped({**{name: self.read(name) for name in kept}, **changes})


def zipped(parts: Mapping[str, bytes]) -> bytes:
    packed = BytesIO()
    with ZipFile(packed, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return packed.getvalue()


def links_name(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def link_attribute(element: Element) -> str:
    """The name of its `r:id`, whose namespace differs between strict and ordinary files."""
    return next((name for name in element.attrib if name.endswith("}id")), "")

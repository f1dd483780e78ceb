"""Received documents: hashed whole, kept only in part."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

KEPT_BYTES = 1_000_000


class Failure(Exception):
    """Why a job that was accepted ends as failed."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message


@dataclass(frozen=True)
class Document:
    name: str
    head: bytes
    size: int
    sha256: str
    url: str | None = None
    unreachable: bool = False

    @classmethod
    def of(cls, name: str, content: bytes | str, url: str | None = None) -> "Document":
        data = content.encode() if isinstance(content, str) else content
        return cls(name, data[:KEPT_BYTES], len(data), hashlib.sha256(data).hexdigest(), url)

    @classmethod
    def at(cls, url: str, name: str | None, web: dict[str, bytes | str | None]) -> "Document":
        """The document a URL stands for. Nothing is ever fetched."""
        name = name or unquote(urlsplit(url).path.rpartition("/")[2]) or "document"
        content = web.get(url, f"Text of the linked document {name}")
        if content is None:
            return cls(name, b"", 0, "", url, unreachable=True)
        return cls.of(name, content, url)

    @property
    def extension(self) -> str:
        return extension_of(self.name)


def extension_of(name: str) -> str:
    return PurePosixPath(name).suffix.lower().lstrip(".")


class Receiver:
    """Takes a document in pieces."""

    def __init__(self) -> None:
        self.size = 0
        self._head = bytearray()
        self._hash = hashlib.sha256()

    def add(self, piece: bytes) -> None:
        self.size += len(piece)
        self._hash.update(piece)
        self._head += piece[: KEPT_BYTES - len(self._head)]

    def document(self, name: str) -> Document:
        return Document(name, bytes(self._head), self.size, self._hash.hexdigest())


def is_valid_name(name: str, longest: int) -> bool:
    return 1 <= len(name) <= longest and not re.search(r"[\x00-\x1f\x7f]", name)

"""Reading a FileRouter request: what both dialects ask of bytes, links, keys and bodies."""

import hashlib
import ipaddress
import mimetypes
import re
from dataclasses import dataclass
from typing import Any, Literal, TypeVar
from urllib.parse import unquote, urlsplit

from pydantic import BaseModel, ConfigDict, ValidationError

from tests.fakes.documents import Document, Receiver, is_valid_name
from tests.fakes.filerouter_providers import OUTPUTS, PROVIDERS
from tests.fakes.wire import Call, Refusal

LARGEST_UPLOAD = 100_000_000
LARGEST_JSON = 64 * 1024
MULTIPART_THRESHOLD = 5 * 1024 * 1024

ProviderId = Literal[tuple(PROVIDERS)]
Output = Literal[OUTPUTS]


class Strict(BaseModel):
    """Fields default to None without allowing it, so that an explicit null is refused."""

    model_config = ConfigDict(extra="forbid", strict=True, defer_build=True)


Model = TypeVar("Model", bound=Strict)


@dataclass(frozen=True)
class Received:
    document: Document
    content_type: str
    etag: str

    @property
    def fingerprint(self) -> tuple[str, ...]:
        return self.document.name, self.content_type, self.document.url or self.etag


def validate(model: type[Model], body: Any, code: str = "invalid_request") -> Model:
    try:
        return model.model_validate(body if isinstance(body, dict) else {})
    except ValidationError as error:
        first = error.errors()[0]
        raise Refusal(400, code, f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None


def is_json(call: Call) -> bool:
    if len(call.raw_json) > LARGEST_JSON:
        raise Refusal(413, "request_too_large", "JSON bodies are limited to 64 KiB")
    return call.http.content_type == "application/json"


def idempotency_key(call: Call, wrong_length_code: str) -> str:
    if "Idempotency-Key" not in call.request.headers:
        raise Refusal(400, "invalid_request", "idempotency-key: the header is required")
    key = call.request.headers["Idempotency-Key"].strip()
    if not 8 <= len(key) <= 255:
        raise Refusal(400, wrong_length_code, "The idempotency key must be 8 to 255 characters")
    return key


def check_uuid(text: str, code: str) -> None:
    if not re.fullmatch(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", text):
        raise Refusal(400, code, "The id must be a UUID")


def check_public(url: str, code: str) -> None:
    try:
        parts = urlsplit(url)
    except ValueError:
        raise Refusal(400, code, "The link is not a URL") from None
    host = parts.hostname or "localhost"
    try:
        is_private = not ipaddress.ip_address(host).is_global
    except ValueError:
        # The real server mistakes these names for private IPv6 addresses.
        is_private = host == "localhost" or host.startswith(("fc", "fd"))
    if is_private or parts.scheme not in ("http", "https"):
        raise Refusal(400, code, "The link must be a public web address")


def content_type_of(name: str) -> str:
    return mimetypes.guess_type(name)[0] or "application/octet-stream"


async def receive_bytes(call: Call) -> Received:
    name, limit = _file_name(call), LARGEST_UPLOAD
    too_large = Refusal(413, "upload_too_large", f"Uploads are limited to {limit} bytes")
    if (call.http.content_length or 0) > limit:
        raise too_large
    receiver, md5 = Receiver(), hashlib.md5(usedforsecurity=False)
    async for piece in call.http.content.iter_any():
        receiver.add(piece)
        md5.update(piece)
        if receiver.size > limit:
            raise too_large
    if not receiver.size:
        raise Refusal(400, "empty_document", "The upload has no bytes")
    # A large body of unknown length is stored in parts, which gives it another fingerprint.
    in_parts = call.http.content_length is None and receiver.size > MULTIPART_THRESHOLD
    content_type = call.request.headers.get("X-FileRouter-Content-Type") or content_type_of(name)
    return Received(receiver.document(name), content_type, md5.hexdigest() + "-2" * in_parts)


def _file_name(call: Call) -> str:
    encoded = call.request.headers.get("X-FileRouter-Filename", "document")
    try:
        name = re.split(r"[/\\]", unquote(encoded, errors="strict"))[-1]
    except UnicodeDecodeError:
        name = ""
    if re.search(r"%(?![0-9A-Fa-f]{2})", encoded) or not is_valid_name(name, 255):
        raise Refusal(400, "invalid_document_filename", "The file name is not acceptable")
    return name

"""Streams a multipart upload.

aiohttp's own reader gives up on file names that real servers take, such as "a; b; c.pdf".
"""

import re
from collections.abc import AsyncIterator

from aiohttp import StreamReader

from tests.fakes.documents import Document, Receiver
from tests.fakes.wire import Call, Refusal, invalid


async def receive_form(call: Call, max_bytes: int) -> tuple[Document, dict[str, str]]:
    """Read a multipart body into its `file` part and its other fields."""
    content_type = call.request.headers.get("Content-Type", "")
    boundary = re.match(r'multipart/form-data;.*boundary="?([^";]+)', content_type)
    if not boundary:
        raise invalid("The body must be multipart/form-data")
    delimiter, body = b"\r\n--" + boundary[1].encode(), _Body(call.http.content)
    document, fields = None, {}
    await body.text_before(delimiter)
    while await body.text_before(b"\r\n") != "--":
        headers = await body.text_before(b"\r\n\r\n")
        name = re.search(r'; name="([^"]*)"', headers)
        if not name:
            raise invalid("A part of the form has no name")
        if name[1] != "file":
            fields[name[1]] = await body.text_before(delimiter)
            continue
        receiver = Receiver()
        async for piece in body.pieces_before(delimiter):
            receiver.add(piece)
            if receiver.size > max_bytes:
                raise Refusal(413, "file_too_large", f"Files are limited to {max_bytes} bytes")
        file_name = re.search(r'; filename="(.*)"', headers)
        document = receiver.document(re.sub(r'\\([\\"])', r"\1", file_name[1]) if file_name else "")
    if document is None:
        raise invalid("The form has no part named file")
    return document, fields


class _Body:
    def __init__(self, stream: StreamReader) -> None:
        self._stream = stream
        # The first boundary has no line break before it, unlike the others.
        self._unread = b"\r\n"

    async def pieces_before(self, marker: bytes) -> AsyncIterator[bytes]:
        while marker not in self._unread:
            more = await self._stream.readany()
            if not more and (marker, self._unread) == (b"\r\n", b"--"):
                more = marker  # the line break after the last boundary is optional
            if not more:
                raise invalid("The form ends too early")
            yield self._unread[: -len(marker)]
            self._unread = self._unread[-len(marker) :] + more
        piece, _, self._unread = self._unread.partition(marker)
        yield piece

    async def text_before(self, marker: bytes) -> str:
        pieces = [piece async for piece in self.pieces_before(marker)]
        return b"".join(pieces).decode(errors="replace")

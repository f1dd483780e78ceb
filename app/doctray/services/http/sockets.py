"""The event loop's own sockets for httpcore. Its default, anyio, doubles the cost of a request."""

import asyncio
import ssl
from collections.abc import Callable
from typing import Any, cast

import httpcore

_WORTH_A_SEND = 1 << 16
_MOST_UNREAD = 1 << 18
_NEXT_ADDRESS_AFTER = 0.25  # So that a network with broken IPv6 still connects.


class Sockets(httpcore.AsyncNetworkBackend):
    async def connect_tcp(
        self, host: str, port: int, timeout: float | None = None, *_: Any, **__: Any
    ) -> httpcore.AsyncNetworkStream:
        try:
            async with asyncio.timeout(timeout):
                connected = await asyncio.get_running_loop().create_connection(
                    _Socket, host, port, happy_eyeballs_delay=_NEXT_ADDRESS_AFTER
                )
        except (OSError, UnicodeError) as error:
            raise httpcore.ConnectError from error
        return connected[1]


class _Socket(asyncio.Protocol, httpcore.AsyncNetworkStream):
    """Unlike asyncio's streams it gives what arrived before a reset, such as an early refusal."""

    _transport: asyncio.Transport
    _tcp: asyncio.Transport  # Only this is paused: TLS within TLS would drop what it holds back.

    def __init__(self) -> None:
        self._unread = bytearray()
        self._unsent = b""
        self._is_full = False
        self._has_ended = False  # Nothing more will arrive.
        self._is_closed = False
        self._error: Exception | None = None
        self._changed = asyncio.Event()

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        self._send()
        if not self._unread:
            await self._until(self._is_readable, timeout)
        if self._error and not self._unread:
            raise httpcore.ReadError from self._error
        data = bytes(self._unread[:max_bytes])
        del self._unread[:max_bytes]
        if not self._unread:
            self._tcp.resume_reading()
        return data

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        """A small request leaves in one piece, when its answer is asked for."""
        self._unsent += buffer
        if len(self._unsent) >= _WORTH_A_SEND:
            self._send()
            await self._until(lambda: not self._is_full or self._has_ended, timeout)
        if self._has_ended:
            raise httpcore.WriteError from self._error

    async def start_tls(
        self,
        ssl_context: ssl.SSLContext,
        server_hostname: str | None = None,
        timeout: float | None = None,
    ) -> httpcore.AsyncNetworkStream:
        try:
            if self._is_readable():  # It would pass for the answer, with no certificate behind it.
                raise ssl.SSLError
            async with asyncio.timeout(timeout):
                secure = await asyncio.get_running_loop().start_tls(
                    self._transport, self, ssl_context, server_hostname=server_hostname
                )
        except (OSError, UnicodeError) as error:
            await self.aclose()
            raise httpcore.ConnectError from error
        if secure is None:  # It was cut just as the handshake ended.
            raise httpcore.ConnectError
        self._transport = secure
        return self

    async def aclose(self) -> None:
        if not self._is_closed:  # Python 3.11 may raise if it is.
            self._transport.abort()

    def get_extra_info(self, info: str) -> Any:
        if info == "is_readable":
            return self._is_readable()
        return self._transport.get_extra_info(info)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = self._tcp = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self._unread += data
        if len(self._unread) > _MOST_UNREAD:
            self._tcp.pause_reading()
        self._changed.set()

    def eof_received(self) -> None:
        self._has_ended = True
        self._changed.set()

    def connection_lost(self, error: Exception | None) -> None:
        self._error = None if self._has_ended else error
        self._has_ended = self._is_closed = True
        self._changed.set()

    def pause_writing(self) -> None:
        self._is_full = True

    def resume_writing(self) -> None:
        self._is_full = False
        self._changed.set()

    def _is_readable(self) -> bool:
        return bool(self._unread) or self._has_ended

    def _send(self) -> None:
        if self._unsent and not self._has_ended:
            self._transport.write(self._unsent)
        self._unsent = b""

    async def _until(self, is_ready: Callable[[], bool], timeout: float | None) -> None:
        try:
            async with asyncio.timeout(timeout):
                while not is_ready():
                    self._changed.clear()
                    await self._changed.wait()
        except TimeoutError:
            raise httpcore.TimeoutException from None

"""Two loopback origins on a thread and event loop of their own."""

import asyncio
import os
import socket
import ssl
import threading
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

from aiohttp import web

from tests.fakes.wire import Answer, Hangup, Origin

T = TypeVar("T")
Handler = Callable[[Origin, web.BaseRequest], Awaitable[web.StreamResponse]]

HOST = "127.0.0.1"
LARGEST_HEADER = 128 * 1024


class LoopbackServer:
    def __init__(self, handler: Handler, port: int, tls: ssl.SSLContext | None) -> None:
        self._handler = handler
        self._tls = tls
        self._sockets: dict[Origin, socket.socket] = {"api": _bind(port), "storage": _bind(0)}
        self._ports = {origin: bound.getsockname()[1] for origin, bound in self._sockets.items()}
        self._listening: list[tuple[asyncio.Server, web.Server]] = []
        # Not asyncio.new_event_loop(): under Qt tests the loop policy may be qasync's.
        self.loop = asyncio.SelectorEventLoop()
        self._thread = threading.Thread(target=self.loop.run_forever, name="fake", daemon=True)
        self._thread.start()
        self.listen()

    def url(self, origin: Origin) -> str:
        return f"{'https' if self._tls else 'http'}://{HOST}:{self._ports[origin]}"

    def call(self, function: Callable[[], T]) -> T:
        """Run `function` on the server's thread, which owns all of a fake's state."""
        if threading.current_thread() is self._thread:
            return function()

        async def run() -> T:
            return function()

        return self._wait_for(run())

    def listen(self) -> None:
        self._wait_for(self._listen())

    def stop_listening(self) -> None:
        self._wait_for(self._stop_listening())

    def close(self) -> None:
        self._wait_for(self._shut_down())
        self.loop.call_soon_threadsafe(self.loop.stop)
        self._thread.join()
        self.loop.close()

    def _wait_for(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self.loop).result()

    async def _listen(self) -> None:
        if self._listening:
            return
        for origin, bound in self._sockets.items():
            http = web.Server(
                partial(self._handler, origin), access_log=None, max_field_size=LARGEST_HEADER
            )
            listener = await self.loop.create_server(http, sock=bound, backlog=1024, ssl=self._tls)
            self._listening.append((listener, http))

    async def _stop_listening(self) -> None:
        if not self._listening:
            return
        for bound in self._sockets.values():
            self.loop.remove_reader(bound)
        # A connection accepted a moment ago needs these turns of the loop to show up below.
        for _ in range(3):
            await asyncio.sleep(0)
        for listener, http in self._listening:
            listener.close()
            for connection in http.connections:
                if connection.transport:
                    connection.transport.abort()
        self._listening.clear()
        await asyncio.sleep(0)
        # Bound but not listening: connections are refused, and nobody else is given the port.
        self._sockets = {origin: _bind(port) for origin, port in self._ports.items()}

    async def _shut_down(self) -> None:
        await self._stop_listening()
        for bound in self._sockets.values():
            bound.close()
        handlers = asyncio.all_tasks() - {asyncio.current_task()}
        for task in handlers:
            task.cancel()
        await asyncio.gather(*handlers, return_exceptions=True)
        await self.loop.shutdown_asyncgens()
        await self.loop.shutdown_default_executor()


def _bind(port: int) -> socket.socket:
    bound = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    if os.name == "posix":
        bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    bound.bind((HOST, port))
    return bound


def hang_up(http: web.BaseRequest) -> web.StreamResponse:
    """Close the connection. aiohttp still wants a response, which goes nowhere."""
    if http.transport:
        http.transport.close()
    return web.Response()


async def send(http: web.BaseRequest, answer: Answer, *, cut: bool = False) -> web.StreamResponse:
    """Send an answer, or with `cut` only its headers and the start of its body."""
    headers = dict(answer.headers)
    if answer.content_type:
        headers["Content-Type"] = answer.content_type
    if isinstance(answer.body, bytes) and not cut:
        return web.Response(status=answer.status, body=answer.body, headers=headers)
    if not answer.body:
        return hang_up(http)

    response = web.StreamResponse(status=answer.status, headers=headers)
    try:
        if isinstance(answer.body, bytes):
            response.content_length = len(answer.body)
            await response.prepare(http)
            await response.write(answer.body[: len(answer.body) // 2])
        else:
            await response.prepare(http)
            async for chunk in answer.body:
                await response.write(chunk[: len(chunk) // 2] if cut else chunk)
                if cut:
                    break
    except (Hangup, ConnectionError):
        cut = True
    if cut:
        hang_up(http)
    return response

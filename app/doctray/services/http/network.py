"""Finds a request its connection: one that is idle, or a new one by way of the right proxy."""

import asyncio
import urllib.request
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from ipaddress import ip_address
from pathlib import Path
from typing import TYPE_CHECKING

import httpx

from doctray.model.problems import Cause
from doctray.services.http.trust import Trust

if TYPE_CHECKING:
    from doctray.services.http.line import Line

Origin = tuple[str, str, int | None]


def origin_of(url: httpx.URL) -> Origin:
    return url.scheme, url.host, url.port


def is_loopback(url: httpx.URL) -> bool:
    try:
        return url.host == "localhost" or ip_address(url.host).is_loopback
    except ValueError:
        return False


async def _no_proxy() -> str | None:
    return None


class Network:
    """Sends exactly what it is given: no cookies, no redirects, no .netrc."""

    def __init__(
        self, ca_file: Path | None = None, proxy: Callable[[], Awaitable[str | None]] = _no_proxy
    ) -> None:
        self._trust = Trust(ca_file)
        self._manual_proxy = proxy
        self._proxies: dict[Origin, str | None] = {}
        # Kept here, because httpx's own pool slows with every connection that it holds.
        self._idle: dict[Origin, list[Line]] = defaultdict(list)

    @asynccontextmanager
    async def open(self, request: httpx.Request, timeout: float) -> AsyncIterator[httpx.Response]:
        origin = origin_of(request.url)
        line = await self._idle_line(origin) or await self._new_line(request.url)
        try:
            response = await line.send(request, timeout)
            try:
                yield response
            finally:
                await response.aclose()
        except BaseException as error:
            await line.close()
            if not (trouble := line.trouble(error)):
                raise
            # Look again next time: a laptop that changes network changes proxy.
            self._proxies.pop(origin, None)
            if trouble.cause is Cause.OFFLINE:
                self._trust.forget()
            raise trouble from None
        if response.is_error and request.method != "GET":
            # A server that refuses a body unread may reset the connection under the next request.
            await line.close()
        else:
            self._idle[origin].append(line)

    async def close(self) -> None:
        for idle in list(self._idle.values()):
            while idle:
                await idle.pop().close()

    async def _idle_line(self, origin: Origin) -> "Line | None":
        idle = self._idle[origin]
        while idle:
            if (line := idle.pop()).is_usable:
                return line
            await line.close()
        return None

    async def _new_line(self, url: httpx.URL) -> "Line":
        from doctray.services.http.line import Line  # httpcore would add 30 ms to every start.

        proxy = await self._proxy_for(url)
        is_secure = url.scheme == "https" or (proxy or "").lower().startswith("https:")
        return Line(url, proxy, await self._trust.context() if is_secure else None)

    async def _proxy_for(self, url: httpx.URL) -> str | None:
        if url.scheme == "http" and is_loopback(url):
            return None  # A proxy would see the key in the clear.
        if (origin := origin_of(url)) not in self._proxies:
            manual = await self._manual_proxy()
            self._proxies[origin] = manual or await asyncio.to_thread(_system_proxy, url)
        return self._proxies[origin]


def _system_proxy(url: httpx.URL) -> str | None:
    proxies = urllib.request.getproxies()
    address = proxies.get(url.scheme) or proxies.get("all")
    if not address or urllib.request.proxy_bypass(url.netloc.decode()):
        return None
    return address if "://" in address else f"http://{address}"

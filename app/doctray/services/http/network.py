"""Connections: TLS verified through the OS, proxies, and the step at which one failed."""

import asyncio
import socket
import ssl
import urllib.request
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from ipaddress import ip_address
from pathlib import Path

import httpx
import truststore

from doctray import __version__
from doctray.model.problems import Cause, Problem, Trouble

Origin = tuple[str, str, int | None]

_HEADERS = {"User-Agent": f"DocTray/{__version__}", "Accept": "*/*", "Accept-Encoding": "gzip"}
_ONE_CONNECTION = httpx.Limits(max_connections=1, keepalive_expiry=30)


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
        self._ca_file = ca_file
        self._manual_proxy = proxy
        self._tls: ssl.SSLContext | None = None
        self._proxies: dict[Origin, str | None] = {}
        # A pool of one connection each, because httpx's own pool slows with every one it holds.
        self._idle: dict[Origin, list[httpx.AsyncHTTPTransport]] = defaultdict(list)

    @asynccontextmanager
    async def open(self, request: httpx.Request, timeout: float) -> AsyncIterator[httpx.Response]:
        for name, value in _HEADERS.items():
            request.headers.setdefault(name, value)
        limits = httpx.Timeout(timeout, connect=min(timeout, 15))
        request.extensions["timeout"] = limits.as_dict()
        origin = origin_of(request.url)
        idle = self._idle[origin]
        transport = idle.pop() if idle else await self._transport(request.url)
        try:
            response = await transport.handle_async_request(request)
            try:
                response.request = request
                yield response
            finally:
                await response.aclose()
        except BaseException as error:
            await transport.aclose()
            if isinstance(error, httpx.RequestError | ssl.SSLError):
                # Look again next time: a laptop that changes network changes proxy.
                raise _failed_step(error, request.url, self._proxies.pop(origin, None)) from None
            raise
        if response.is_error and request.method != "GET":
            # A server that refuses a body unread may reset the connection under the next request.
            await transport.aclose()
        else:
            idle.append(transport)

    async def close(self) -> None:
        for idle in list(self._idle.values()):
            while idle:
                await idle.pop().aclose()

    async def _transport(self, url: httpx.URL) -> httpx.AsyncHTTPTransport:
        if self._tls is None:
            self._tls = await asyncio.to_thread(_tls_context, self._ca_file)
        origin = origin_of(url)
        if url.scheme == "http" and is_loopback(url):
            self._proxies[origin] = None  # A proxy would see the key in the clear.
        elif origin not in self._proxies:
            manual = await self._manual_proxy()
            self._proxies[origin] = manual or await asyncio.to_thread(_system_proxy, url)
        try:
            address = self._proxies[origin]
            secure = address and address.startswith("https:")
            proxy = (
                httpx.Proxy(address, ssl_context=self._tls if secure else None) if address else None
            )
            return httpx.AsyncHTTPTransport(self._tls, limits=_ONE_CONNECTION, proxy=proxy)
        except (ValueError, ImportError, httpx.InvalidURL):
            raise _offline(
                "The proxy's address can't be used.", "Enter an http proxy in Settings."
            ) from None


def _tls_context(ca_file: Path | None) -> ssl.SSLContext:
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        if ca_file:
            context.load_verify_locations(ca_file)
    except OSError:
        raise _offline(
            f"The certificate file {ca_file} can't be read.", "Choose a PEM file in Settings."
        ) from None
    return context


def _system_proxy(url: httpx.URL) -> str | None:
    proxies = urllib.request.getproxies()
    address = proxies.get(url.scheme) or proxies.get("all")
    if not address or urllib.request.proxy_bypass(url.netloc.decode()):
        return None
    return address if "://" in address else f"http://{address}"


def _failed_step(error: Exception, url: httpx.URL, proxy: str | None) -> Trouble:
    causes: list[BaseException] = [error]
    while deeper := causes[-1].__cause__ or causes[-1].__context__:
        causes.append(deeper)
    if isinstance(error, httpx.ProxyError):
        return _offline(
            f"The proxy refused to connect to {url.host} ({error}).",
            "Check the proxy, and its user name and password, in Settings.",
        )
    if not isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
        what = "went silent" if isinstance(error, httpx.TimeoutException) else "was cut"
        return Trouble.of(Cause.SERVICE_FAULT, f"The connection to {url.host} {what}.")
    for cause in causes:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return _offline(
                f"The certificate of {url.host} isn't trusted: {cause.verify_message}.",
                "If your office inspects traffic, choose its certificate file in Settings.",
            )
    if any(type(cause) is ssl.SSLError for cause in causes):
        return _offline(f"The TLS handshake with {url.host} failed.", "Check the address.")
    peer = f"the proxy {httpx.URL(proxy).host}" if proxy else url.host
    if any(isinstance(cause, socket.gaierror) for cause in causes):
        return _offline(f"Can't find {peer}: the name doesn't resolve.", "Check your network.")
    return _offline(f"Can't connect to {peer}.", "Check your network.")


def _offline(message: str, advice: str) -> Trouble:
    return Trouble(Problem(Cause.OFFLINE, message, advice), refused=True)

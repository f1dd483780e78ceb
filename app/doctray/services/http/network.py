"""Connections: their reuse, proxies, and the step at which one failed."""

import asyncio
import socket
import ssl
import urllib.request
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from ipaddress import ip_address
from pathlib import Path

import httpcore
import httpx

from doctray import __version__
from doctray.model.problems import Cause, Problem, Trouble
from doctray.services.http.sockets import Sockets
from doctray.services.http.trust import Trust

Origin = tuple[str, str, int | None]
_Connection = httpcore.AsyncConnectionInterface

_HEADERS = [
    (b"User-Agent", f"DocTray/{__version__}".encode()),
    (b"Accept", b"*/*"),
    (b"Accept-Encoding", b"gzip"),
]
_KEPT_OPEN = 30
_FAILURES = (
    httpcore.NetworkError,
    httpcore.ProtocolError,
    httpcore.ProxyError,
    httpcore.TimeoutException,
    httpx.DecodingError,
)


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
        self._idle: dict[Origin, list[_Connection]] = defaultdict(list)

    @asynccontextmanager
    async def open(self, request: httpx.Request, timeout: float) -> AsyncIterator[httpx.Response]:
        origin, outgoing = origin_of(request.url), _outgoing(request, timeout)
        connection = await self._reused(origin) or await self._new(request.url, outgoing.url.origin)
        try:
            answer = await connection.handle_async_request(outgoing)
            try:
                yield httpx.Response(
                    answer.status, headers=answer.headers, stream=_Body(answer), request=request
                )
            finally:
                await answer.aclose()
        except BaseException as error:
            await connection.aclose()
            if isinstance(error, httpcore.ConnectError):
                self._trust.forget()
            if isinstance(error, _FAILURES):
                # Look again next time: a laptop that changes network changes proxy.
                raise _failed_step(error, request.url, self._proxies.pop(origin, None)) from None
            raise
        if answer.status >= 400 and request.method != "GET":
            # A server that refuses a body unread may reset the connection under the next request.
            await connection.aclose()
        else:
            self._idle[origin].append(connection)

    async def close(self) -> None:
        for idle in list(self._idle.values()):
            while idle:
                await idle.pop().aclose()

    async def _reused(self, origin: Origin) -> _Connection | None:
        idle = self._idle[origin]
        while idle:
            connection = idle.pop()
            if connection.is_available() and not connection.has_expired():
                return connection
            await connection.aclose()
        return None

    async def _new(self, url: httpx.URL, to: httpcore.Origin) -> _Connection:
        origin = origin_of(url)
        if url.scheme == "http" and is_loopback(url):
            address = None  # A proxy would see the key in the clear.
        elif origin in self._proxies:
            address = self._proxies[origin]
        else:
            address = await self._manual_proxy() or await asyncio.to_thread(_system_proxy, url)
        self._proxies[origin] = address
        is_secure = url.scheme == "https" or (address or "").lower().startswith("https:")
        tls = await self._trust.context() if is_secure else None
        try:
            return httpcore.AsyncConnectionPool(
                ssl_context=tls,
                proxy=_proxy(httpx.Proxy(address), tls) if address else None,
                keepalive_expiry=_KEPT_OPEN,
                network_backend=Sockets(),
            ).create_connection(to)
        except (ValueError, ImportError, httpx.InvalidURL):
            raise _offline(
                "The proxy's address can't be used.", "Enter an http proxy in Settings."
            ) from None


class _Body(httpx.AsyncByteStream):
    def __init__(self, answer: httpcore.Response) -> None:
        self._answer = answer

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self._answer.aiter_stream()


def _outgoing(request: httpx.Request, timeout: float) -> httpcore.Request:
    given = request.headers.raw
    named = {name.lower() for name, _ in given}
    assert isinstance(request.stream, httpx.AsyncByteStream)
    return httpcore.Request(
        request.method,
        _address(request.url),
        headers=[*given, *(usual for usual in _HEADERS if usual[0].lower() not in named)],
        content=request.stream,
        extensions={"timeout": {"connect": min(timeout, 15), "read": timeout, "write": timeout}},
    )


def _address(url: httpx.URL) -> httpcore.URL:
    return httpcore.URL(
        scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path
    )


def _proxy(proxy: httpx.Proxy, tls: ssl.SSLContext | None) -> httpcore.Proxy:
    is_secure = proxy.url.scheme == "https"
    return httpcore.Proxy(
        _address(proxy.url), proxy.raw_auth, ssl_context=tls if is_secure else None
    )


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
    if isinstance(error, httpcore.ProxyError):
        return _offline(
            f"The proxy refused to connect to {url.host} ({error}).",
            "Check the proxy, and its user name and password, in Settings.",
        )
    if not isinstance(error, httpcore.ConnectError):
        what = "went silent" if isinstance(error, httpcore.TimeoutException) else "was cut"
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

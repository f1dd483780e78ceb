"""One connection: httpx's requests and responses, carried by httpcore, and why one failed."""

import socket
import ssl
from collections.abc import AsyncIterator

import httpcore
import httpx

from doctray import __version__
from doctray.model.problems import Cause, Trouble, offline
from doctray.services.http.sockets import Sockets

_USUAL_HEADERS = [
    (b"User-Agent", f"DocTray/{__version__}".encode()),
    (b"Accept", b"*/*"),
    (b"Accept-Encoding", b"gzip"),
]
_KEPT_OPEN = 30
_LONGEST_CONNECT = 15


class Line:
    """It connects with its first request, and takes one at a time."""

    def __init__(self, url: httpx.URL, proxy: str | None, tls: ssl.SSLContext | None) -> None:
        self._host = url.host
        self._proxy = proxy
        try:
            self._connection = httpcore.AsyncConnectionPool(
                ssl_context=tls,
                proxy=_proxy(httpx.Proxy(proxy), tls) if proxy else None,
                keepalive_expiry=_KEPT_OPEN,
                network_backend=Sockets(),
            ).create_connection(_address(url).origin)
        except (ValueError, ImportError, httpx.InvalidURL):
            raise offline(
                "The proxy's address can't be used.", "Enter an http proxy in Settings."
            ) from None

    @property
    def is_usable(self) -> bool:
        return self._connection.is_available() and not self._connection.has_expired()

    async def send(self, request: httpx.Request, timeout: float) -> httpx.Response:
        given = request.headers.raw
        named = {name.lower() for name, _ in given}
        limits = {"connect": min(timeout, _LONGEST_CONNECT), "read": timeout, "write": timeout}
        answer = await self._connection.handle_async_request(
            httpcore.Request(
                request.method,
                _address(request.url),
                headers=given + [pair for pair in _USUAL_HEADERS if pair[0].lower() not in named],
                content=request.stream,
                extensions={"timeout": limits},
            )
        )
        return httpx.Response(
            answer.status, headers=answer.headers, stream=_Body(answer), request=request
        )

    async def close(self) -> None:
        await self._connection.aclose()

    def trouble(self, error: BaseException) -> Trouble | None:
        """The step that failed, if the error is the connection's."""
        match error:
            case httpcore.ProxyError():
                return offline(
                    f"The proxy refused to connect to {self._host} ({error}).",
                    "Check the proxy, and its user name and password, in Settings.",
                )
            case httpcore.ConnectError():
                return self._not_connected(error.__cause__)
            case httpcore.TimeoutException():
                what = "went silent"
            case httpcore.NetworkError() | httpcore.ProtocolError() | httpx.DecodingError():
                what = "was cut"
            case _:
                return None
        return Trouble.of(Cause.SERVICE_FAULT, f"The connection to {self._host} {what}.")

    def _not_connected(self, cause: BaseException | None) -> Trouble:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return offline(
                f"The certificate of {self._host} isn't trusted: {cause.verify_message}.",
                "If your office inspects traffic, choose its certificate file in Settings.",
            )
        if type(cause) is ssl.SSLError:
            return offline(f"The TLS handshake with {self._host} failed.", "Check the address.")
        peer = f"the proxy {httpx.URL(self._proxy).host}" if self._proxy else self._host
        if isinstance(cause, socket.gaierror):
            return offline(f"Can't find {peer}: the name doesn't resolve.", "Check your network.")
        return offline(f"Can't connect to {peer}.", "Check your network.")


class _Body(httpx.AsyncByteStream):
    def __init__(self, answer: httpcore.Response) -> None:
        self._answer = answer

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self._answer.aiter_stream()

    async def aclose(self) -> None:
        await self._answer.aclose()


def _address(url: httpx.URL) -> httpcore.URL:
    return httpcore.URL(
        scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path
    )


def _proxy(proxy: httpx.Proxy, tls: ssl.SSLContext | None) -> httpcore.Proxy:
    own_tls = tls if proxy.url.scheme == "https" else None
    return httpcore.Proxy(_address(proxy.url), proxy.raw_auth, ssl_context=own_tls)

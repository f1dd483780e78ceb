"""The rest of an office's network, on loopback: a site that links point at, and a proxy.

with Web() as web:
    link = web.serve("/q3.pdf", make_pdf("Third quarter"), "application/pdf")
"""

import base64
import selectors
import socket
import ssl
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HOST = "127.0.0.1"
HTML = "text/html; charset=utf-8"


def certified(authority, host=HOST):
    """A server's TLS context, with a certificate from this trustme authority."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(host).configure_cert(context)
    return context


@dataclass(frozen=True)
class Visit:
    method: str
    target: str  # With its query. For a proxy, the host and port that were asked for.
    headers: dict[str, str]


class _Server:
    """Hands every request to `_answer`, each on a thread of its own."""

    def __enter__(self):
        self.visits: list[Visit] = []
        server = self

        class Handler(BaseHTTPRequestHandler):
            def visit(self):
                server.visits.append(Visit(self.command, self.path, dict(self.headers)))
                with suppress(ConnectionError):  # The client has seen enough.
                    server._answer(self)

            do_GET = do_POST = do_DELETE = do_CONNECT = visit

            def log_message(self, *_):
                pass

        self._http = ThreadingHTTPServer((HOST, 0), Handler)
        self.url = f"http://{HOST}:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    def _answer(self, request):
        raise NotImplementedError


def _send(request, status, headers, body=b""):
    request.send_response(status)
    for name, value in ({"Content-Length": len(body)} | headers).items():
        if value is not None:
            request.send_header(name, value)
    request.end_headers()
    request.wfile.write(body)


class Web(_Server):
    def __init__(self):
        self._pages = {}

    def serve(self, path, body, content_type="application/octet-stream", status=200, headers=None):
        """Give the link to it. The path "*" stands for all others; a None header is left out."""
        body = body.encode() if isinstance(body, str) else body
        headers = {"Content-Type": content_type} | (headers or {})
        self._pages[path.partition("?")[0]] = status, headers, body
        return self.url + path

    def redirect(self, path, to):
        return self.serve(path, b"", status=302, headers={"Location": to})

    def _answer(self, request):
        request.rfile.read(int(request.headers.get("Content-Length", 0)))
        page = self._pages.get(request.path.partition("?")[0]) or self._pages.get("*")
        _send(request, *(page or (404, {})))


class Proxy(_Server):
    """Tunnels with CONNECT, and to this computer only."""

    def __init__(self, user=None, password=None):
        self._login = user and "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()
        self.blocks = False

    def _answer(self, request):
        host, _, port = request.path.rpartition(":")
        if self._login and request.headers.get("Proxy-Authorization") != self._login:
            return _send(request, 407, {"Proxy-Authenticate": 'Basic realm="office"'})
        if self.blocks or request.command != "CONNECT" or host != HOST:
            return _send(request, 403, {"Content-Type": HTML}, b"<html>Blocked by policy</html>")
        with socket.create_connection((HOST, int(port))) as upstream:
            _send(request, 200, {"Content-Length": None})
            _relay(request.connection, upstream)


def _relay(one, other):
    with selectors.DefaultSelector() as selector:
        selector.register(one, selectors.EVENT_READ, other)
        selector.register(other, selectors.EVENT_READ, one)
        while True:
            for ready, _ in selector.select():
                if not (data := ready.fileobj.recv(1 << 16)):
                    return
                ready.data.sendall(data)

"""Servers that hang up, go silent or answer early, in the clear and over TLS."""

import asyncio
import os
import socket
import ssl
import struct
from contextlib import asynccontextmanager

import httpx
import pytest
import trustme

from doctray.model.problems import Trouble
from doctray.services.http.network import Network
from tests.web import HOST, certified

OK = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"
TUNNEL = b"HTTP/1.1 200 Connected\r\n\r\n"
UNTIL_CLOSED = b"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n"
on_linux = pytest.mark.skipif("sys.platform != 'linux'", reason="Its trusted store is a file.")


@pytest.fixture(scope="module")
def authority():
    return trustme.CA()


@pytest.fixture
def certificate(authority):
    return certified(authority)


@pytest.fixture(params=["http", "https"])
def tls(request, certificate):
    return certificate if request.param == "https" else None


@pytest.fixture
def proxies():
    """Holds the proxy's address, once a test has put it there."""
    return [None]


@pytest.fixture
async def network(authority, proxies, tmp_path):
    async def proxy():
        return proxies[-1]

    authority.cert_pem.write_to_path(tmp_path / "office.pem")
    yield (network := Network(tmp_path / "office.pem", proxy))
    await network.close()


@asynccontextmanager
async def server(answer, tls):
    """`answer(writer)` is awaited for each request. Gives the address, and every connection."""
    connections = []

    async def serve(reader, writer):
        connections.append(writer)
        while line := await reader.readline():
            if line == b"\r\n" and await answer(writer) == "stop":
                return

    listener = await asyncio.start_server(serve, HOST, ssl=tls)
    try:
        port = listener.sockets[0].getsockname()[1]
        yield f"{'https' if tls else 'http'}://{HOST}:{port}", connections
    finally:
        listener.close()
        for writer in connections:
            if not writer.is_closing():
                writer.transport.abort()


async def agree(writer):
    writer.write(OK)


async def fetch(network, url, content=None, timeout=30):
    request = httpx.Request("POST" if content else "GET", url, content=content)
    async with network.open(request, timeout) as response:
        return response.status_code, await response.aread()


def reset(writer):
    at_once = struct.pack("ii", 1, 0)
    writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, at_once)
    writer.transport.abort()


async def test_a_connection_serves_on_until_the_server_says_goodbye(network, tls):
    async with server(agree, tls) as (url, connections):
        assert [await fetch(network, url) for _ in range(3)] == [(200, b"ok")] * 3
        (first,) = connections

        first.write(b"HTTP/1.1 408 Request Timeout\r\nContent-Length: 0\r\n\r\n")
        first.close()
        await first.wait_closed()
        async with server(agree, tls) as (elsewhere, _):
            await fetch(network, elsewhere)  # By its end, the goodbye has arrived.

        assert await fetch(network, url) == (200, b"ok")
        assert len(connections) == 2


async def test_a_refusal_in_the_middle_of_an_upload_is_heard(network):
    async def refuse(writer):
        writer.write(b"HTTP/1.1 413 Too Large\r\nContent-Length: 9\r\n\r\ntoo large")
        writer.write_eof()
        return "stop"

    async def endless():
        while True:
            yield bytes(1 << 20)

    async with server(refuse, None) as (url, _):
        assert await fetch(network, url, endless()) == (413, b"too large")


async def test_a_download_waits_for_a_slow_disk_and_arrives_whole(network, tls):
    document = os.urandom(1 << 20) * 32

    async def pour(writer):
        writer.write(UNTIL_CLOSED + document)
        writer.close()

    async with (
        server(pour, tls) as (url, _),
        network.open(httpx.Request("GET", url), 30) as response,
    ):
        received = bytearray()
        async for chunk in response.aiter_bytes():
            await asyncio.to_thread(received.extend, chunk)
    assert received == document


async def test_a_download_that_is_cut_is_not_taken_for_whole(network, tls):
    async def begin(writer):
        writer.write(UNTIL_CLOSED + b"the first half")

    async with server(begin, tls) as (url, connections):
        with pytest.raises(Trouble, match="was cut"):
            async with network.open(httpx.Request("GET", url), 30) as response:
                async for _ in response.aiter_bytes():
                    reset(connections[0])


@pytest.mark.parametrize("size", [400_000, 700_000, 1_000_000])
async def test_a_download_through_an_https_proxy_keeps_its_end(network, proxies, certificate, size):
    document, tunnels = os.urandom(size), []

    async def be_the_proxy_and_then_the_site(writer):
        if not tunnels:
            tunnels.append(writer.transport)
            writer.write(TUNNEL)
            return await writer.start_tls(certificate)
        writer.write(UNTIL_CLOSED + document)
        tunnels[0].close()

    async with server(be_the_proxy_and_then_the_site, certificate) as (url, _):
        proxies.append(url)
        async with network.open(httpx.Request("GET", url), 30) as response:
            received = bytearray()
            async for chunk in response.aiter_bytes():
                received += chunk
                await asyncio.sleep(0.01)  # The pace of a slow disk.
    assert received == document


async def test_what_a_proxy_says_before_the_handshake_is_not_the_services_answer(network, proxies):
    async def answer_in_its_place(writer):
        writer.write(TUNNEL.ljust(1 << 16) + OK)  # Past what is read with the proxy's own answer.
        return "stop"

    async with server(answer_in_its_place, None) as (url, _):
        proxies.append(url)
        with pytest.raises(Trouble, match="handshake"):
            await fetch(network, url.replace("http:", "https:"), timeout=2)


@pytest.mark.parametrize("content", [None, bytes(32 << 20)], ids=["asking", "uploading"])
async def test_a_server_that_goes_silent_is_given_up(network, content):
    async def ignore(_):
        return "stop"

    async with server(ignore, None) as (url, _):
        with pytest.raises(Trouble, match="went silent") as failure:
            await fetch(network, url, content, timeout=0.3)
    assert not failure.value.refused


async def test_a_host_name_that_cannot_be_one_is_a_failure_to_connect(network):
    with pytest.raises(Trouble, match="Can't connect to a"):
        await fetch(network, "https://a..test/")


@on_linux
async def test_the_systems_authorities_are_read_once_however_many_connect(
    network, certificate, monkeypatch
):
    readings, read = [], ssl.SSLContext.set_default_verify_paths
    monkeypatch.setattr(
        ssl.SSLContext, "set_default_verify_paths", lambda self: readings.append(read(self))
    )
    async with server(agree, certificate) as (url, connections):
        await asyncio.gather(*(fetch(network, url) for _ in range(8)))
    assert len(connections) > 1 and len(readings) == 1


@on_linux
async def test_an_authority_installed_after_a_refusal_counts_without_a_restart(
    authority, certificate, tmp_path, monkeypatch
):
    network, store = Network(), tmp_path / "system.pem"
    trustme.CA().cert_pem.write_to_path(store)
    monkeypatch.setenv("SSL_CERT_FILE", str(store))
    async with server(agree, certificate) as (url, _):
        with pytest.raises(Trouble, match="isn't trusted"):
            await fetch(network, url)
        authority.cert_pem.write_to_path(store, append=True)
        assert await fetch(network, url) == (200, b"ok")
    await network.close()

"""Private certificate authorities, proxies and block pages, and a test that names what failed."""

import socket
from dataclasses import replace

import pytest
import trustme

from doctray.model.problems import Cause, Trouble
from doctray.model.states import ResultState, Status
from tests.fakes import FakeNace, FakeNdi
from tests.web import HOST, HTML, Proxy, certified

SERVICES = ("ndi", "nace", "filerouter")


@pytest.fixture(scope="module")
def authority():
    return trustme.CA()


@pytest.fixture
def ca_file(authority, tmp_path):
    authority.cert_pem.write_to_path(tmp_path / "office.pem")
    return tmp_path / "office.pem"


@pytest.fixture
def inspected(authority):
    """A service as an office's TLS inspection shows it. Nace Console has two hosts to reach."""
    with FakeNace(tls=certified(authority, HOST)) as fake:
        yield fake


@pytest.fixture
def proxy():
    with Proxy() as proxy:
        yield proxy


async def failed_step(desk, account, key=None):
    with pytest.raises(Trouble) as failure:
        await desk.engine.accounts.test(account, key)
    return failure.value.problem


def tunnels(proxy):
    return {f"https://{visit.target}" for visit in proxy.visits}


async def test_a_private_authority_is_refused_until_its_file_is_chosen(desk, inspected, ca_file):
    account = await desk.account(inspected)
    await desk.drop(account, desk.file("a.pdf"))
    problem = await failed_step(desk, account)
    assert "certificate of 127.0.0.1 isn't trusted" in problem.message
    assert not inspected.requests and (await desk.rows())[0].status is not Status.FAILED

    await desk.engine.set_network(ca_file, "")
    await desk.row_where(lambda row: row.result is ResultState.SAVED)


@pytest.mark.skipif("sys.platform != 'linux'", reason="Only there is the system's store a file.")
async def test_an_authority_that_the_system_trusts_needs_no_setting(
    desk, inspected, ca_file, monkeypatch
):
    monkeypatch.setenv("SSL_CERT_FILE", str(ca_file))
    await desk.engine.accounts.test(await desk.account(inspected))
    assert [request.status for request in inspected.requests] == [200]


async def test_the_authoritys_file_does_not_excuse_another_hosts_certificate(
    desk, authority, ca_file
):
    await desk.engine.set_network(ca_file, "")
    with FakeNdi(tls=certified(authority, "other.example.test")) as fake:
        assert "isn't trusted" in (await failed_step(desk, await desk.account(fake))).message


async def test_a_file_that_holds_no_certificate_is_named(desk, inspected):
    await desk.engine.set_network(desk.file("notes.txt"), "")
    problem = await failed_step(desk, await desk.account(inspected))
    assert "notes.txt can't be read" in problem.message


@pytest.mark.parametrize("whose", ["manual", "system"])
async def test_a_whole_job_goes_through_the_proxy(
    desk, inspected, ca_file, proxy, monkeypatch, whose
):
    if whose == "system":
        monkeypatch.setenv("https_proxy", proxy.url)
    await desk.engine.set_network(ca_file, proxy.url if whose == "manual" else "")
    (row,) = await desk.run(await desk.account(inspected), desk.file("a.pdf"))

    assert row.result is ResultState.SAVED
    assert tunnels(proxy) == {inspected.url, inspected.storage_url}
    assert inspected.key not in str(proxy.visits)


async def test_the_systems_exceptions_go_past_its_proxy(
    desk, inspected, ca_file, proxy, monkeypatch
):
    monkeypatch.setenv("https_proxy", proxy.url)
    monkeypatch.setenv("no_proxy", HOST)
    await desk.engine.set_network(ca_file, "")
    await desk.engine.accounts.test(await desk.account(inspected))
    assert inspected.requests and not proxy.visits


async def test_a_key_is_never_shown_to_a_proxy_in_the_clear(desk, ndi, proxy):
    await desk.engine.set_network(None, proxy.url)
    await desk.engine.accounts.test(await desk.account(ndi))
    assert ndi.requests and not proxy.visits


async def test_a_proxy_that_wants_a_password_says_so_and_takes_it(desk, inspected, ca_file):
    account = await desk.account(inspected)
    with Proxy("OFFICE\\analyst", "p@ss:w/rd") as proxy:
        await desk.engine.set_network(ca_file, proxy.url, "OFFICE\\analyst", "a wrong one")
        problem = await failed_step(desk, account)
        assert "407" in problem.message and "password" in problem.advice
        assert "wrong" not in str(problem)

        await desk.engine.set_network(ca_file, proxy.url, "OFFICE\\analyst", "p@ss:w/rd")
        await desk.engine.accounts.test(account)
    assert [request.status for request in inspected.requests] == [200]


async def test_a_proxy_that_blocks_or_is_away_is_named(desk, inspected, ca_file, proxy, dead_host):
    account = await desk.account(inspected)
    proxy.blocks = True
    await desk.engine.set_network(ca_file, proxy.url)
    assert "The proxy refused to connect" in (await failed_step(desk, account)).message

    await desk.engine.set_network(ca_file, dead_host)
    assert "Can't connect to the proxy" in (await failed_step(desk, account)).message


@pytest.mark.parametrize("status", [200, 302, 403])
async def test_a_block_page_is_taken_neither_for_the_service_nor_for_a_bad_key(
    desk, account, fake, web, status
):
    web.serve("*", "<html>Blocked</html>", HTML, status, {"Location": "/sign-in"})
    problem = await failed_step(desk, replace(account, url=web.url), fake.key)

    assert problem.cause is Cause.SERVICE_FAULT
    assert "page" in problem.message and "proxy" in problem.advice
    assert "/sign-in" not in [visit.target for visit in web.visits]


async def test_each_step_of_a_connection_has_words_of_its_own(desk, ndi, dead_host, monkeypatch):
    def no_such_name(*_, **__):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    async def failure_at(url, **changes):
        return (await failed_step(desk, replace(account, url=url, **changes), ndi.key)).message

    account = await desk.account(ndi)
    monkeypatch.setattr(socket, "getaddrinfo", no_such_name)
    assert "the name doesn't resolve" in await failure_at("https://ndi.example.test")
    assert "TLS handshake" in await failure_at(ndi.url.replace("http:", "https:"))
    assert "is not Nace Console" in await failure_at(ndi.url, service="nace")
    ndi.revoke(ndi.key)
    assert "did not accept your key" in await failure_at(ndi.url)
    assert "Can't connect to 127.0.0.1" in await failure_at(dead_host)

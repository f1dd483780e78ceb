import socket

import pytest

from tests.desk import REMOTE_FAKES
from tests.web import HOST, Web


@pytest.fixture
def fake(request):
    """The service under test. This computer needs none."""
    if request.param == "local":
        yield None
    else:
        with REMOTE_FAKES[request.param]() as fake:
            yield fake


@pytest.fixture
async def account(desk, fake):
    return await desk.account(fake)


@pytest.fixture
def web():
    with Web() as web:
        yield web


@pytest.fixture
def dead_host():
    """An address that refuses connections. It is kept, so that nothing else is given its port."""
    with socket.socket() as silent:
        silent.bind((HOST, 0))
        yield f"http://{HOST}:{silent.getsockname()[1]}"


def pytest_generate_tests(metafunc):
    """A test runs on each of its module's SERVICES, unless `steps.on` names others."""
    if "fake" in metafunc.fixturenames:
        services = getattr(metafunc.function, "services", None) or metafunc.module.SERVICES
        metafunc.parametrize("fake", services, indirect=True)

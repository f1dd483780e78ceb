import pytest

from tests.ui.analyst import Analyst


@pytest.fixture
async def analyst(qapp, desk):
    analyst = Analyst(desk)
    await analyst.open()
    yield analyst
    await analyst.close()


@pytest.fixture
async def work(desk, ndi):
    """An account called "work" on the fake NDI."""
    return await desk.account(ndi)

"""Fake document services: real HTTP servers on loopback.

    with FakeNdi(job_seconds=0.1) as fake:
        ...  # point a client at fake.url with fake.key, then check fake.bill

`settings.py` lists what can be set, `runner.py` and `service.py` what a test can do to one.
`python -m tests.fakes` starts one to try the window against.
"""

from tests.fakes.filerouter import FakeFileRouter
from tests.fakes.media import make_pdf
from tests.fakes.nace import FakeNace
from tests.fakes.ndi import FakeNdi

__all__ = ["FakeFileRouter", "FakeNace", "FakeNdi", "make_pdf"]

"""Fake document services: real HTTP servers on loopback. `settings.py` lists what can be set."""

from tests.fakes.media import make_pdf
from tests.fakes.ndi import FakeNdi

__all__ = ["FakeNdi", "make_pdf"]

"""Which requests go wrong, and how."""

import random
from collections.abc import Callable
from dataclasses import dataclass

from tests.fakes.wire import Request

KINDS = ("429", "5xx", "html", "cut", "stall", "lost")
PORTAL = "portal"  # A network's sign-in page, with status 200. It is no part of chaos.
UNROUTED = "unrouted"  # A web framework's own 404. Nor is this.


@dataclass
class Fault:
    kind: str
    after_work: bool | None = None
    method: str | None = None
    path: str | None = None
    times: float = 1

    def __post_init__(self) -> None:
        if self.kind not in (*KINDS, PORTAL, UNROUTED):
            raise ValueError(f"Unknown fault {self.kind!r}; choose from {', '.join(KINDS)}")
        if self.kind == "429":
            self.after_work = False
        elif self.after_work is None:
            self.after_work = self.kind in ("cut", "stall", "lost")


class Faults:
    def __init__(self) -> None:
        self.planned: list[Fault] = []
        self.interruptions: list[tuple[str, str, Callable[[], object]]] = []
        self.rate = 0.0
        self.kinds = KINDS
        self.dice = random.Random(0)

    def interrupt(self, request: Request) -> None:
        for each in [each for each in self.interruptions if request.matches(*each[:2])]:
            self.interruptions.remove(each)
            each[2]()

    def draw(self, request: Request) -> Fault | None:
        for fault in self.planned:
            if fault.times > 0 and request.matches(fault.method, fault.path):
                fault.times -= 1
                return fault
        if self.rate and self.dice.random() < self.rate:
            kind = self.dice.choice(self.kinds)
            return Fault(kind, self.dice.random() < 0.5 if kind in ("5xx", "html") else None)
        return None

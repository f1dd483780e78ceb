"""Which requests go wrong, and how."""

import random
import re
from dataclasses import dataclass

from tests.fakes.wire import Request

KINDS = ("429", "5xx", "html", "cut", "stall", "lost")


@dataclass
class Fault:
    kind: str
    after_work: bool | None = None
    method: str | None = None
    path: str | None = None
    times: float = 1

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise ValueError(f"Unknown fault {self.kind!r}; choose from {', '.join(KINDS)}")
        if self.kind == "429":
            self.after_work = False
        elif self.after_work is None:
            self.after_work = self.kind in ("cut", "stall", "lost")

    def matches(self, request: Request) -> bool:
        if self.method and self.method.upper() != request.method:
            return False
        return self.times > 0 and bool(re.search(self.path or "", request.path))


class Faults:
    def __init__(self) -> None:
        self.planned: list[Fault] = []
        self.rate = 0.0
        self.kinds = KINDS
        self.dice = random.Random(0)

    def draw(self, request: Request) -> Fault | None:
        for fault in self.planned:
            if fault.matches(request):
                fault.times -= 1
                return fault
        if self.rate and self.dice.random() < self.rate:
            kind = self.dice.choice(self.kinds)
            return Fault(kind, self.dice.random() < 0.5 if kind in ("5xx", "html") else None)
        return None

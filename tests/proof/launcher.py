"""The real `doctray` command, with its waits shortened.

With BREAK_THE_REPLAY set, each create goes out under a new key, which is the mistake that the
proof is there to catch.
"""

import os
from dataclasses import replace
from uuid import uuid4

from doctray.cli.commands import doctray
from doctray.model.clock import Clock

PACE = 0.05


def break_the_replay():
    from doctray.services.registry import ADAPTERS

    def under_a_new_key(create):
        return lambda self, job, *rest: create(self, replace(job, key=str(uuid4())), *rest)

    for adapter in ADAPTERS.values():
        adapter.create = under_a_new_key(adapter.create)


if __name__ == "__main__":
    if os.environ.get("BREAK_THE_REPLAY"):
        break_the_replay()
    doctray(prog_name="doctray", obj=Clock(PACE))

"""An open line to one account's service, and what has been learned about that service."""

import asyncio
import hashlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from doctray.engine.context import Context
from doctray.engine.pace import Pace
from doctray.engine.slots import Slots
from doctray.model.accounts import Account
from doctray.model.jobs import FirstSend, Job
from doctray.services.base import Connection
from doctray.services.http.budget import Budget
from doctray.services.registry import ADAPTERS
from doctray.services.scratch import Scratch
from doctray.services.trips import Glances

_FIRST_ANSWER = 5
_NOT_REFUSED = 0.2  # A create that has waited this long for its result has most likely been taken.


class Channel:
    def __init__(self, context: Context, account: Account, key: str, budget: Budget) -> None:
        adapter = ADAPTERS[account.service]
        self.context = context
        self.origin = account.url
        self.budget = budget
        self.slots = Slots(context.clock, budget)
        self.pace = Pace(context.clock)
        self.scratch = Scratch(context.home.scratch / account.id)
        self.glance = Glances()
        self.service = adapter(
            Connection(
                url=account.url,
                key=key,
                clock=context.clock,
                network=context.network,
                budget=budget,
                workers=context.workers if adapter.abilities.is_remote else context.parsers,
                glance=self.glance,
                scratch=self.scratch,
                passwords=context.passwords,
            )
        )
        self.is_closing = False
        self.has_accepted = False  # The service has taken a create that did not wait.
        self._account = account
        self._fingerprint = hashlib.sha256(key.encode()).hexdigest()[:16]
        self._first_create = asyncio.Lock()
        self._checking = asyncio.Lock()
        self._checked = False

    @property
    def account(self) -> Account:
        return self.context.accounts.get(self._account.id, self._account)

    def first_send(self) -> FirstSend:
        return FirstSend(self.context.clock.now(), self.origin, self._fingerprint)

    def sent_with_another_key(self, job: Job) -> bool:
        mine = (self.origin, self._fingerprint)
        return job.sent is not None and (job.sent.origin, job.sent.key_fingerprint) != mine

    async def check_once(self) -> None:
        """Its answer also sets the clock right, which judging a key's age depends on."""
        async with self._checking:
            if not self._checked:
                await self.service.check()
                self._checked = True

    @asynccontextmanager
    async def create_slot(self, may_hold: bool) -> AsyncIterator[bool]:
        """Yield whether this create should wait for its result.

        The first never does: that is how an account that keeps no results shows itself.
        """
        may_hold = may_hold and self.service.holds_creates
        first = False
        if may_hold and self.slots.backlog and not self.has_accepted:
            with suppress(TimeoutError):
                async with asyncio.timeout(_FIRST_ANSWER):
                    first = await self._first_create.acquire()
            if first and self.has_accepted:
                self._first_create.release()
                first = False
        hold = may_hold and self.has_accepted and self.slots.may_hold
        self.slots.held += hold
        loop, moment = asyncio.get_running_loop(), self.context.clock.real(_NOT_REFUSED)
        unanswered = loop.call_later(moment, self.slots.widen) if hold else None
        try:
            yield hold
        finally:
            if unanswered:
                unanswered.cancel()
            self.slots.held -= hold
            if first:
                self._first_create.release()

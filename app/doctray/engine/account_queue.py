"""Works one account for as long as this process has its key and its lock."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import replace

from filelock import FileLock

from doctray.engine import history, locks, restoring
from doctray.engine.channel import Channel
from doctray.engine.context import Context
from doctray.engine.credentials import key_of
from doctray.engine.dispatcher import STOPS_EVERYTHING, Dispatcher
from doctray.engine.signal import Signal
from doctray.model.accounts import Account
from doctray.model.problems import Cause, Problem, Trouble
from doctray.services.http.budget import Budget
from doctray.services.http.errors import worded
from doctray.services.registry import SERVICES
from doctray.services.scratch import NO_JOB
from doctray.store.ledger import work

log = logging.getLogger(__name__)

_TAKEOVER_CHECK = 1
_WORTH_TELLING = 5  # A shorter wait for the rate limit is not worth a message.
# Each look into a locked keyring may put a prompt on the screen.
_LONGEST_WAIT = {Cause.KEYRING_LOCKED: 900, Cause.NO_KEYRING: 900, Cause.SIGNED_OUT: 300}


async def is_held(context: Context, account_id: str) -> bool:
    """Whether some process is working the account."""
    return await asyncio.to_thread(locks.is_taken, context.home, locks.account_lock(account_id))


class AccountQueue:
    def __init__(self, context: Context, account: Account) -> None:
        self.problem: Problem | None = None  # Also here, for when the ledger can't be written.
        self.key_changed_at = account.key_changed_at
        self.has_started = False
        self.dispatcher: Dispatcher | None = None  # While this process holds the account.
        self._context = context
        self._id = account.id
        self._budget = Budget(context.clock, self._on_rate_limit)
        self._nudged = Signal()
        self._task = asyncio.create_task(self._work_until_closed())

    def look_again(self) -> None:
        self._nudged.fire()
        if self.dispatcher:
            self.dispatcher.look_again()

    async def close(self) -> None:
        self._task.cancel()
        await asyncio.wait([self._task])

    async def _work_until_closed(self) -> None:
        clock, failures = self._context.clock, 0
        while True:
            began = clock.elapsed()
            try:
                await self._work()
            except Exception as error:
                trouble = (
                    error if isinstance(error, Trouble) else Trouble(self._context.report(error))
                )
                if not await is_held(self._context, self._id):
                    await self._tell(trouble.problem)
                self.has_started = True
                self._context.changed.fire()
                failures = failures + 1 if clock.elapsed() - began < 30 else 1
                await clock.sleep(
                    min(2.0 ** min(failures - 2, 10), _LONGEST_WAIT.get(trouble.cause, 30))
                )

    async def _work(self) -> None:
        context = self._context
        key = await key_of(context, context.accounts[self._id])
        lock = await self._take_over()
        try:
            channel = Channel(context, context.accounts[self._id], key, self._budget)
            await self._begin(channel)
            await self._dispatch(channel)
        finally:
            lock.release()

    async def _take_over(self) -> FileLock:
        while not (lock := locks.try_to_take(self._context.home, locks.account_lock(self._id))):
            self.problem, self.has_started = None, True
            self._context.changed.fire()
            await self._context.clock.sleep(_TAKEOVER_CHECK)
        return lock

    async def _begin(self, channel: Channel) -> None:
        """Clear up after the last holder. After a stop, first see whether its cause is gone."""
        context = self._context
        await asyncio.to_thread(channel.scratch.sweep)
        await asyncio.to_thread(context.archive.sweep, self._id)
        # Nothing is paid for while its result would have nowhere to go.
        await asyncio.to_thread(context.archive.check)
        await restoring.catch_up(context)
        if self.problem and self.problem.cause is not Cause.DISK:
            await channel.check_once()
        troubled = await context.ledger.read(work.troubled, self._id)
        await context.change_jobs(troubled, lambda job: replace(job, stuck=None))
        await self._tell(None)

    async def _dispatch(self, channel: Channel) -> None:
        self.dispatcher = dispatcher = Dispatcher(channel, self._tell)
        self.has_started = True
        errands = asyncio.create_task(self._errands(channel, dispatcher))
        try:
            await dispatcher.run()
        except Trouble:
            await dispatcher.wind_down(grace=self._context.clock.real(30))
            raise
        finally:
            errands.cancel()
            await dispatcher.wind_down(grace=self._context.clock.real(2))
            self.dispatcher = None

    async def _errands(self, channel: Channel, dispatcher: Dispatcher) -> None:
        """What belongs to the account and to no job: its history, and word of its rate limit."""
        listing: asyncio.Task[None] | None = None
        try:
            while True:
                seen = self._nudged.count
                if channel.account.wants_history and (listing is None or listing.done()):
                    listing = asyncio.create_task(self._list_history(channel, dispatcher))
                limited = self.problem is not None and self.problem.cause is Cause.RATE_LIMITED
                left = self._budget.pause_left
                if left > _WORTH_TELLING and not self.problem:
                    slow = worded(Cause.RATE_LIMITED, SERVICES[channel.account.service].title)
                    await self._tell(replace(slow, advice="It carries on in a moment."))
                elif limited and not left:
                    await self._tell(None)
                await self._nudged.after(seen, self._context.clock.real(left) if left else None)
        finally:
            if listing:
                listing.cancel()

    async def _list_history(self, channel: Channel, dispatcher: Dispatcher) -> None:
        problem = None
        try:
            await history.refresh(channel)
            await channel.scratch.discard(NO_JOB)
        except Trouble as trouble:
            if trouble.cause in STOPS_EVERYTHING:
                return dispatcher.stop(trouble)
            problem = trouble.problem
        except Exception as bug:
            problem = self._context.report(bug)
        with suppress(Trouble):
            await self._context.change_account(
                self._id, wants_history=False, history_problem=problem
            )

    def _on_rate_limit(self, seconds: float) -> None:
        if seconds > _WORTH_TELLING:
            self._nudged.fire()

    async def _tell(self, problem: Problem | None) -> None:
        if problem and not self.problem:
            log.warning("Account %s waits: %s", self._id, problem)
        self.problem = problem
        self._context.changed.fire()
        with suppress(Trouble):
            await self._context.change_account(self._id, problem=problem)

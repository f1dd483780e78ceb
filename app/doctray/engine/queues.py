"""A queue for each account that this process works, and waiting for them to finish."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from doctray.engine.account_queue import AccountQueue, is_held
from doctray.engine.context import Context
from doctray.engine.dispatcher import STOPS_SENDING
from doctray.model.problems import Cause, Problem, Trouble
from doctray.store.ledger import work

# How long a command waits for these to pass before it gives up.
_PATIENCE = {
    Cause.OFFLINE: 10,
    Cause.SERVICE_FAULT: 30,
    Cause.KEYRING_LOCKED: 20,
    Cause.RATE_LIMITED: float("inf"),
}


class Queues:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._queues: dict[str, AccountQueue] = {}
        self._wanted: set[str] | None = set()  # None is every account.
        self._changing = asyncio.Lock()
        self._seen = -1
        self._watcher = asyncio.create_task(self._watch())

    async def serve(self, *account_ids: str) -> None:
        """Work these accounts; with none named, every one, now and later."""
        keep = account_ids and self._wanted is not None
        self._wanted = (self._wanted or set()) | set(account_ids) if keep else None
        await self._bring_up_to_date()

    def send_nothing_new(self) -> None:
        self._context.sends_jobs = False

    @asynccontextmanager
    async def stopped(self, *account_ids: str) -> AsyncIterator[None]:
        """For changing what a queue relies on. It starts afresh afterwards."""
        try:
            async with self._changing:
                ids = [name for name in account_ids or list(self._queues) if name in self._queues]
                await asyncio.gather(*(self._queues.pop(name).close() for name in ids))
                yield
        finally:
            await self._bring_up_to_date()

    async def close(self) -> None:
        self._wanted = set()
        self._watcher.cancel()
        await asyncio.gather(*(queue.close() for queue in self._queues.values()))
        self._queues.clear()

    @property
    def are_idle(self) -> bool:
        return all(not q.dispatcher or q.dispatcher.is_idle for q in self._queues.values())

    def holds(self, account_id: str) -> bool:
        return account_id in self._queues and self._queues[account_id].dispatcher is not None

    async def is_worked(self, account_id: str) -> bool:
        """By this process or any other."""
        return await is_held(self._context, account_id)

    def problem(self, account_id: str) -> Problem | None:
        """Why the account's work has stopped, if it has."""
        queue, account = self._queues.get(account_id), self._context.accounts.get(account_id)
        return (queue.problem if queue else None) or (account.problem if account else None)

    async def settle(
        self, account_id: str, batch_id: int | None = None, entry_ids: Sequence[int] | None = None
    ) -> None:
        """Work the account until its jobs, or those named, are done or need a person."""
        context = self._context
        await self.serve(account_id)
        first_seen = None
        while queue := self._queues.get(account_id):
            seen = context.changed.count
            problem = self.problem(account_id)
            first_seen = (first_seen or context.clock.elapsed()) if problem else None
            if queue.has_started and self._seen == context.work_arrived.count:
                if problem and first_seen and problem.cause not in STOPS_SENDING:
                    if context.clock.elapsed() - first_seen >= _PATIENCE.get(problem.cause, 0):
                        return
                elif await self._is_done(queue, account_id, batch_id, entry_ids):
                    return
            await context.changed.after(seen, timeout=0.25)
            await asyncio.sleep(0.02)  # A busy batch changes far more often than is worth asking.

    async def _is_done(
        self,
        queue: AccountQueue,
        account_id: str,
        batch_id: int | None,
        entry_ids: Sequence[int] | None,
    ) -> bool:
        if queue.dispatcher and queue.dispatcher.is_busy_with(batch_id):
            return False  # The ledger need not be asked.
        account = self._context.accounts[account_id]
        sending = self._context.may_send(account) and not self.problem(account_id)
        if await self._context.ledger.read(work.has_work, account_id, sending, batch_id, entry_ids):
            return False
        if batch_id is not None or entry_ids is not None:
            return not (queue.dispatcher and queue.dispatcher.is_tidying)
        return not account.wants_history and (not queue.dispatcher or queue.dispatcher.is_idle)

    async def _watch(self) -> None:
        while True:
            await self._context.work_arrived.after(self._seen)
            try:
                await self._bring_up_to_date()
            except Trouble as trouble:
                self._context.report(trouble)
                await self._context.clock.sleep(5)

    async def _bring_up_to_date(self) -> None:
        context = self._context
        async with self._changing:
            seen = context.work_arrived.count
            await context.load_accounts()
            for account_id in self._queues.keys() - context.accounts.keys():
                await self._queues.pop(account_id).close()
            for account in context.accounts.values():
                queue = self._queues.get(account.id)
                if queue and queue.key_changed_at != account.key_changed_at:
                    await self._queues.pop(account.id).close()
                elif queue:
                    queue.look_again()
                    continue
                if self._wanted is None or account.id in self._wanted:
                    self._queues[account.id] = AccountQueue(context, account)
            self._seen = seen

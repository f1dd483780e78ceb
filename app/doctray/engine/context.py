"""What every part of the engine works with."""

import asyncio
import logging
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from doctray.engine.archive_writer import ArchiveWriter
from doctray.engine.signal import Signal
from doctray.model.accounts import Account
from doctray.model.clock import Clock
from doctray.model.jobs import Progress
from doctray.model.problems import Cause, Problem, Trouble
from doctray.model.rows import Batch
from doctray.services.http.network import Network
from doctray.services.workers import Workers
from doctray.store.archive import Archive
from doctray.store.home import Home
from doctray.store.keys import Keys
from doctray.store.ledger import accounts, batches, jobs
from doctray.store.ledger.database import Ledger
from doctray.store.settings import Settings, write_settings

log = logging.getLogger("doctray")

PROXY_PASSWORD = "proxy"  # Its name in the keyring.
_JOBS_PER_COMMIT = 200  # So that an action on a million rows never holds up a result.


class Context:
    def __init__(self, home: Home, clock: Clock, settings: Settings) -> None:
        self.home = home
        self.clock = clock
        self.settings = settings
        self.changed = Signal()  # Something that the window shows is different.
        self.work_arrived = Signal()  # The queues should look at the ledger again.
        self.ledger = Ledger(home, self._on_commit)
        self.keys = Keys()
        self.network = self.new_network(settings)
        self.parsers = Workers()
        self.workers = Workers(3)  # Large answers, exports and the index never wait for a parse.
        self.archive_writer = ArchiveWriter()
        self.accounts: dict[str, Account] = {}
        self.sends_jobs = True  # Off for a command that must not start paid work by the way.
        self.progress: dict[int, Progress] = {}  # By job id.
        self.passwords: dict[int, str] = {}  # By job id. They are never stored.
        self.notices: list[Problem] = []  # For the user, about no job or account in particular.
        self._batches: dict[int, Batch] = {}
        self._writing_settings = asyncio.Lock()

    @property
    def archive(self) -> Archive:
        return Archive(self.settings.archive or self.home.default_archive)

    def may_send(self, account: Account) -> bool:
        return self.sends_jobs and not account.paused

    async def change_settings(self, **changes: Any) -> None:
        async with self._writing_settings:
            settings = Settings.model_validate(self.settings.model_dump() | changes)
            if settings != self.settings:
                await asyncio.to_thread(write_settings, self.home.settings, settings)
                self.settings = settings
                self.changed.fire()

    async def load_accounts(self) -> None:
        loaded = {account.id: account for account in await self.ledger.read(accounts.every)}
        if loaded != self.accounts:
            self.accounts = loaded
            self.changed.fire()

    async def change_account(self, account_id: str, **changes: Any) -> None:
        await self.ledger.write(accounts.update, account_id, **changes)
        await self.load_accounts()

    async def batch(self, batch_id: int) -> Batch:
        """Its name and folder, which never change."""
        if batch_id not in self._batches:
            self._batches[batch_id] = await self.ledger.read(batches.by_id, batch_id)
        return self._batches[batch_id]

    async def change_jobs(self, job_ids: Sequence[int], edit: jobs.Edit) -> int:
        """Return how many it made a difference to."""
        changed = 0
        for start in range(0, len(job_ids), _JOBS_PER_COMMIT):
            some = job_ids[start : start + _JOBS_PER_COMMIT]
            changed += await self.ledger.write(jobs.change_each, some, edit)
        if changed:
            self.work_arrived.fire()
        return changed

    def notify(self, problem: Problem) -> None:
        if problem not in self.notices:
            self.notices.append(problem)
            self.changed.fire()

    def report(self, error: BaseException) -> Problem:
        """Log and show a failure that nothing else will."""
        if isinstance(error, Trouble):
            problem = error.problem
        else:
            log.error("Unexpected error", exc_info=error)
            problem = Problem(
                Cause.BUG,
                f"DocTray hit an unexpected error ({type(error).__name__}).",
                "Nothing was lost. Help > Copy diagnostics has the details.",
            )
        self.notify(problem)
        return problem

    def new_network(self, settings: Settings) -> Network:
        async def proxy() -> str | None:
            if not settings.proxy or not settings.proxy_user:
                return settings.proxy or None
            password = await self.keys.get(PROXY_PASSWORD) or ""
            user = f"{quote(settings.proxy_user, safe='')}:{quote(password, safe='')}"
            return settings.proxy.replace("://", f"://{user}@", 1)

        return Network(settings.ca_file, proxy)

    def _on_commit(self, by_another_process: bool) -> None:
        self.changed.fire()
        if by_another_process:
            self.work_arrived.fire()

"""The engine's parts, put together. The window and the command line use nothing else."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from doctray.engine.accounts import Accounts
from doctray.engine.actions import Actions
from doctray.engine.context import PROXY_PASSWORD, Context
from doctray.engine.diagnostics import diagnostics
from doctray.engine.expiry import Expiry
from doctray.engine.intake import Intake
from doctray.engine.library import Library
from doctray.engine.queues import Queues
from doctray.engine.restoring import reconcile
from doctray.engine.rows import Rows
from doctray.engine.upkeep import Upkeep
from doctray.model.clock import Clock
from doctray.model.problems import Cause, Problem, Trouble
from doctray.store.home import Home
from doctray.store.ledger import opening
from doctray.store.recipes import RecipeBook
from doctray.store.settings import Settings, read_settings

_HISTORY_EVERY = 3600
_TICK = 30
_QUIET_BEFORE_INDEXING = 0.5


class Engine:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._chores: list[asyncio.Task[None]] = []
        self.home = context.home
        self.clock = context.clock
        self.changed = context.changed
        self.notices = context.notices
        self.recipes = RecipeBook(context.home.recipes)
        self.queues = Queues(context)
        self.accounts = Accounts(context, self.queues)
        self.actions = Actions(context)
        self.intake = Intake(context, self.actions)
        self.rows = Rows(context)
        self.expiry = Expiry(context)
        self.library = Library(context, self.actions)
        self.upkeep = Upkeep(context, self.queues)

    @classmethod
    @asynccontextmanager
    async def open(cls, home: Home, clock: Clock | None = None) -> AsyncIterator["Engine"]:
        """It works no account until asked to, by `attend` or through `queues`."""
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(16, "disk"))
        await asyncio.to_thread(opening.prepare, home)
        settings = await asyncio.to_thread(read_settings, home.settings)
        engine = cls(Context(home, clock or Clock(), settings))
        try:
            await engine._start()
            yield engine
        finally:
            await engine._close()

    @property
    def settings(self) -> Settings:
        return self._context.settings

    @property
    def archive_root(self) -> Path:
        return self._context.archive.root

    async def change_settings(self, **changes: Any) -> None:
        """For the archive's place see `upkeep.move_to`, and for the network `set_network`."""
        await self._context.change_settings(**changes)

    async def set_network(
        self, ca_file: Path | None, proxy: str, user: str = "", password: str | None = None
    ) -> None:
        """With no `password`, the one in the keyring stays. With no keyring, it lasts this run."""
        context = self._context
        proxy = _checked_proxy(proxy)
        if password:
            try:
                await context.keys.put(PROXY_PASSWORD, password, remember=True)
            except Trouble:
                await context.keys.put(PROXY_PASSWORD, password, remember=False)
                context.notify(
                    Problem(Cause.NO_KEYRING, "The proxy's password lasts for this run only.")
                )
        async with self.queues.stopped():
            await context.change_settings(ca_file=ca_file, proxy=proxy, proxy_user=user.strip())
            await context.network.close()
            context.network = context.new_network(context.settings)

    async def attend(self) -> None:
        """Work every account, keep history and the index fresh, and back up, until closed."""
        await self.queues.serve()
        self._chores += map(asyncio.create_task, (self._keep_time(), self._keep_index()))

    async def back_up(self) -> None:
        await asyncio.to_thread(opening.back_up_if_due, self.home)

    def report(self, error: BaseException) -> Problem:
        """Log an error that nothing caught, and add it to `notices`."""
        return self._context.report(error)

    async def diagnostics(self) -> str:
        return await diagnostics(self._context)

    async def _start(self) -> None:
        context = self._context
        # A folder that the user chose may be on a drive that is away, so it is never made anew.
        if context.settings.archive is None:
            await self._guarded(self.upkeep.create_archive)
        await self._guarded(self.upkeep.finish_move)
        await reconcile(context)
        await context.load_accounts()

    async def _keep_time(self) -> None:
        """By the wall clock, which goes on while a laptop sleeps."""
        refreshed_at = float("-inf")
        while True:
            if abs(self.clock.now() - refreshed_at) >= _HISTORY_EVERY:
                refreshed_at = self.clock.now()
                for chore in (self.accounts.refresh_history, self.intake.tidy_inbox, self.back_up):
                    await self._guarded(chore)
            await self._guarded(self.expiry.confirm_past)
            await self.clock.sleep(_TICK)

    async def _keep_index(self) -> None:
        async def index() -> None:
            while self.queues.are_idle and await self.library.index_some():
                self.changed.fire()

        seen = -1
        while True:
            seen = await self.changed.after(seen)
            await self.clock.sleep(_QUIET_BEFORE_INDEXING)
            await self._guarded(index)

    async def _guarded(self, chore: Callable[[], Awaitable[None]]) -> None:
        try:
            await chore()
        except Exception as error:
            self.report(error)

    async def _close(self) -> None:
        context = self._context
        for chore in self._chores:
            chore.cancel()
        await asyncio.gather(*self._chores, return_exceptions=True)
        await self.queues.close()
        await context.network.close()
        await self.library.close()
        context.parsers.close()
        context.workers.close()
        context.archive_writer.close()
        await context.ledger.close()


def _checked_proxy(text: str) -> str:
    if not (text := text.strip()):
        return ""
    try:
        url = urlsplit(text if "://" in text else f"http://{text}")
        usable = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        usable = False
    if not usable or "@" in text:
        raise Trouble.of(
            Cause.BAD_INPUT,
            "The proxy must look like proxy.example:8080.",
            "Its user name and password have fields of their own.",
        )
    return f"{url.scheme}://{url.netloc}"

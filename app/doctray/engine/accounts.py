"""Adding, testing, pausing and removing accounts."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass, replace

from doctray.engine.actions import cancelled
from doctray.engine.channel import Channel
from doctray.engine.context import Context
from doctray.engine.credentials import checked_key, key_of, keyring_name
from doctray.engine.queues import Queues
from doctray.model.accounts import (
    LOCAL,
    LOCAL_TITLE,
    Abilities,
    Account,
    checked_base_url,
    new_account_id,
)
from doctray.model.problems import Cause, Problem, Trouble
from doctray.model.rows import Filter
from doctray.model.states import AT_SERVICE, UNSENT, ResultState, Status
from doctray.services.http.budget import Budget
from doctray.services.registry import SERVICES
from doctray.store.ledger import accounts, table


@dataclass(frozen=True)
class Loss:
    """What removing an account, or quitting, would leave behind."""

    unfinished: int
    unsaved: int


class Accounts:
    def __init__(self, context: Context, queues: Queues) -> None:
        self._context = context
        self._queues = queues

    def all(self) -> list[Account]:
        return list(self._context.accounts.values())

    def get(self, account_id: str) -> Account | None:
        return self._context.accounts.get(account_id)

    def named(self, name: str) -> Account:
        if account := self._with_name(name):
            return account
        known = ", ".join(account.name for account in self.all())
        raise Trouble.of(Cause.BAD_INPUT, f"There is no account “{name}”.", f"There is: {known}.")

    def abilities(self, account: Account) -> Abilities:
        return SERVICES[account.service]

    def problem(self, account: Account) -> Problem | None:
        return self._queues.problem(account.id)

    def draft(self, name: str, service: str, url: str = "", key_env: str | None = None) -> Account:
        """A checked account, not yet stored. With the name of one that exists, it is that one."""
        name = " ".join(name.split())
        if not name or len(name) > 60 or not name.isprintable():
            raise Trouble.of(Cause.BAD_INPUT, "Give the account a name of up to 60 characters.")
        if key_env and not re.fullmatch(r"[A-Z_][A-Z0-9_]{0,40}|[A-Za-z_]{1,24}\d{0,2}", key_env):
            raise Trouble.of(Cause.BAD_INPUT, "Give the name of the key's variable, not the key.")
        existing = self._with_name(name)
        if existing and existing.service != service:
            raise Trouble.of(Cause.BAD_INPUT, f"There is already an account called “{name}”.")
        account = existing or Account(new_account_id(name), name, service)
        address = checked_base_url(url or account.url or SERVICES[service].default_url)
        return replace(account, url=address, key_env=key_env)

    async def put(self, account: Account, key: str | None = None, remember: bool = True) -> Account:
        """Store a draft. Unless `remember`, its key lasts for this run only.

        Raises NO_KEYRING or KEYRING_LOCKED before anything is stored.
        """
        context, old = self._context, self.get(account.id)
        if not key and not account.key_env and (not old or old.url != account.url):
            raise Trouble.of(Cause.BAD_INPUT, "Enter the account's key for this address.")
        if not old:  # An account that comes back finds its jobs and claims again.
            removed = await context.ledger.read(accounts.every, removed=True)
            twin = next((a for a in removed if _identity(a) == _identity(account)), account)
            account = replace(account, id=twin.id)
        if key:
            await context.keys.put(keyring_name(account), checked_key(key), remember=remember)
        if old and old.url != account.url:
            account = replace(account, history_seen=None)
        if old and (old.url != account.url or account.key_env):
            await self._forget_key(old)
        account = replace(account, problem=None, key_changed_at=time.time())
        async with self._queues.stopped(account.id):
            await context.ledger.write(accounts.put, account)
            if not old:
                await context.ledger.write(accounts.set_removed, account.id, False)
        return account

    async def test(self, account: Account, key: str | None = None) -> None:
        """Raises a `Trouble` that names the step that failed. It costs nothing."""
        context = self._context
        key = checked_key(key) if key else await key_of(context, account)
        await Channel(context, account, key, Budget(context.clock)).service.check()

    async def set_options(self, account: Account, *, save_history: bool, erase_saved: bool) -> None:
        context = self._context
        await context.change_account(account.id, save_history=save_history, erase_saved=erase_saved)
        if save_history:
            unsaved = Filter(account_id=account.id, results=frozenset({ResultState.REMOTE}))
            job_ids = await context.ledger.scan(table.matching, unsaved, "job_id")
            await context.change_jobs(job_ids, lambda job: replace(job, wants_save=True))

    async def pause(self, account: Account) -> None:
        """Nothing new is sent. Jobs that are under way are still followed and saved."""
        await self._context.change_account(account.id, paused=True)
        self._context.work_arrived.fire()

    async def resume(self, account: Account) -> None:
        """Also tries again at once, whatever the account was waiting for."""
        if self.problem(account):
            await self._context.change_account(account.id, key_changed_at=time.time(), problem=None)
        await self._context.change_account(account.id, paused=False)
        self._context.work_arrived.fire()

    async def refresh_history(self) -> None:
        for account in self.all():
            if self.abilities(account).lists_history:
                await self._context.change_account(account.id, wants_history=True)
        self._context.work_arrived.fire()

    async def loss(self, account: Account | None = None) -> Loss:
        """For one account, or for all."""
        mine = Filter(account_id=account.id if account else None)
        unfinished = replace(mine, statuses=UNSENT | AT_SERVICE | {Status.SUBMITTING})
        unsaved = replace(mine, results=frozenset({ResultState.REMOTE}))
        read = self._context.ledger.read
        return Loss(await read(table.count, unfinished), await read(table.count, unsaved))

    async def remove(self, account: Account) -> None:
        context = self._context
        if account.id == LOCAL:
            raise Trouble.of(Cause.BAD_INPUT, f"“{LOCAL_TITLE}” can't be removed.")
        async with self._queues.stopped(account.id):
            unsent = Filter(account_id=account.id, statuses=UNSENT)
            await context.change_jobs(
                await context.ledger.scan(table.matching, unsent, "job_id"), cancelled
            )
            await context.ledger.write(accounts.set_removed, account.id, True)
        await self._forget_key(account)

    async def _forget_key(self, account: Account) -> None:
        if not account.key_env:
            with suppress(Trouble):  # Where there is no keyring, there is no key in it.
                await self._context.keys.forget(keyring_name(account))

    def _with_name(self, name: str) -> Account | None:
        return next((account for account in self.all() if account.is_named(name)), None)


def _identity(account: Account) -> tuple[str, str, str]:
    return account.name.casefold(), account.service, account.url

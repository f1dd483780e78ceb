"""Where an account's key comes from, and keys that are already on this computer."""

import os
from dataclasses import dataclass, field

from doctray.engine.context import Context
from doctray.model.accounts import Abilities, Account
from doctray.model.problems import Cause, Trouble
from doctray.services.registry import SERVICES


@dataclass(frozen=True)
class FoundKey:
    service: Abilities
    variable: str
    url: str
    key: str = field(repr=False)


def keyring_name(account: Account) -> str:
    """The address is part of it, so that a key can never follow an account to another one."""
    return f"{account.id} {account.url}"


async def key_of(context: Context, account: Account) -> str:
    if not SERVICES[account.service].is_remote:
        return ""
    name = keyring_name(account)
    if account.key_env and not context.keys.is_for_this_run(name):
        key = os.environ.get(account.key_env, "").strip()
        advice = f"Set {account.key_env}, which it reads its key from."
    else:
        key, advice = await context.keys.get(name) or "", "Enter its key."
    if not key:
        raise Trouble.of(Cause.NO_KEY, f"The account “{account.name}” has no key.", advice)
    return checked_key(key)


def checked_key(text: str) -> str:
    key = text.strip().strip("\"'")
    if not (key and key.isascii() and key.isprintable() and " " not in key and len(key) < 1000):
        raise Trouble.of(
            Cause.NO_KEY, "That doesn't look like a key.", "Paste the key alone, with no spaces."
        )
    return key


def service_of_key(key: str) -> Abilities | None:
    remote = (service for service in SERVICES.values() if service.is_remote)
    return next((s for s in remote if key.strip().strip("\"'").startswith(s.key_prefix)), None)


def keys_in_environment() -> list[FoundKey]:
    """In the variables that the vendors' own tools read."""
    found = []
    for service in SERVICES.values():
        variable = next(filter(os.environ.get, service.key_variables), None)
        url = next(filter(None, map(os.environ.get, service.url_variables)), service.default_url)
        if variable:
            found.append(FoundKey(service, variable, url, os.environ[variable]))
    return found

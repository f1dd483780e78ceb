"""Accounts, and what the service behind one can do."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from ipaddress import ip_address
from pathlib import PurePath
from secrets import token_hex
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from doctray.model.problems import Cause, Problem, Trouble
from doctray.model.states import Operation

if TYPE_CHECKING:
    from doctray.model.recipes import Recipe

LOCAL = "local"  # The id, name and service of the account that every ledger has.
LOCAL_TITLE = "This computer"


@dataclass(frozen=True, slots=True)
class Account:
    id: str
    name: str
    service: str
    url: str = ""
    key_env: str | None = None  # Read the key from this variable instead of the keyring.
    key_changed_at: float = 0  # Tells a process that is working it to read the key again.
    save_history: bool = False  # Save results that were sent from elsewhere.
    erase_saved: bool = False  # Delete our jobs from the service once saved and verified.
    paused: bool = False  # By the user: nothing new is sent; results still arrive.
    problem: Problem | None = None  # Why work has stopped, when it has.
    wants_history: bool = False  # Asked for by any process; done by the one that holds it.
    history_problem: Problem | None = None
    history_seen: float | None = None  # History is complete up to this time.

    @property
    def title(self) -> str:
        return LOCAL_TITLE if self.id == LOCAL else self.name

    def is_named(self, wanted: str) -> bool:
        return wanted.strip().casefold() in (self.name.casefold(), self.title.casefold())


@dataclass(frozen=True, slots=True)
class Provider:
    id: str
    title: str
    outputs: tuple[str, ...] = ()  # Besides Markdown.
    note: str = ""


@dataclass(frozen=True)
class Abilities:
    """What a service can do. Everything outside its own module asks this, never its name."""

    name: str
    title: str
    # Each operation that it runs, with the `Recipe` fields that it honours there.
    operations: Mapping[Operation, frozenset[str]]
    max_bytes: int
    max_bytes_by_suffix: Mapping[str, int] = field(default_factory=dict)
    default_url: str = ""
    key_prefix: str = ""  # Empty when it needs no key.
    key_variables: tuple[str, ...] = ()
    url_variables: tuple[str, ...] = ()
    providers: tuple[Provider, ...] = ()  # The first is the default.
    takes_links: bool = False
    lists_history: bool = False
    reuses_parse_for: frozenset[Operation] = frozenset()
    refuses: Callable[["Recipe"], str | None] = lambda recipe: None  # Limits of its own.
    replay_hours: float = 24  # How long an idempotency key is trusted to be remembered.

    @property
    def is_remote(self) -> bool:
        return bool(self.key_prefix)

    def size_limit(self, name: str) -> int:
        return self.max_bytes_by_suffix.get(PurePath(name).suffix.lower(), self.max_bytes)

    def plainest(self, recipe: "Recipe") -> "Recipe":
        """Naming the default provider asks for the same work as naming none, and is a repeat."""
        if self.providers and recipe.providers == (self.providers[0].id,):
            return recipe.checked(recipe.model_dump() | {"providers": ()})
        return recipe

    def why_not(self, recipe: "Recipe") -> str | None:
        """Why it can't run this recipe. An option is never dropped in silence."""
        honoured = self.operations.get(recipe.operation)
        if honoured is None:
            return f"{self.title} can't {recipe.operation} documents."
        chosen = recipe.model_dump(exclude_defaults=True, exclude={"name", "operation"})
        if unknown := sorted(chosen.keys() - honoured):
            return f"{self.title} has no “{unknown[0].replace('_', ' ')}” option."
        providers = {provider.id: provider for provider in self.providers}
        for name in recipe.providers or list(providers)[:1]:
            if name not in providers:
                return f"{self.title} has no provider “{name}”. It has {', '.join(providers)}."
            if lacking := set(recipe.outputs) - set(providers[name].outputs):
                return f"{providers[name].title} doesn't give {', '.join(sorted(lacking))}."
        return self.refuses(recipe)


def checked_base_url(text: str) -> str:
    """A service's address: https, or http on loopback, since a key travels with each request."""
    try:
        url = urlsplit(text.strip())
        host, _ = url.hostname or "", url.port
        private = url.scheme == "https" or (
            url.scheme == "http" and (host == "localhost" or ip_address(host).is_loopback)
        )
    except ValueError:
        private = False
    if not private or not host or url.username or url.query or url.fragment:
        raise Trouble.of(
            Cause.BAD_INPUT,
            "The address must look like https://host, with no user name or query.",
            "Plain http is allowed only on this computer (127.0.0.1 or localhost).",
        )
    return f"{url.scheme}://{url.netloc.lower()}{url.path.rstrip('/')}"


def new_account_id(name: str) -> str:
    """It starts like the name, so that rows in order of id are in order of name."""
    return f"{re.sub(r'[^a-z0-9]', '', name.lower())[:12]}-{token_hex(6)}"

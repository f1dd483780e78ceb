"""Secrets: in the OS keyring, or in memory for this run. Never in a file."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from doctray.model.problems import Cause, Trouble

_APP = "DocTray"
_PATIENCE = 5
_WAYS_ROUND = "Or use the key for this run only, or give the account --key-env."


class Keys:
    def __init__(self) -> None:
        self._for_this_run: dict[str, str] = {}
        self._lookups: dict[str, asyncio.Future[str | None]] = {}

    async def get(self, name: str) -> str | None:
        if name in self._for_this_run:
            return self._for_this_run[name]
        # A look-up that is still showing its unlock prompt is joined, so there is one prompt.
        if name not in self._lookups:
            self._lookups[name] = _in_background(lambda ring: ring.get_password(_APP, name))
        lookup = self._lookups[name]
        await asyncio.wait([lookup], timeout=_PATIENCE)
        if not lookup.done():
            raise _locked()
        self._lookups.pop(name, None)
        return lookup.result()

    async def put(self, name: str, secret: str, *, remember: bool) -> None:
        if remember:
            await _within(60, _in_background(lambda ring: ring.set_password(_APP, name, secret)))
            self._for_this_run.pop(name, None)
            self._lookups.pop(name, None)
        else:
            self._for_this_run[name] = secret

    async def forget(self, name: str) -> None:
        def delete(ring: Any) -> None:
            if ring.get_password(_APP, name) is not None:
                ring.delete_password(_APP, name)

        self._for_this_run.pop(name, None)
        await _within(_PATIENCE, _in_background(delete))

    def is_for_this_run(self, name: str) -> bool:
        return name in self._for_this_run


async def _within(seconds: float, call: asyncio.Future[Any]) -> None:
    try:
        await asyncio.wait_for(call, seconds)
    except TimeoutError:
        raise _locked() from None


def _in_background(call: Callable[[Any], Any]) -> asyncio.Future[Any]:
    """A daemon thread, because a prompt that nobody answers must not keep DocTray from ending."""
    outcome: Future[Any] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        import keyring
        from keyring.errors import InitError, NoKeyringError

        try:
            ring = keyring.get_keyring()
            # keyrings.alt, where it is installed, falls back to a plain-text file.
            for candidate in getattr(ring, "backends", [ring]):
                if not type(candidate).__module__.startswith("keyrings.alt"):
                    return outcome.set_result(call(candidate))
            raise NoKeyringError
        except (NoKeyringError, InitError):
            outcome.set_exception(
                Trouble.of(
                    Cause.NO_KEYRING,
                    "This computer has no keyring to keep keys in.",
                    f"Set up GNOME Keyring or KWallet. {_WAYS_ROUND}",
                )
            )
        except Exception:  # Each backend fails with its own platform's errors.
            outcome.set_exception(_locked())

    threading.Thread(target=run, name="keyring", daemon=True).start()
    return asyncio.wrap_future(outcome)


def _locked() -> Trouble:
    return Trouble.of(Cause.KEYRING_LOCKED, "The keyring is locked.", f"Unlock it. {_WAYS_ROUND}")

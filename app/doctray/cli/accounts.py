"""`account add`, `list`, `test`, `pause`, `resume` and `remove`."""

import os
import sys

from doctray.cli.session import with_engine
from doctray.cli.terminal import DONE, STUCK, ask_secret, can_prompt, confirm, out, out_table, say
from doctray.engine.credentials import service_of_key
from doctray.engine.engine import Engine
from doctray.model.counting import counted
from doctray.model.problems import Cause, Trouble
from doctray.services.registry import SERVICES


@with_engine
async def add(engine: Engine, name: str, service: str | None, url: str, key_env: str | None) -> int:
    remote = [known for known, abilities in SERVICES.items() if abilities.is_remote]
    choose = Trouble.of(Cause.BAD_INPUT, f"Choose a --service: {', '.join(remote)}.")
    if service and (service := service.lower()) not in remote:
        raise choose
    if service:
        engine.accounts.draft(name, service, url, key_env)  # Before the key is typed in vain.
    key = None if key_env else _read_key()
    key_is_for = service_of_key(key or os.environ.get(key_env or "", ""))
    if key_is_for and service and key_is_for.name != service:
        raise Trouble.of(
            Cause.BAD_INPUT,
            f"That key is for {key_is_for.title}.",
            f"Use --service {key_is_for.name}.",
        )
    if not (service := service or (key_is_for.name if key_is_for else None)):
        raise choose
    account = await engine.accounts.put(engine.accounts.draft(name, service, url, key_env), key)
    say(f"Saved “{account.name}”. Check it with: doctray account test {account.name}")
    return DONE


@with_engine
async def show(engine: Engine) -> int:
    rows = [
        (
            account.name,
            account.service,
            account.url or "-",
            f"${account.key_env}" if account.key_env else "keyring" if account.url else "-",
            account.problem.message if account.problem else "paused" if account.paused else "ready",
        )
        for account in engine.accounts.all()
    ]
    out_table(("NAME", "SERVICE", "URL", "KEY", "STATE"), rows)
    return DONE


@with_engine
async def test(engine: Engine, name: str | None) -> int:
    status = DONE
    for account in [engine.accounts.named(name)] if name else engine.accounts.all():
        try:
            await engine.accounts.test(account)
            out(f"{account.name}: OK")
        except Trouble as trouble:
            say(f"{account.name}: {trouble}")
            status = STUCK
    return status


@with_engine
async def set_paused(engine: Engine, name: str, paused: bool) -> int:
    account = engine.accounts.named(name)
    await (engine.accounts.pause if paused else engine.accounts.resume)(account)
    return DONE


@with_engine
async def remove(engine: Engine, name: str, yes: bool) -> int:
    account = engine.accounts.named(name)
    loss = await engine.accounts.loss(account)
    if (loss.unfinished or loss.unsaved) and not yes:
        jobs, results = (
            counted(loss.unfinished, "unfinished job"),
            counted(loss.unsaved, "unsaved result"),
        )
        say(
            f"“{account.name}” has {jobs} and {results}, which would be lost. "
            "doctray sync --all saves them."
        )
        if not (can_prompt() and confirm("Remove it anyway?")):
            raise Trouble.of(Cause.REFUSED, "Nothing was removed.", "--yes removes it anyway.")
    await engine.accounts.remove(account)
    say(f"Removed “{account.name}”. Its saved results stay in the archive.")
    return DONE


def _read_key() -> str:
    key = ask_secret("Key") if can_prompt() else sys.stdin.readline()
    if not key.strip():
        raise Trouble.of(Cause.NO_KEY, "No key was given.", "Pass it on stdin, or use --key-env.")
    return key

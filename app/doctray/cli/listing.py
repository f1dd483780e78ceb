"""`jobs`. It reads the ledger directly, and so starts without the engine's imports."""

import json
import sys
import time
from datetime import datetime
from typing import Any

from doctray.cli.terminal import DONE, exit_on_trouble, out_table, say
from doctray.model.problems import Cause, Trouble
from doctray.store.home import Home
from doctray.store.ledger.listing import accounts_named, listing, stored_settings
from doctray.store.ledger.opening import is_ready

_SHOWN = 50


def jobs(
    status: str | None, account: str | None, expiring: bool, limit: int | None, as_json: bool
) -> None:
    home = Home.find()
    with exit_on_trouble():
        if not is_ready(home):
            _bring_up()
        ids = accounts_named(home, account) if account else None
        if account and not ids:
            raise Trouble.of(Cause.BAD_INPUT, f"There is no account “{account}”.")
        archive, hours = stored_settings(home)
        before = time.time() + hours * 3600 if expiring else None
        if as_json:
            for row in listing(home, status, ids, before, limit):
                row["archive"] = row["archive"] and str(archive / row["archive"])
                sys.stdout.write(json.dumps(row) + "\n")
            return
        most = _SHOWN if limit is None else limit
        rows = list(listing(home, status, ids, before, most + 1))
    if rows:
        header = ("ID", "NAME", "BATCH", "ACCOUNT", "OPERATION", "STATUS", "RESULT", "NOTE")
        out_table(header, [_cells(row) for row in rows[:most]])
    if not rows or len(rows) > most:
        say("There are more; --limit N shows them." if rows else "No jobs match.")


def _cells(row: dict[str, Any]) -> list[str]:
    def short(text: str, length: int) -> str:
        return text if len(text) <= length else text[: length - 1] + "…"

    deadline = row["expires_at"] and datetime.fromisoformat(row["expires_at"]).astimezone()
    return [
        *(str(row["id"]), short(row["name"], 40), short(row["batch"], 24), row["account"]),
        *(row["operation"], row["status"], row["result"] or "-"),
        row["error"] or (f"Expires {deadline:%Y-%m-%d %H:%M}" if deadline else ""),
    ]


def _bring_up() -> None:
    """A ledger that is new, old or damaged needs the engine once."""
    from doctray.cli.session import with_engine

    async def nothing(engine: object) -> int:
        return DONE

    try:
        with_engine(nothing)()
    except SystemExit as ending:
        if ending.code:
            raise

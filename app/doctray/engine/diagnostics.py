"""What a support request needs, and nothing secret."""

import asyncio
import platform
import sqlite3

from doctray import __version__
from doctray.engine.context import Context
from doctray.model.problems import redact
from doctray.store.ledger import counts

_LOG_LINES = 150


async def diagnostics(context: Context) -> str:
    tally = await context.ledger.read(counts.tally, None)
    settings = context.settings

    def gather() -> list[str]:
        lines = [
            f"DocTray {__version__} on {platform.platform()}",
            f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}",
            f"Data: {context.home.data}",
            f"Archive: {context.archive.root} (present: {context.archive.is_present()})",
            f"Proxy: {settings.proxy or 'system'}; certificate file: {settings.ca_file or 'none'}",
            f"Clock: {context.clock.skew:+.0f} s from the services'",
            f"Rows: {tally.active} active, {tally.attention} need attention, {tally.done} done",
        ]
        for account in context.accounts.values():
            state = account.problem or ("paused" if account.paused else "ready")
            lines.append(f"Account {account.name} ({account.service} {account.url}): {state}")
        for path in sorted(context.home.logs.glob("*.log")):
            text = path.read_text(encoding="utf-8", errors="replace")
            lines += ["", f"{path.name}:", *text.splitlines()[-_LOG_LINES:]]
        return lines

    return redact("\n".join(await asyncio.to_thread(gather)))

"""What the user should hear of when they are not looking: deadlines, and batches that end."""

from doctray.engine.engine import Engine
from doctray.model.rows import Overview
from doctray.ui.desktop.presence import Presence
from doctray.ui.kit import formats
from doctray.ui.window import words


class Watch:
    def __init__(self, engine: Engine, presence: Presence) -> None:
        self._engine = engine
        self._presence = presence
        self._running: set[int] = set()
        self._most_active = 0

    def expect(self, batch_id: int) -> None:
        """A small batch can end before it has been seen running."""
        self._running.add(batch_id)

    async def look_at(self, overview: Overview) -> str:
        """Return the state of things, in a line."""
        engine, now = self._engine, self._engine.clock.now()
        if overview.expiring.count and (due := await engine.expiry.new_warning()):
            self._presence.notify("Results are about to expire", words.expiry_warning(due, now))
        for batch, tally in overview.batches:
            if tally.active and not batch.is_history:
                self._running.add(batch.id)
            elif batch.id in self._running:
                self._running.discard(batch.id)
                await self._tell_of_end(batch.id)

        active = overview.tally.active
        self._most_active = max(self._most_active, active) if active else 0
        stopped = next(filter(None, map(engine.accounts.problem, engine.accounts.all())), None)
        state = f"{formats.count(active, 'job')} to go." if active else "Nothing is running."
        warning = words.expiry_warning(overview.expiring, now) if overview.expiring.count else ""
        share = 1 - active / self._most_active if active else None
        self._presence.show_state(
            f"{state} {warning}".strip(), share, bool(warning or (stopped and active))
        )
        return state

    async def _tell_of_end(self, batch_id: int) -> None:
        summary = await self._engine.rows.summary(batch_id)
        told = f"{formats.number(summary.saved)} of {formats.number(summary.found)} saved."
        if attention := summary.tally.attention:
            told += f" {formats.number(attention)} to look at."
        self._presence.notify(f"{summary.batch.name} has finished", told)

"""Waiting for a job to end: by its event stream where that works, else by polling."""

import asyncio
import logging
from contextlib import aclosing

from doctray.engine.run import Run
from doctray.model.problems import Cause, Trouble
from doctray.model.states import AT_SERVICE, FINAL
from doctray.services.base import Event

log = logging.getLogger(__name__)

_FIRST_WORD = 5  # A stream that a proxy holds back never says anything.
_SILENCE = 30
_WORTH_REOPENING = 60  # Services close a healthy stream after some minutes.


async def follow(run: Run) -> None:
    clock, pace = run.context.clock, run.channel.pace
    began, polled_at = clock.elapsed(), 0.0
    # With no answer from this run, the job may have ended long ago.
    fresh = run.report is not None
    stream = _Stream(run, "") if run.service.streams and fresh else None
    must_read = not fresh
    try:
        while run.job.status in AT_SERVICE:
            by_polling = not must_read and (stream is None or stream.is_over)
            if by_polling:
                await pace.wait(began, polled_at)
            elif stream:
                await stream.until_it_is_time_to_read()
            age = clock.elapsed() - began
            await run.absorb(await run.service.read(run.job))
            if run.job.status in FINAL:
                if by_polling and fresh:
                    sent, ended = run.job.sent, run.job.finished_at
                    pace.learn(polled_at, age, ended - sent.at if sent and ended else None)
            elif run.service.streams and (must_read or (stream and stream.is_worth_reopening)):
                stream = _Stream(run, stream.last_id if stream else "")
            polled_at, must_read = age, False
    finally:
        if stream:
            stream.close()


class _Stream:
    """It only says when to read the job. A closed stream is not a finished job."""

    def __init__(self, run: Run, last_id: str) -> None:
        self.last_id = last_id
        self.is_over = False
        self.is_worth_reopening = False
        self._run = run
        self._clock = run.context.clock
        self._opened = self._clock.elapsed()
        self._patience: float = _FIRST_WORD
        self._events: asyncio.Queue[Event | None] = asyncio.Queue()
        self._listener = asyncio.create_task(self._listen())

    async def until_it_is_time_to_read(self) -> None:
        while True:
            try:
                async with asyncio.timeout(self._clock.real(self._patience)):
                    event = await self._events.get()
            except TimeoutError:
                self._patience = min(self._patience * 1.5, _SILENCE)
                return
            if event is None or event.status in FINAL:
                self.is_over = True
                self.is_worth_reopening = self._clock.elapsed() - self._opened > _WORTH_REOPENING
                return
            self._patience, self.last_id = _SILENCE, event.id
            self._run.show(event.progress)
            if event.status is not self._run.job.status:
                await self._run.update(status=event.status, stuck=None)

    def close(self) -> None:
        self._listener.cancel()

    async def _listen(self) -> None:
        try:
            while True:
                try:
                    async with aclosing(
                        self._run.service.watch(self._run.job, self.last_id)
                    ) as events:
                        async for event in events:
                            self._events.put_nowait(event)
                    return
                except Trouble as trouble:
                    if trouble.cause is not Cause.RATE_LIMITED:
                        log.info("Job %s goes on by polling: %s", self._run.job.id, trouble)
                        return
        finally:
            self._events.put_nowait(None)

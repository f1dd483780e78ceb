"""An analyst's desk: the real engine on a home of its own, with documents to drop."""

import os
import time
from contextlib import AsyncExitStack

from doctray.engine.engine import Engine
from doctray.model.clock import Clock
from doctray.model.problems import Cause
from doctray.model.recipes import Recipe
from doctray.model.rows import Filter, Sort
from doctray.model.states import ResultState
from doctray.store.saved import read_result
from tests.fakes import FakeFileRouter, FakeNace, FakeNdi, make_pdf
from tests.waiting import until

MARKDOWN = Recipe(name="Markdown")
CREATE = r"/(parse|extract|jobs)$"
PACE = 0.05  # Waits and timeouts take a twentieth of their time.

REMOTE_FAKES = {
    "ndi": FakeNdi,
    "nace": FakeNace,
    "filerouter": FakeFileRouter,
    "filerouter-inline": lambda **settings: FakeFileRouter(dialect="inline", **settings),
}


def service_of(fake):
    return {FakeNdi: "ndi", FakeNace: "nace", FakeFileRouter: "filerouter"}[type(fake)]


def write_document(path, text=None):
    """A document that was finished a while ago: a PDF if its name says so, else the text."""
    text = f"The text of {path.stem}" if text is None else text
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(text, str):
        text = make_pdf(text) if path.suffix == ".pdf" else text.encode()
    path.write_bytes(text)
    earlier = time.time() - 60
    os.utime(path, (earlier, earlier))
    return path


class Desk:
    def __init__(self, home, documents):
        self.home = home
        self.documents = documents
        self.clock = Clock(PACE)
        self.engine = None
        self._stack = AsyncExitStack()

    async def start(self):
        self.engine = await self._stack.enter_async_context(Engine.open(self.home, self.clock))

    async def stop(self):
        await self._stack.aclose()

    async def restart(self):
        await self.stop()
        await self.start()

    @property
    def context(self):
        """What lies behind the engine's public parts, for arranging a mishap."""
        return self.engine._context

    @property
    def bugs(self):
        return [notice for notice in self.engine.notices if notice.cause is Cause.BUG]

    def file(self, name, text=None):
        return write_document(self.documents / name, text)

    def files(self, count, suffix=".pdf"):
        return [self.file(f"invoice-{number:04}{suffix}") for number in range(1, count + 1)]

    async def account(self, fake=None, name="work", key=None):
        """An account on that fake; with none, this computer."""
        accounts = self.engine.accounts
        if fake is None:
            return accounts.named("local")
        return await accounts.put(accounts.draft(name, service_of(fake), fake.url), key or fake.key)

    async def drop(self, account, *items, recipe=MARKDOWN, **options):
        """Add a batch, and leave the account working on it."""
        survey = self.engine.intake.survey(items)
        await survey.list_files()
        await survey.read_files()
        batch = await self.engine.intake.send(survey.found, survey.name, account, recipe, **options)
        await self.engine.queues.serve(account.id)
        return batch

    async def run(self, account, *items, **options):
        """Drop, wait until nothing more will happen, and give the batch's rows."""
        batch = await self.drop(account, *items, **options)
        return await self.settled(account, batch)

    async def settled(self, account, batch=None):
        await self.engine.queues.settle(account.id)
        return await self.rows(batch_id=batch.id if batch else None)

    async def rows(self, **wanted):
        page = await self.engine.rows.page(Filter(**wanted), Sort(), size=10_000)
        return page.entries

    async def row_where(self, condition):
        async def first():
            return next(filter(condition, await self.rows()), None)

        return await until(first)

    async def all_rows(self, condition):
        """Wait until it holds for every row, with nobody asking the engine to hurry."""

        async def rows():
            found = await self.rows()
            return all(map(condition, found)) and found

        return await until(rows)

    async def all_saved(self):
        return await self.all_rows(lambda row: row.result is ResultState.SAVED)

    async def stopped_by(self, account, cause):
        """Wait until the account's work has stopped for that cause, and give the message."""

        def problem():
            found = self.engine.accounts.problem(account)
            return found and found.cause is cause and str(found)

        return await until(problem)

    async def quit_with_the_answer_lost(self, account, fake, *items):
        """The service has taken the job, and DocTray has closed without hearing so."""
        fake.stall_seconds, jobs_before = 60, len(fake.jobs)
        fake.fail_next("stall", "POST", CREATE)
        await self.drop(account, *items)
        await until(lambda: len(fake.jobs) > jobs_before)
        await self.stop()

    def pass_time(self, fake, **span):
        """On the service, and here."""
        fake.advance(**span)
        self.clock.skew += span.get("days", 0) * 86400 + span.get("hours", 0) * 3600

    def result_folders(self):
        return list(self.context.archive.folders())

    def folder(self, row):
        return self.engine.rows.path(row.job.folder)

    def result(self, row, provider=""):
        return read_result(self.folder(row) / provider)

    def markdown(self, row, provider=""):
        return self.result(row, provider).markdown_path.read_text(encoding="utf-8")

"""Any order of drops, crashes, faults and changes of mind, on the real ledger and engine."""

import asyncio
import shutil
from collections import Counter
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from doctray.engine.channel import Channel
from doctray.engine.credentials import key_of
from doctray.engine.life import live
from doctray.engine.run import Run
from doctray.model.clock import Clock
from doctray.model.problems import Trouble
from doctray.model.rows import Filter
from doctray.model.states import ResultState, Status
from doctray.services.http.budget import Budget
from doctray.store.home import Home
from doctray.store.ledger import work
from doctray.store.ledger.jobs import Overtaken
from tests.desk import CREATE, MARKDOWN, REMOTE_FAKES, Desk
from tests.proof.readings import READINGS

NAMES = st.sampled_from(["a.pdf", "b.pdf"])
# The commit before which the process dies. None is the worst: the one after a create.
CRASHES = st.none() | st.integers(0, 8)
FAULTS = st.sampled_from([None, "lost", "cut", "5xx", "429"])


class Crash(BaseException):
    pass


class JobLife(RuleBasedStateMachine):
    """Jobs move only in `work_until_a_crash`, so that every example can be played again."""

    def __init__(self):
        super().__init__()
        self.stack = ExitStack()
        self.do = self.stack.enter_context(asyncio.Runner()).run
        folder = Path(self.stack.enter_context(TemporaryDirectory()))
        self.desk = Desk(Home.under(folder), folder / "documents")
        self.desk.clock = Clock(0.01)
        self.do(self.desk.start())
        self.stack.callback(lambda: self.do(self.desk.stop()))
        self.account = None
        self.lost_for_good = Counter()  # Results that expired unsaved, and may be bought again.

    @initialize(
        service=st.sampled_from(list(REMOTE_FAKES)),
        reading=st.sampled_from(list(READINGS)),
        commits=CRASHES,
    )
    def begin(self, service, reading, commits):
        self.fake = self.stack.enter_context(REMOTE_FAKES[service](**READINGS[reading]))
        self.account = self.do(self.desk.account(self.fake))
        self.drop("a.pdf")
        self.work_until_a_crash(commits, None)

    @rule(name=NAMES)
    def drop(self, name):
        intake = self.desk.engine.intake
        source = self.desk.documents / name
        survey = intake.survey([source if source.exists() else self.desk.file(name)])
        self.do(survey.list_files())
        self.do(intake.send(survey.found, name, self.account, MARKDOWN))

    @rule(commits=CRASHES, fault=FAULTS)
    def work_until_a_crash(self, commits, fault):
        """The process dies just before a commit, when what led up to it has been done."""
        ledger, made, created = self.desk.context.ledger, count(), len(self.fake.jobs)
        write = ledger.write

        def write_or_die(*args, **kwargs):
            if len(self.fake.jobs) > created if commits is None else next(made) >= commits:
                raise Crash
            return write(*args, **kwargs)

        async def work_on_each():
            context = self.desk.context
            key = await key_of(context, self.account)
            channel = Channel(context, self.account, key, Budget(context.clock))
            with suppress(Crash):
                for job in await ledger.read(work.due, self.account.id, [], True, 10):
                    with suppress(Trouble, Overtaken):
                        await live(Run(channel, job))

        if fault:
            self.fake.fail_next(fault, "POST", CREATE, after_work=True)
        with patch.object(ledger, "write", write_or_die):
            self.do(work_on_each())
        self.fake.clear_faults()

    @rule(action=st.sampled_from(["cancel", "retry", "save", "erase", "remove"]), name=NAMES)
    def act(self, action, name):
        self.do(getattr(self.desk.engine.actions, action)(Filter(name=name)))

    @rule()
    def change_the_key(self):
        self.do(self.desk.account(self.fake, key=self.fake.add_key()))

    @rule(days=st.sampled_from([2, 8]))
    def stay_away(self, days):
        self.desk.pass_time(self.fake, days=days)
        saved = {folder.rpartition("/")[2] + ".pdf" for folder in self.desk.result_folders()}
        for job in self.fake.jobs:
            if job.name not in saved and job.has_expired(self.fake.now()):
                self.lost_for_good[job.name] = self.charges()[job.name]

    @rule()
    def delete_what_the_service_still_has(self):
        if not any(job.has_expired(self.fake.now()) or job.deleted for job in self.fake.jobs):
            for folder in self.desk.result_folders():
                shutil.rmtree(self.desk.engine.rows.path(folder))
            self.do(self.desk.engine.upkeep.verify())

    def charges(self):
        return Counter(charge.name for charge in self.fake.bill)

    @invariant()
    def nothing_is_paid_for_twice(self):
        for name, charges in self.charges().items():
            assert charges <= 1 + self.lost_for_good[name]

    @invariant()
    def each_result_has_one_whole_folder(self):
        archive, folders = self.desk.context.archive, self.desk.result_folders()
        assert not any(map(archive.damage, folders))
        assert len(folders) == len({folder.rpartition("/")[2] for folder in folders})
        assert {row.job.folder for row in self.do(self.desk.rows())} <= {None, *folders}

    def teardown(self):
        with self.stack:
            if self.account:
                self.left_alone_every_job_ends()

    def left_alone_every_job_ends(self):
        for row in self.do(self.desk.settled(self.account)):
            is_explained = row.status is Status.UNCONFIRMED or self.lost_for_good[row.name]
            is_unpaid = row.status is Status.CANCELLED and not self.was_billed(row.job)
            assert row.result is ResultState.SAVED or is_explained or is_unpaid
        self.nothing_is_paid_for_twice()
        self.each_result_has_one_whole_folder()
        assert not self.desk.bugs

    def was_billed(self, job):
        return any(charge.job_id == job.remote_id for charge in self.fake.bill)


TestJobLife = JobLife.TestCase
TestJobLife.settings = settings(
    max_examples=20,
    stateful_step_count=10,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)

"""What an analyst does in the real program, timed from within. It prints JSON."""

import asyncio
import json
import os
import sys
import time
from contextlib import asynccontextmanager
from itertools import pairwise
from pathlib import Path
from statistics import median

import psutil
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractScrollArea

from doctray.launch import main_gui
from doctray.model.rows import Filter, SortBy
from doctray.ui.reader.review import ReviewDialog
from doctray.ui.window.sidebar import Scope
from doctray.ui.window.window import Window
from tests.ui.acting import answer, appears, named, pick, words
from tests.ui.analyst import Analyst, choose
from tests.waiting import until

PATIENCE = 900


@asynccontextmanager
async def timed(into, name):
    began = time.perf_counter()
    yield
    into[name] = time.perf_counter() - began


@asynccontextmanager
async def watched(into, name):
    ticks = []
    timer = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter() * 1000))
    timer.start()
    yield
    timer.stop()
    late = sorted(max(0, after - before - 5) for before, after in pairwise(ticks))
    into[name] = late[len(late) * 99 // 100], late[-1], (ticks[-1] - ticks[0]) / 1000


async def finished(analyst):
    await until(lambda: analyst.window.state.text() != "Nothing is running.", PATIENCE)
    await until(lambda: analyst.window.state.text() == "Nothing is running.", PATIENCE)


async def exported(analyst):
    analyst.command("Export…")
    await pick(Path(os.environ["DOCTRAY_HOME"]) / "out.xlsx")
    await until(
        lambda: analyst.window.banners.isVisible() and "Exported" in analyst.banners, PATIENCE
    )


async def browse(analyst):
    """From each change to its first page, painted."""
    work, loaded = analyst.work, asyncio.Event()
    jobs, filters = work.jobs, work.filters
    jobs.loaded.connect(loaded.set)
    changes = {
        "The next page": [lambda: jobs.turn(1)],
        "Sort by name": [lambda: jobs.view.sort_by(SortBy.NAME)],
        "Sort by status": [lambda: jobs.view.sort_by(SortBy.STATUS)],
        "Filter by status": [lambda: choose(filters.status, "Succeeded")],
        "Two filters, sorted by name": [
            lambda: jobs.view.sort_by(SortBy.NAME),
            lambda: choose(filters.status, "Succeeded"),
            lambda: choose(filters.account, "work"),
        ],
        "A filter that matches nothing": [lambda: choose(filters.operation, "Split")],
        "Filter by date": [lambda: choose(filters.date, "Older")],
        "One batch": [lambda: work.sidebar.go_to(Scope("", batch_id=1))],
        "Names that match": [lambda: work.search("123")],
    }

    async def after(*steps):
        for step in steps:
            loaded.clear()
            began = time.perf_counter()
            step()
            await loaded.wait()
            jobs.repaint()
        return time.perf_counter() - began

    def reset():
        filters.clear()
        work.search("")
        work.sidebar.go_to(Scope())
        jobs.view.set_sort(type(jobs.view.sort)())
        jobs.reload()

    times = {name: [] for name in changes}
    for name, steps in list(changes.items()) * 7:
        await after(reset)
        await asyncio.sleep(0.2)
        times[name].append(await after(*steps))
    return {name: median(seconds) for name, seconds in times.items()}


async def search(analyst, *queries):
    searched, times = asyncio.Event(), {}
    analyst.work.hits.searched.connect(searched.set)
    for query in queries * 7:
        await asyncio.sleep(0.2)
        searched.clear()
        began = time.perf_counter()
        analyst.work.search(query)
        await searched.wait()
        times.setdefault(query, []).append(time.perf_counter() - began)
        assert analyst.work.hits.found
    return {query: median(seconds) for query, seconds in times.items()}


async def batch(analyst, folder):
    times = {}
    async with timed(times, "seconds"):
        await analyst.send(Path(folder), account="work")
        await finished(analyst)
    return times


async def batch_and_export(analyst, folder):
    late = {}
    async with watched(late, "a 1,000-job batch"):
        await analyst.send(Path(folder), account="work", recipe="Invoice")
        await finished(analyst)
    async with watched(late, "its export"):
        await exported(analyst)
    return late


async def large_drop(analyst, folder):
    late, engine = {}, analyst.window.engine
    await engine.accounts.pause(engine.accounts.named("work"))
    async with watched(late, "a 50,000-file drop"):
        await analyst.send(Path(folder), account="work", seconds=PATIENCE)
    return late


async def large_result(analyst, folder):
    late = {}
    async with watched(late, "a 50 MB result, saved, opened and paged"):
        await analyst.send(Path(folder), account="work")
        await until(lambda: analyst.results == ["Saved"] and "Invoice" in analyst.pane, PATIENCE)
        result = named(analyst.work.details, "Result", QAbstractScrollArea)
        for _ in range(30):
            QTest.keyClick(result, Qt.Key.Key_PageDown)
            await asyncio.sleep(0.1)
    return late


async def idle(analyst, *folders):
    async def share_of_a_core():
        while await analyst.window.engine.library.index_some():
            pass
        await asyncio.sleep(5)
        before = time.process_time()
        await asyncio.sleep(30)
        return (time.process_time() - before) / 30

    told = {"cpu": [await share_of_a_core()], "memory": []}
    for folder in folders:
        await analyst.send(Path(folder), account="work", seconds=PATIENCE)
        await finished(analyst)
        told["memory"].append(psutil.Process().memory_info().rss / 1e6)
    told["cpu"].append(await share_of_a_core())
    return told


async def actions(analyst, folder):
    times, engine, jobs = {}, analyst.window.engine, analyst.work.jobs
    account = engine.accounts.named("work")

    async def on_everything(command, button, done):
        jobs.choose_everything()
        async with timed(times, f"{command.rstrip('…')}, for all rows"):
            analyst.command(command)
            if button:
                await answer(button)
            await until(done, PATIENCE)

    async def none(**wanted):
        return not await engine.rows.count(Filter(**wanted))

    await engine.accounts.pause(account)
    async with timed(times, "Drop, to a sheet that knows the repeats"):
        analyst.drop(Path(folder))
        await analyst.sheet("work", "Invoice")
    async with timed(times, "Send, to rows on screen"):
        await analyst.send()
    await on_everything("Cancel", "Cancel jobs", lambda: none(statuses={"waiting"}))
    await on_everything("Retry", None, lambda: none(statuses={"cancelled"}))
    async with timed(times, "The batch, to saved"):
        await engine.accounts.resume(account)
        await finished(analyst)
    async with timed(times, "Open a result"):
        await analyst.select(analyst.names[5])
        await until(lambda: "fields" in analyst.pane)
    async with timed(times, "Review, to its first field"):
        analyst.command("Review doubtful fields…")
        review = await appears(ReviewDialog)
        await until(lambda: "Field 1 of" in words(review), PATIENCE)
    review.reject()
    async with timed(times, "Export"):
        await exported(analyst)
    async with timed(times, "Verify the archive"):
        analyst.command("Verify the archive")
        await until(lambda: "All are whole" in analyst.banners, PATIENCE)
    await on_everything("Remove from the list", "Remove", none)
    return times


def main(name, *arguments):
    run = Window.run

    async def run_and_act(window):
        running = asyncio.create_task(run(window))
        await until(window.state.text)
        await asyncio.sleep(1)
        try:
            print(json.dumps(await globals()[name](Analyst.at(window), *arguments)))
        finally:
            window.done.set()
            await running

    Window.run = run_and_act
    sys.argv[1:] = []
    main_gui()

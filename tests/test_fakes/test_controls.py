"""Faults, limits and the other things a test can do to a fake."""

import asyncio
import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from pathlib import Path

import httpx
import pytest

from tests.fakes import FakeNdi
from tests.waiting import until

LINK = {"type": "url", "url": "https://files.test/a.pdf", "file_name": "a.pdf"}


@pytest.fixture
def fake():
    with FakeNdi(stall_seconds=0.01) as fake:
        yield fake


@pytest.fixture
async def http(fake):
    headers = {"X-API-Key": fake.key}
    async with httpx.AsyncClient(base_url=fake.url, headers=headers, verify=False) as http:
        yield http


async def create(http, key="one", wait=0, source=LINK, **options):
    return await http.post(
        "/v1/parse",
        json={"source": source, **options},
        params={"wait_seconds": wait},
        headers={"Idempotency-Key": key},
    )


def code(answer):
    return answer.json()["error"]["code"]


@pytest.mark.parametrize(
    ("kind", "after_work", "status"),
    [("429", False, 429), ("5xx", False, 500), ("5xx", True, 500), ("html", False, 502)],
)
async def test_an_error_answer_may_come_before_or_after_the_work(
    fake, http, kind, after_work, status
):
    fake.fail_next(kind, "POST", "/parse$", after_work=after_work)

    assert (await http.get("/v1/jobs")).status_code == 200
    assert (await create(http)).status_code == status
    assert len(fake.bill) == after_work
    assert (await create(http)).is_success
    assert len(fake.bill) == 1


@pytest.mark.parametrize("kind", ["cut", "stall", "lost"])
async def test_a_broken_answer_leaves_the_work_done(fake, http, kind):
    fake.fail_next(kind)

    with pytest.raises(httpx.TransportError):
        await create(http)
    assert len(fake.bill) == 1
    assert (await create(http)).json()["job_id"] == fake.jobs[0].id


async def test_chaos_repeats_with_its_seed_and_can_be_ended(fake, http):
    async def statuses(rate):
        fake.chaos(rate, seed=3, kinds=("429", "5xx", "html"))
        return [(await http.get("/v1/jobs")).status_code for _ in range(20)]

    first = await statuses(0.5)
    assert set(first) == {200, 429, 500, 502}
    assert await statuses(0.5) == first
    assert set(await statuses(0)) == {200}


async def test_going_offline_cuts_a_held_create_but_not_its_job(fake, http):
    fake.hold()
    waiting = asyncio.create_task(create(http, wait=30))
    await until(lambda: fake.held_waits)

    fake.go_offline()
    with pytest.raises(httpx.TransportError):
        await waiting
    with pytest.raises(httpx.ConnectError):
        await create(http)
    fake.release()
    fake.come_back()
    assert (await create(http)).json()["status"] == "succeeded"
    assert len(fake.bill) == 1


async def test_an_upload_abandoned_halfway_stores_nothing(fake, http):
    async def half_a_form():
        yield b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.txt"\r\n\r\nhalf'
        await until(lambda: fake.requests)
        raise RuntimeError("The disk went away")

    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    with pytest.raises(RuntimeError):
        await http.post("/v1/uploads", content=half_a_form(), headers=headers)
    assert (await http.get("/v1/jobs")).is_success
    assert fake.uploads == {}


async def test_a_timed_job_ends_within_a_wait(fake, http):
    fake.job_seconds = lambda name: 0.02 if name == "a.pdf" else 60

    assert (await create(http, wait=30)).json()["status"] == "succeeded"


async def test_waits_beyond_the_limit_are_answered_at_once_or_refused(fake, http):
    fake.max_held_waits = 1
    fake.hold()
    held = asyncio.create_task(create(http, "held", wait=30))
    await until(lambda: fake.held_waits)

    assert (await create(http, "extra", wait=30)).status_code == 202
    fake.refuse_extra_waits = True
    assert (await create(http, "refused", wait=30)).status_code == 429
    fake.release()
    assert (await held).status_code == 200
    assert len(fake.bill) == 2


async def test_limits_on_jobs_refuse_new_ones_but_not_replays(fake, http):
    fake.max_unfinished, fake.credit = 1, 2
    fake.hold()
    await create(http, "first")

    assert code(await create(http, "second")) == "concurrency_limit_reached"
    fake.release()
    assert (await create(http, "second")).status_code == 202
    assert code(await create(http, "third")) == "quota_exceeded"
    assert (await create(http, "first")).status_code == 200


@pytest.mark.parametrize(
    ("window", "last_two"), [("fixed", [None, None]), ("sliding", [None, "30"])]
)
async def test_rate_limits_say_how_long_to_wait(fake, http, window, last_two):
    fake.rate_limit, fake.rate_window = (2, 60), window
    waits = []
    for seconds in (0, 40, 0, 30, 0):
        fake.advance(seconds=seconds)
        waits.append((await http.get("/v1/jobs")).headers.get("Retry-After"))

    assert waits == [None, None, "20", *last_two]


async def test_a_key_belongs_to_one_api_key(fake, http):
    await create(http)
    fake.revoke(fake.key)
    assert (await create(http)).status_code == 401

    http.headers["X-API-Key"] = fake.add_key()
    await create(http)
    assert len(fake.bill) == 2


@pytest.mark.parametrize(("reading", "status"), [("old_job", 200), ("refuse", 422)])
async def test_both_readings_of_a_changed_body(fake, http, reading, status):
    fake.changed_body = reading
    await create(http)

    assert (await create(http, parse_mode="high")).status_code == status


@pytest.mark.parametrize(("reading", "status"), [("job", 200), ("refuse", 409)])
async def test_both_readings_of_a_replay_with_a_spent_upload(fake, http, reading, status):
    fake.spent_upload_replay = reading
    upload = await http.post("/v1/uploads", files={"file": ("a.txt", b"text")})
    source = {"type": "upload", "upload_id": upload.json()["upload_id"]}
    await create(http, source=source)

    assert (await create(http, source=source)).status_code == status
    assert code(await create(http, "another", source=source)) == "upload_expired"


@pytest.mark.parametrize(("reruns", "status"), [(False, "failed"), (True, "succeeded")])
async def test_both_readings_of_a_failed_jobs_key(fake, http, reruns, status):
    fake.failed_key_reruns, fake.job_error = reruns, "job_timeout"
    await create(http)
    fake.job_error = None

    assert (await create(http, wait=5)).json()["status"] == status


async def test_the_clock_moves_date_headers_and_ends_a_keys_life(fake, http):
    fake.key_lifetime = timedelta(days=1)
    await create(http)
    fake.advance(days=2)

    served_at = parsedate_to_datetime((await create(http)).headers["Date"])
    assert abs(served_at - datetime.now(UTC) - timedelta(days=2)) < timedelta(minutes=1)
    assert len(fake.bill) == 2


@pytest.mark.parametrize(
    "options",
    [{"colour": "red"}, {"output": {"colour": "red"}}, {"password": None}, {"parse_mode": 1}],
)
async def test_unknown_fields_nulls_and_wrong_types_are_refused(fake, http, options):
    assert code(await create(http, **options)) == "invalid_request"
    assert fake.jobs == []


async def test_a_stream_can_be_whole_jobs_cut_silent_or_absent(fake, http):
    events = f"/v1/jobs/{fake.add_job().id}/events"

    fake.sse_shape = "job"
    assert json.loads((await http.get(events)).text.partition("data:")[2])["kind"] == "parse"
    fake.sse_mode = "cut"
    with pytest.raises(httpx.RemoteProtocolError):
        await http.get(events)
    fake.sse_mode = "silent"
    with pytest.raises(httpx.ReadTimeout):
        await http.get(events, timeout=httpx.Timeout(5, read=0.05))
    fake.sse_mode = "absent"
    assert (await http.get(events)).status_code == 404


def test_the_command_serves_a_history_and_its_own_statistics():
    command = [sys.executable, "-m", "tests.fakes", "--json", "--set", "retention=604800"]
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE) as server:
        try:
            access = json.loads(server.stdout.readline())
            with httpx.Client(base_url=access["url"], verify=False) as http:
                listing = http.get("/v1/jobs", headers={"X-API-Key": access["key"]}).json()
                stats = http.get("/_fake/stats").json()
        finally:
            server.terminate()

    assert {job["result_state"] for job in listing["items"]} == {"available", "expired"}
    assert (stats["by_status"], stats["bill"]) == ({"200": 1}, [])

import json

import httpx
import pytest

from tests.fakes import FakeFileRouter, replay
from tests.fakes.filerouter_providers import PROVIDERS
from tests.fakes.wire import new_id


@pytest.fixture
def fake():
    with FakeFileRouter() as fake:
        yield fake


@pytest.fixture
def http(fake):
    headers = {"Authorization": f"Bearer {fake.key}"}
    with httpx.Client(base_url=f"{fake.url}/api/v1", headers=headers, verify=False) as http:
        yield http


def send_bytes(http, path, content="Some text", name="a.pdf", key=None, **options):
    headers = {f"X-FileRouter-{option.title()}": value for option, value in options.items()}
    headers |= {"X-FileRouter-Filename": name, "Idempotency-Key": key or new_id()}
    return http.post(path, content=content, headers=headers)


def start(http, *providers, content="Some text", **options):
    document = send_bytes(http, "/documents", content).json()
    entries = [{"key": str(n), "provider": each, **options} for n, each in enumerate(providers)]
    body = {"documentId": document["id"], "providers": entries}
    ticket = http.post("/jobs", json=body, headers={"Idempotency-Key": new_id()}).json()
    return http.get(f"/jobs/{ticket['id']}").json()


def result_of(http, execution):
    return http.get(f"/executions/{execution['id']}/result")


def test_a_compare_bills_each_provider_that_succeeds(fake, http):
    fake.provider_errors["datalab"] = "Out of order"
    job = start(http, *PROVIDERS)

    done = [each for each in job["executions"] if each["status"] == "complete"]
    texts = {result_of(http, each).json()["outputs"]["markdown"] for each in done}
    assert job["status"] == "complete"
    assert len(texts) == 4
    assert all("a.pdf" in text and "Some text" in text for text in texts)
    assert {charge.provider for charge in fake.bill} == PROVIDERS.keys() - {"datalab"}


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_provider_gives_every_output_it_lists(http, provider):
    listed = {each["id"]: each for each in http.get("/providers").json()["data"]}
    outputs = listed[provider]["capabilities"]["outputs"]
    [execution] = start(http, provider, outputs=outputs)["executions"]

    assert list(result_of(http, execution).json()["outputs"]) == outputs


def test_llamaparse_images_are_on_a_host_that_refuses_the_key(http):
    [execution] = start(http, "llamaparse", outputs=["images"])["executions"]
    [image] = result_of(http, execution).json()["outputs"]["images"]

    assert http.get(image["url"]).status_code == 400
    assert httpx.get(image["url"], verify=False).content.startswith(b"\x89PNG")


def test_liteparse_fails_its_overflow_and_drops_pages_after_500(http):
    job = start(http, *["liteparse"] * 5, content="\f".join(["A page"] * 501))

    assert [each.get("pageCount") for each in job["executions"]] == [500] * 4 + [None]
    assert "at capacity" in job["executions"][4]["error"]["message"]


def test_results_expire_before_their_job_is_forgotten(fake, http):
    job = start(http, "datalab")

    fake.advance(days=8)
    assert result_of(http, job["executions"][0]).status_code == 410
    assert http.get(f"/jobs/{job['id']}").json()["status"] == "complete"
    fake.advance(days=23)
    assert http.get(f"/jobs/{job['id']}").status_code == 404


def test_deleting_the_document_stops_its_job_unbilled(fake, http):
    fake.hold()
    job = start(http, "datalab")

    assert http.post(f"/documents/{job['documentId']}/release").status_code == 409
    http.delete(f"/documents/{job['documentId']}")
    fake.release()
    assert (fake.jobs[0].status, fake.jobs[0].deleted, fake.bill) == ("cancelled", True, [])


def test_steady_requests_never_reset_the_count(fake, http):
    fake.rate_limit = (3, 60)
    answers = []
    for _ in range(5):
        answers.append(http.get("/providers"))
        fake.advance(seconds=40)

    assert [answer.status_code for answer in answers] == [200, 200, 200, 429, 200]
    assert answers[3].headers["Retry-After"] == "20"


def test_an_inline_job_replays_by_its_bytes_and_carries_its_result(fake, http):
    fake.dialect = "inline"
    first, again = (send_bytes(http, "/jobs", key="the-same-key") for _ in range(2))

    assert (first.status_code, again.status_code) == (202, 200)
    assert send_bytes(http, "/jobs", "Other", key="the-same-key").status_code == 409
    assert http.get(f"/jobs/{again.json()['id']}").json()["result"]["provider"] == "llamaparse"
    assert len(fake.bill) == 1
    assert http.get("/providers").json()["code"] == "route_not_found"


def test_an_inline_compare_is_complete_though_every_provider_failed(fake, http):
    fake.dialect = "inline"
    ticket = send_bytes(http, "/jobs", name="corrupt.pdf", operation="compare").json()

    job = http.get(f"/jobs/{ticket['id']}").json()
    assert job["status"] == "complete"
    assert [each["status"] for each in job["result"]["providers"]] == ["failed"] * 5


@pytest.mark.parametrize(("fails", "status"), [(True, "failed"), (False, "complete")])
def test_inline_links_fail_unless_told_otherwise(fake, http, fails, status):
    fake.dialect, fake.inline_urls_fail = "inline", fails
    source = {"url": "https://files.test/a.pdf"}
    body = {"operation": "parse", "outputs": ["markdown"], "source": source}
    ticket = http.post("/jobs", json=body, headers={"Idempotency-Key": new_id()}).json()

    assert http.get(f"/jobs/{ticket['id']}").json()["status"] == status


@pytest.mark.parametrize(("body", "exit_code"), [({"status": "ok"}, 0), ({"up": True}, 1)])
def test_replay_notices_an_answer_of_another_shape(tmp_path, body, exit_code):
    exchange = {
        "name": "is it up",
        "request": {"line": "GET /api/v1/health", "headers": {}},
        "response": {"status": 200, "headers": {"content-type": "application/json"}, "body": body},
    }
    (tmp_path / "filerouter-inline-probe.json").write_text(json.dumps({"exchanges": [exchange]}))

    assert replay.main([str(tmp_path)]) == exit_code

"""Check the FileRouter fakes against traffic recorded from the real server.

    python -m tests.fakes.replay FOLDER

FOLDER holds filerouter-DIALECT-TOPIC.json files, each with `exchanges` of a `name`, a `request`
and a `response`. Every request is sent to a fake, and the answers are compared by status, error
code, a few headers and shape. What the recorder arranged off the record (earlier uploads, a wrong
key, times moved back) is arranged here from each exchange's name and note.
"""

import argparse
import json
import re
import sys
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from typing import Any

import httpx

from tests.fakes import FakeFileRouter
from tests.fakes.wire import new_id

# The order they were recorded in: later topics use the ids and keys of earlier ones.
TOPICS = ("probe", "upload", "job", "compare-and-failure", "expiry", "limits", "rate-limit")
UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
NO_SUCH_ID = "00000000-0000-4000-8000-000000000000"
TELLING_HEADERS = ("idempotent-replayed", "retry-after", "www-authenticate")
TELLING_VALUES = ("status", "code", "provider", "resultAvailable", "pageCount")
USUAL_SIZE = 1128


def shape(value: Any, name: str = "") -> Any:
    """Keys and types, with the values that decide what a client does. A list is a set of shapes."""
    if isinstance(value, dict):
        return {key: shape(value[key], key) for key in sorted(value)}
    if isinstance(value, list):
        return sorted({json.dumps(shape(item)) for item in value})
    if name in TELLING_VALUES or value is None:
        return value
    return "number" if type(value) in (int, float) else type(value).__name__


def records_in(body: Any) -> list[dict[str, Any]]:
    """The document or job in a body, and the job's executions."""
    if not isinstance(body, dict) or "id" not in body:
        return []
    return [body, *body.get("executions", [])]


def document_bytes(size: int) -> Iterator[bytes]:
    """Two short pages, padded to `size`."""
    start = b"First page\fSecond page"[:size]
    yield start
    for offset in range(len(start), size, 2**20):
        yield b" " * min(2**20, size - offset)


class Replayer:
    def __init__(self, fake: FakeFileRouter, http: httpx.Client) -> None:
        self._fake = fake
        self._http = http
        self._other_key = fake.add_key()
        self._ids = {NO_SUCH_ID: NO_SUCH_ID}
        self._corrupt_hashes: set[str] = set()
        # Jobs end when the recording shows that they had; how they end is up to the fake.
        fake.hold()

    def check(self, exchange: dict[str, Any]) -> str | None:
        """How the fake's answer differs from the recorded one, if it does."""
        self._arrange(exchange)
        answer, recorded = self._send(exchange), exchange["response"]
        body = answer.json() if answer.content else None
        for theirs, ours in zip(records_in(recorded["body"]), records_in(body), strict=False):
            self._ids.setdefault(theirs["id"], ours["id"])

        def outline(status: int, headers: Any, body: Any) -> list[Any]:
            telling = [name for name in TELLING_HEADERS if name in headers]
            return [status, headers.get("content-type"), telling, shape(body)]

        expected = outline(recorded["status"], recorded["headers"], recorded["body"])
        actual = outline(answer.status_code, answer.headers, body)
        return None if actual == expected else f"recorded {expected}\n    fake     {actual}"

    def reach_rate_limit(self, recording: dict[str, Any]) -> str | None:
        self._fake.advance(minutes=2)
        for number in range(1, 1000):
            if self._poll().status_code == 429:
                expected = recording["first_429_at_request"]
                return None if number == expected else f"at request {number}, not {expected}"
            self._fake.advance(minutes=1 / recording["steady_requests_per_minute"])
        return "never"

    def sit_out_rate_limit(self, recording: dict[str, Any]) -> Iterator[tuple[str, str | None]]:
        elapsed = 0
        for step in recording["timeline"]:
            self._fake.advance(seconds=step["seconds_after_first_429"] - elapsed)
            elapsed, answer = step["seconds_after_first_429"], self._poll()
            wait = int(answer.headers.get("retry-after", 0))
            # Rounding and the recorder's own delays are worth a second.
            close = abs(wait - int(step["retry_after"] or 0)) <= 1
            agrees = close and answer.status_code == step["status"]
            yield f"{elapsed} s later", None if agrees else f"{answer.status_code}, wait {wait}"

    def _poll(self) -> httpx.Response:
        return self._http.get(f"/api/v1/jobs/{NO_SUCH_ID}", headers=self._headers())

    def _headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self._fake.key}", "Idempotency-Key": new_id()}

    def _arrange(self, exchange: dict[str, Any]) -> None:
        request, recorded = exchange["request"], exchange["response"]
        sent, body = request.get("json", {}), recorded["body"] or {}
        if body.get("code") == "document_fetch_failed":
            self._fake.web[sent["url"]] = None
        if sent.get("documentId", NO_SUCH_ID) not in self._ids:
            name = "corrupt.pdf" if "corrupt" in exchange["name"] else "earlier.pdf"
            self._ids[sent["documentId"]] = self._upload(name, pages=2)

        subject = next(iter(UUID.findall(request["line"])), None)
        if subject and subject not in self._ids and "executions" in body:
            self._start_earlier_job(body)
        if request["line"].startswith("GET") and subject in self._ids:
            ended = [r["id"] for r in records_in(body) if r.get("status") in ("complete", "failed")]
            if request["line"].endswith("/result") and recorded["status"] == 200:
                ended = [subject]
            for record_id in ended:
                self._fake.finish(self._ids[record_id])

        note = exchange.get("note", "")
        if "time moved" in note:
            age = timedelta(days=31 if "creation" in note else 8)
            self._fake.backdate(self._ids[subject], age)

    def _upload(self, name: str, pages: int) -> str:
        headers = self._headers() | {"X-FileRouter-Filename": name}
        content = "\f".join(["A page"] * pages)
        return self._http.post("/api/v1/documents", headers=headers, content=content).json()["id"]

    def _start_earlier_job(self, job: dict[str, Any]) -> None:
        executions = job["executions"]
        body = {
            "documentId": self._upload("earlier.pdf", max(e["pageCount"] for e in executions)),
            "providers": [{"key": e["key"], "provider": e["provider"]} for e in executions],
        }
        ticket = self._http.post("/api/v1/jobs", headers=self._headers(), json=body).json()
        for theirs, ours in zip(records_in(job), records_in(ticket), strict=True):
            self._ids[theirs["id"]] = ours["id"]

    def _send(self, exchange: dict[str, Any]) -> httpx.Response:
        name = exchange["name"]
        translated = UUID.sub(lambda id_: self._ids.get(id_[0], id_[0]), json.dumps(exchange))
        request = json.loads(translated)["request"]
        headers, content = request["headers"], None
        if "Authorization" in headers:
            key = self._other_key if re.search("(another|second) API key", name) else self._fake.key
            headers["Authorization"] = f"Bearer {'fr_wrong' if 'bad key' in name else key}"
        if "json" in request:
            content = json.dumps(request["json"])
        elif sent := request.get("bytes"):
            content = document_bytes(
                sent.get("size", exchange["response"]["body"].get("size", USUAL_SIZE))
            )
            if "size" in sent:
                headers["Content-Length"] = str(sent["size"])
            # The fakes know a corrupt file by its name.
            if "corrupt" in name:
                self._corrupt_hashes.add(sent["md5"])
            if sent.get("md5") in self._corrupt_hashes:
                headers["X-FileRouter-Filename"] = "corrupt.pdf"
        return self._http.request(*request["line"].split(), headers=headers, content=content)


def replay(folder: Path, dialect: str) -> Iterator[tuple[str, str | None]]:
    """Each check's name, and what differed if anything did."""
    prefix = f"filerouter-{dialect}-"
    files = {path.stem.removeprefix(prefix): path for path in folder.glob(f"{prefix}*.json")}
    topics = [topic for topic in TOPICS if topic in files] + sorted(files.keys() - set(TOPICS))
    with (
        FakeFileRouter(dialect=dialect) as fake,
        httpx.Client(base_url=fake.url, trust_env=False, timeout=30) as http,
    ):
        replayer = Replayer(fake, http)
        for topic in topics:
            recording = json.loads(files[topic].read_text(encoding="utf-8"))
            if "timeline" in recording:
                yield f"{topic}: first 429", replayer.reach_rate_limit(recording)
            for exchange in recording["exchanges"]:
                yield f"{topic}: {exchange['name']}", replayer.check(exchange)
            if "timeline" in recording:
                for name, difference in replayer.sit_out_rate_limit(recording):
                    yield f"{topic}: {name}", difference


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args(arguments).folder
    if not any(folder.glob("filerouter-*.json")):
        parser.error(f"{folder} holds no recordings")
    disagreements = 0
    for dialect in ("documents", "inline"):
        checks = list(replay(folder, dialect))
        differing = [(name, difference) for name, difference in checks if difference]
        for name, difference in differing:
            print(f"{dialect} {name}\n    {difference}")
        print(f"{dialect}: {len(checks) - len(differing)} of {len(checks)} checks agree")
        disagreements += len(differing)
    return 1 if disagreements else 0


if __name__ == "__main__":
    sys.exit(main())

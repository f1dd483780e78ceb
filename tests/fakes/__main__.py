"""Start a fake document service to try DocTray against, or to benchmark it."""

import argparse
import contextlib
import json
import signal
import sys
import time
import zlib
from dataclasses import fields
from datetime import timedelta
from functools import partial
from typing import Any

from tests.fakes import FakeFileRouter, FakeNace, FakeNdi
from tests.fakes.service import FakeService
from tests.fakes.settings import Settings

SERVICES = {
    "ndi": FakeNdi,
    "nace": FakeNace,
    "filerouter": FakeFileRouter,
    "filerouter-inline": partial(FakeFileRouter, dialect="inline"),
}
DURATIONS = ("retention", "upload_lifetime", "key_lifetime")

# (kind, name, status, age in days). With seven days' retention, some are about to go, some gone.
HISTORY = [
    ("parse", "board-minutes.pdf", "succeeded", 0.1),
    ("extract", "invoice-0398.pdf", "succeeded", 1),
    ("parse", "scan-0017.pdf", "failed", 2),
    ("classify", "mailroom-batch.pdf", "succeeded", 3),
    ("split", "claims-packet.pdf", "cancelled", 4),
    ("parse", "q4-report.pdf", "succeeded", 6.2),
    ("extract", "invoice-0371.pdf", "succeeded", 6.5),
    ("parse", "lease-agreement.pdf", "succeeded", 6.9),
    ("parse", "q3-report.pdf", "succeeded", 8),
    ("extract", "invoice-0342.pdf", "succeeded", 12),
]


def parse_arguments(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m tests.fakes", description=__doc__)
    add = parser.add_argument
    add("service", nargs="?", choices=SERVICES, default="ndi")
    add("--port", type=int, help="default: any free port")
    add("--key", help="accept this key, so that a saved account survives a restart")
    add("--bare", action="store_true", help="instant jobs and no history")
    add("--job-seconds", type=float, metavar="S", help="default: 2 to 6, by the file's name")
    add("--rate-limit", type=rate, metavar="REQUESTS/SECONDS")
    add("--max-unfinished", type=int, metavar="N")
    add("--max-held-waits", type=int, metavar="N")
    add("--credit", type=int, metavar="JOBS")
    add("--linked-content", action="store_true", default=None, help="results link to files")
    add("--chaos", type=float, default=0, metavar="RATE", help="share of requests that go wrong")
    add("--seed", type=int, default=0, help="for --chaos")
    add(
        "--set",
        type=setting,
        action="append",
        default=[],
        metavar="NAME=JSON",
        help="any setting in tests/fakes/settings.py; durations are in seconds",
    )
    add("--json", action="store_true", help="print the url and key as one line of JSON")
    return parser.parse_args(arguments)


def rate(text: str) -> tuple[int, float]:
    requests, _, seconds = text.partition("/")
    return int(requests), float(seconds)


def setting(text: str) -> tuple[str, Any]:
    name, _, value = text.partition("=")
    if name not in {each.name for each in fields(Settings)}:
        raise argparse.ArgumentTypeError(f"there is no setting named {name}")
    # A bare word is taken as a string, which saves quoting it twice in a shell.
    with contextlib.suppress(ValueError):
        value = json.loads(value)
    return name, timedelta(seconds=value) if name in DURATIONS and value is not None else value


def a_few_seconds(name: str) -> float:
    return 2 + zlib.crc32(name.encode()) % 5


def build(options: argparse.Namespace) -> FakeService:
    lifelike = {} if options.bare else {"job_seconds": a_few_seconds, "progress_steps": 4}
    named = {each.name: getattr(options, each.name, None) for each in fields(Settings)}
    given = {name: value for name, value in named.items() if value is not None}
    fake = SERVICES[options.service](**(lifelike | given | dict(options.set)))
    if options.key:
        fake.key = fake.add_key(options.key)
    fake.chaos(options.chaos, options.seed)
    return fake


def main(arguments: list[str] | None = None) -> None:
    options = parse_arguments(arguments)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with build(options) as fake, contextlib.suppress(KeyboardInterrupt):
        if not options.bare and not isinstance(fake, FakeFileRouter):
            for kind, name, status, days in HISTORY:
                fake.add_job(kind, name, status, timedelta(days=days))
        if options.json:
            print(json.dumps({"url": fake.url, "key": fake.key}), flush=True)
        else:
            print(f"Fake {options.service} is running. Ctrl+C stops it.")
            print(f"  URL  {fake.url}\n  Key  {fake.key}", flush=True)
        while True:
            time.sleep(3600)


if __name__ == "__main__":
    main()

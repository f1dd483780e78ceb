"""FileRouter's inline dialect: one request starts a job, and the job carries its result."""

import json
from typing import TYPE_CHECKING, Annotated, Any, Literal
from urllib.parse import unquote

from pydantic import Field

from tests.fakes import filerouter_intake as intake
from tests.fakes.documents import Document
from tests.fakes.filerouter_documents import REPLAYED, wire_status
from tests.fakes.filerouter_providers import PROVIDERS, check_options, timing
from tests.fakes.jobs import Job
from tests.fakes.service import Routes
from tests.fakes.wire import Answer, Call, Refusal, json_answer

if TYPE_CHECKING:
    from tests.fakes.filerouter import FakeFileRouter


class Options(intake.Strict):
    operation: Literal["parse", "compare"]
    outputs: list[intake.Output] = Field(min_length=1)
    provider: intake.ProviderId = "llamaparse"
    providers: list[intake.ProviderId] = Field(list(PROVIDERS), min_length=1)
    pages: list[Annotated[int, Field(ge=1)]] = Field(None, min_length=1)
    includeRaw: bool = False
    providerOptions: dict[intake.ProviderId, dict[str, Any]] = Field({})


class Source(intake.Strict):
    url: str


class LinkRequest(Options):
    source: Source


class InlineDialect:
    def __init__(self, fake: "FakeFileRouter") -> None:
        self._fake = fake

    def routes(self) -> Routes:
        return {"GET /api/v1/jobs/{}": self._read_job, "POST /api/v1/jobs": self._create_job}

    async def _create_job(self, call: Call) -> Answer:
        key = intake.idempotency_key(call, "invalid_request")
        if intake.is_json(call):
            options = intake.validate(LinkRequest, call.request.json)
            intake.check_public(options.source.url, "invalid_source_url")
            document, source = Document.at(options.source.url, None, self._fake.web), ()
        else:
            options = intake.validate(Options, _options_in_headers(call))
            received = await intake.receive_bytes(call)
            if call.http.content_length is None:
                raise Refusal(500, "internal_error", "Something went wrong on the server")
            document, source = received.document, received.fingerprint
        for provider, provider_options in options.providerOptions.items():
            check_options(provider, provider_options)

        fingerprint = json.dumps([source, dict(options)], default=dict)
        if job := self._fake.replayed("inline", key, fingerprint):
            return json_answer({"id": job.id, "status": wire_status(job)}, 200, dict(REPLAYED))
        requests = [
            {
                "provider": provider,
                "outputs": options.outputs,
                "pages": options.pages,
                "includeRaw": options.includeRaw,
                "providerOptions": options.providerOptions.get(provider, {}),
            }
            for provider in (
                options.providers if options.operation == "compare" else [options.provider]
            )
        ]
        job = self._fake.accept(options.operation, document, requests, key, fingerprint, "inline")
        job.options = options.model_dump(exclude_unset=True)
        self._fake.run(job)
        return json_answer({"id": job.id, "status": "queued"}, 202)

    async def _read_job(self, call: Call, job_id: str) -> Answer:
        intake.check_uuid(job_id, "invalid_job_id")
        job = self._fake.on_record(job_id, "inline")
        if job is None or job.parent:
            raise Refusal(404, "not_found", "No job has that id")
        view = {"id": job.id, "status": wire_status(job)}
        if job.status == "failed":
            view["error"] = job.executions[0].error["message"]
        elif job.status == "succeeded":
            if job.has_expired(self._fake.now()):
                raise Refusal(410, "result_expired", "The result is no longer kept")
            view["result"] = _comparison(job) if job.kind == "compare" else job.executions[0].result
        return json_answer(view)


def _options_in_headers(call: Call) -> dict[str, Any]:
    def words(text: str) -> list[str]:
        return [word.strip() for word in text.split(",")]

    readers = {
        "Operation": ("operation", str),
        "Outputs": ("outputs", words),
        "Provider": ("provider", str),
        "Providers": ("providers", words),
        "Pages": ("pages", lambda text: [int(word) for word in words(text)]),
        "Include-Raw": ("includeRaw", json.loads),
        "Provider-Options": ("providerOptions", lambda text: json.loads(unquote(text))),
    }
    options = {"operation": "parse", "outputs": ["markdown"]}
    for header, (name, read) in readers.items():
        if (text := call.request.headers.get(f"X-FileRouter-{header}")) is None:
            continue
        try:
            options[name] = read(text)
        except ValueError:
            raise Refusal(400, "invalid_request", f"X-FileRouter-{header}: malformed") from None
    return options


def _comparison(job: Job) -> dict[str, Any]:
    return {
        "input": job.name,
        "outputs": job.options["outputs"],
        "timing": timing(job.created_at, job.finished_at),
        "providers": [_provider_outcome(execution) for execution in job.executions],
    }


def _provider_outcome(execution: Job) -> dict[str, Any]:
    duration = timing(execution.created_at, execution.finished_at)["durationMs"]
    outcome = {"provider": execution.provider, "durationMs": duration}
    if execution.status == "succeeded":
        return outcome | {"status": "parsed", "result": execution.result}
    error = {"message": execution.error["message"]}
    if execution.error["code"] == "ProviderUnsupportedOutput":
        return outcome | {
            "status": "unsupported",
            "error": error | {"code": execution.error["code"]},
        }
    return outcome | {"status": "failed", "error": error}

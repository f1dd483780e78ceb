"""Everything a test can set on a fake, as a keyword or as an attribute while it runs.

Every fake accepts every setting, so one test can be run against all of them; a fake ignores those
its service has no notion of. Where a vendor leaves a rule open, each reading is a setting.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta
from ssl import SSLContext
from typing import Literal

MIB = 1024 * 1024


@dataclass(kw_only=True, eq=False, repr=False)
class Settings:
    # Read once, at the start
    port: int = 0
    tls: SSLContext | None = None

    # Jobs. The callables take the document's name.
    job_seconds: float | Callable[[str], float] = 0
    job_error: str | Callable[[str], str | None] | None = None  # a code to fail jobs with
    progress_steps: int = 0  # progress frames spread over a job's time
    retention: timedelta | None = timedelta(days=7)
    zero_retention: bool = False
    pdf_password: str = "1234"
    # What a URL serves; None is a dead link. Other URLs get a document made from their name.
    web: dict[str, bytes | str | None] = field(default_factory=dict)

    # Limits
    rate_limit: tuple[int, float] | None = None  # (requests, seconds)
    rate_window: Literal["fixed", "sliding", "idle"] = "fixed"
    max_unfinished: int | None = None
    max_held_waits: int | None = None
    refuse_extra_waits: bool = False
    credit: int | None = None  # jobs that may still be created
    upload_lifetime: timedelta = timedelta(hours=24)
    retry_after: int = 1  # on injected 429s and concurrency refusals
    stall_seconds: float = 1

    # Following and listing
    sse_shape: Literal["event", "job"] = "event"
    sse_mode: Literal["ok", "silent", "cut", "absent"] = "ok"
    sse_seconds: float = 300  # then the stream closes cleanly, finished or not
    listing_has_deadline: bool = True
    listing_has_results: bool = True  # cut down to their outline
    cancel_finished: Literal["job", "conflict"] = "conflict"

    # Idempotency keys
    changed_body: Literal["old_job", "refuse"] = "old_job"
    spent_upload_replay: Literal["job", "refuse"] = "job"
    failed_key_reruns: bool = False
    key_scope: Literal["key", "account"] = "key"
    key_lifetime: timedelta | None = None

    # Results and the files they link to
    linked_content: bool = False
    markdown_bytes: int = 0
    inline_limit: int | None = MIB  # longer Markdown becomes a preview and a link
    field_paths: Literal["dotted", "pointer"] = "dotted"  # items[0].price or /items/0/price
    not_ready_answers: int = 0  # 202s before each linked file
    signed_links: bool = False
    lapsed_links: int = 0  # signed links that are too old as soon as they are given

    # Nace only
    chunk_size: int = 8 * MIB
    unfinished_upload_answers: int = 0  # times an upload's job reads as running
    empty_pages: int = 0  # answers to a listing that hold no jobs, though more follow
    credit_error: Literal["insufficient_credit", "payment_required"] = "insufficient_credit"
    reports_cost: bool = True
    errors_as_text: bool = False  # a failed job's error is a string, not an object

    # FileRouter only
    dialect: Literal["documents", "inline"] = "documents"
    inline_urls_fail: bool = True
    liteparse_slots: int = 4
    provider_seconds: dict[str, float] = field(default_factory=dict)  # instead of job_seconds
    provider_errors: dict[str, str] = field(default_factory=dict)  # provider: failure message
    usage_exceeded: bool = False

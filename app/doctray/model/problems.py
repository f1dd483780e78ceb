"""What went wrong, in the analyst's words, and the cause that decides what happens next."""

import errno
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum


class Cause(StrEnum):
    # These pass, or wait for a person, and fail no job.
    OFFLINE = "offline"
    SERVICE_FAULT = "service_fault"
    RATE_LIMITED = "rate_limited"
    CROWDED = "crowded"
    NO_KEY = "no_key"
    NO_KEYRING = "no_keyring"
    KEYRING_LOCKED = "keyring_locked"
    SIGNED_OUT = "signed_out"
    NO_CREDIT = "no_credit"
    ZERO_RETENTION = "zero_retention"
    DISK = "disk"
    STILL_WRITING = "still_writing"
    LINK_DOWN = "link_down"
    OTHER_KEY = "other_key"
    SENT_ON = "sent_on"  # It needed OCR, and has been sent to a service as a new job.
    NEEDS_PASSWORD = "needs_password"
    # DocTray takes another way round these by itself.
    AT_CAPACITY = "at_capacity"
    LINK_REFUSED = "link_refused"
    UPLOAD_GONE = "upload_gone"
    # These end a job, or keep a file from becoming one.
    NEEDS_OCR = "needs_ocr"
    BAD_DOCUMENT = "bad_document"
    REFUSED = "refused"
    GONE = "gone"
    UNCONFIRMED = "unconfirmed"
    KEY_TOO_OLD = "key_too_old"
    IGNORED = "ignored"
    # These are about a request of the user's, or about DocTray itself.
    BAD_INPUT = "bad_input"
    LEDGER = "ledger"
    BUG = "bug"


_LINK = re.compile(r"(\w://)(?:[^\s/@]*@)?([^\s?#\"<>]*)(?:[?#][^\s\"<>]*)?")
_QUERY = re.compile(r"\?[\w%.-]+=[^\s\"<>]*")  # Of a link that has a space in its path.
_KEY = re.compile(r"\b(?:[a-z]+_sk|fr)_[\w-]{12,}")


def redact(text: str) -> str:
    """Drop what may be a credential: API keys, and the query and user of every link."""
    return _KEY.sub("[key]", _QUERY.sub("", _LINK.sub(r"\1\2", text)))


@dataclass(frozen=True, slots=True)
class Problem:
    cause: Cause
    message: str
    advice: str = ""
    request_id: str | None = None

    def __post_init__(self) -> None:
        # Services echo what they were sent, and problems are shown, logged and exported.
        object.__setattr__(self, "message", redact(self.message))

    def __str__(self) -> str:
        stop = "." * bool(self.advice and self.message[-1:].isalnum())  # Services leave it out.
        return f"{self.message}{stop} {self.advice}".strip()


class Trouble(Exception):
    """An expected failure. Any other exception is a bug."""

    def __init__(
        self, problem: Problem, retry_after: float | None = None, refused: bool = False
    ) -> None:
        super().__init__(problem, retry_after, refused)
        self.problem = problem
        self.retry_after = retry_after
        self.refused = refused  # The request is known to have started nothing.

    @classmethod
    def of(cls, cause: Cause, message: str, advice: str = "") -> "Trouble":
        return cls(Problem(cause, message, advice))

    @property
    def cause(self) -> Cause:
        return self.problem.cause

    def __str__(self) -> str:
        return str(self.problem)


def offline(message: str, advice: str) -> Trouble:
    """No connection was made, so the request started nothing."""
    return Trouble(Problem(Cause.OFFLINE, message, advice), refused=True)


@contextmanager
def disk_trouble(what: str) -> Iterator[None]:
    """Turn a failure to write `what` into a reason to wait, since disks come back."""
    try:
        yield
    except OSError as error:
        advice = (
            "Free some space; DocTray carries on by itself."
            if error.errno in (errno.ENOSPC, errno.EDQUOT)
            else "Check the drive and its permissions; DocTray keeps trying."
        )
        reason = error.strerror or error
        raise Trouble.of(Cause.DISK, f"Can't write {what}: {reason}.", advice) from error

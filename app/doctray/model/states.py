"""The states of jobs and results, and the legal moves between them."""

from enum import StrEnum


class Operation(StrEnum):
    PARSE = "parse"
    EXTRACT = "extract"
    CLASSIFY = "classify"
    SPLIT = "split"
    GROUND = "ground"
    COMPARE = "compare"


class Status(StrEnum):
    WAITING = "waiting"
    UPLOADING = "uploading"
    SUBMITTING = "submitting"
    QUEUED = "queued"
    RUNNING = "running"
    UNCONFIRMED = "unconfirmed"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"
    SKIPPED = "skipped"  # Of an entry that never became a job.


class ResultState(StrEnum):
    NONE = "none"
    REMOTE = "remote"
    SAVED = "saved"
    EXPIRED = "expired"


class Standing(StrEnum):
    """Whose turn it is: DocTray's, the user's, or nobody's."""

    ACTIVE = "active"
    ATTENTION = "attention"
    DONE = "done"


WARNING_HOURS = (48, 24, 2)  # Before an unsaved result expires, unless the user says otherwise.

UNSENT = frozenset({Status.WAITING, Status.UPLOADING})
AT_SERVICE = frozenset({Status.QUEUED, Status.RUNNING})
FINAL = frozenset({Status.SUCCEEDED, Status.FAILED, Status.CANCELLED})

_ANSWERED = AT_SERVICE | FINAL
# Unconfirmed, when the ledger comes from a backup that may be older than the send.
_BEFORE_SENDING = UNSENT | {Status.SUBMITTING, Status.UNCONFIRMED, Status.FAILED, Status.CANCELLED}
_MOVES = {
    Status.WAITING: _BEFORE_SENDING,
    Status.UPLOADING: _BEFORE_SENDING,
    # Back to waiting only when the service refused the one send there was.
    Status.SUBMITTING: _ANSWERED | {Status.WAITING, Status.UNCONFIRMED},
    Status.UNCONFIRMED: _ANSWERED | {Status.SUBMITTING},
    Status.QUEUED: _ANSWERED,
    Status.RUNNING: _ANSWERED,
}


def may_move(old: Status, new: Status) -> bool:
    return new is old or new in _MOVES.get(old, ())

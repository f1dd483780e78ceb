"""Where a row stands, and why it has no values if it has none."""

from doctray.export.documents import Document
from doctray.model.jobs import Output
from doctray.model.states import FINAL, ResultState, Status

_UNREADABLE = "Unreadable"
_WITHOUT_A_COPY = {
    ResultState.NONE: ("No result", "The service gave no result."),
    ResultState.REMOTE: (
        "Not saved",
        "The result is only on the service. Save it, then export again.",
    ),
    ResultState.EXPIRED: ("Expired", "The service no longer has the result, and it was not saved."),
    ResultState.SAVED: (_UNREADABLE, "The saved result could not be read. Verify the archive."),
}


def document_standing(document: Document) -> tuple[str, str]:
    """Its status and the reason for it."""
    entry = document.entry
    problem = str(document.unreadable or entry.problem or "")
    if document.unreadable:
        return _UNREADABLE, problem
    if entry.status is Status.SUCCEEDED and not document.results:
        status, reason = _WITHOUT_A_COPY[entry.result]
        outputs = entry.job.outputs if entry.job else ()
        lost = " ".join(dict.fromkeys(str(output.problem) for output in outputs if output.problem))
        return status, problem or lost or reason
    if entry.status not in FINAL and entry.status is not Status.SKIPPED:
        problem = problem or "It had not finished when this was exported."
    return entry.status.capitalize(), problem


def output_standing(output: Output, *, is_read: bool) -> tuple[str, str]:
    if is_read:
        return Status.SUCCEEDED.capitalize(), ""
    status, reason = _WITHOUT_A_COPY[output.state]
    if output.problem and output.state is ResultState.NONE:
        status = Status.FAILED.capitalize()
    return status, str(output.problem or reason)

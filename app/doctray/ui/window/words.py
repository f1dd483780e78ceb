"""Rows in the analyst's words. Each state has a word and an icon, never a colour alone."""

from typing import NamedTuple

from doctray.model.accounts import LOCAL
from doctray.model.jobs import Progress
from doctray.model.problems import Cause
from doctray.model.rows import AtRisk, Entry
from doctray.model.states import FINAL, UNSENT, ResultState, Status
from doctray.ui.kit import formats
from doctray.ui.kit.theme import Tone
from doctray.ui.recipes.wording import OPERATIONS


class Cell(NamedTuple):
    text: str
    icon: str = ""
    tone: Tone | None = None
    share: float | None = None  # Drawn as a progress bar.


STATUSES = {
    Status.WAITING: Cell("Waiting", "clock", Tone.MUTED),
    Status.UPLOADING: Cell("Uploading", "upload", Tone.ACCENT),
    Status.SUBMITTING: Cell("Sending", "send", Tone.ACCENT),
    Status.QUEUED: Cell("Queued", "clock", Tone.ACCENT),
    Status.RUNNING: Cell("Running", "activity", Tone.ACCENT),
    Status.UNCONFIRMED: Cell("Unconfirmed", "help-circle", Tone.WARNING),
    Status.SUCCEEDED: Cell("Succeeded", "circle-check", Tone.GOOD),
    Status.FAILED: Cell("Failed", "circle-x", Tone.BAD),
    Status.CANCELLED: Cell("Cancelled", "ban", Tone.MUTED),
    Status.SKIPPED: Cell("Skipped", "circle-minus", Tone.MUTED),
}
_NEEDS = {
    Cause.NEEDS_PASSWORD: Cell("Needs a password", "lock", Tone.WARNING),
    Cause.NEEDS_OCR: Cell("Needs OCR", "alert-triangle", Tone.WARNING),
    Cause.SENT_ON: Cell("Sent on for OCR", "send", Tone.MUTED),
}


def status_of(entry: Entry, progress: Progress | None = None) -> Cell:
    job, plain = entry.job, STATUSES[entry.status]
    if not job:
        harmless = entry.skipped and entry.skipped.cause is Cause.IGNORED
        return plain if harmless else plain._replace(tone=Tone.WARNING)
    if job.problem and job.problem.cause in _NEEDS:
        return _NEEDS[job.problem.cause]
    if job.stuck:
        return Cell("Stuck", "alert-triangle", Tone.WARNING)
    if job.status is Status.SUCCEEDED and job.problem:
        return Cell("Partly failed", "alert-triangle", Tone.WARNING)
    if job.status is Status.SUCCEEDED and entry.repeat:
        return plain._replace(text="Repeat", icon="repeat")
    if job.status in FINAL or job.status is Status.UNCONFIRMED:
        return plain
    if job.wants_cancel:
        return Cell("Cancelling", "ban", Tone.MUTED)
    if job.paused and job.status in UNSENT:
        return Cell("Paused", "player-pause", Tone.MUTED)
    if progress:
        return _under_way(
            STATUSES[Status.RUNNING] if job.status is Status.SUBMITTING else plain, progress
        )
    # Nothing is uploaded or sent to this computer, and the row must not suggest it.
    is_read_here = entry.account_id == LOCAL and job.status is not Status.WAITING
    return STATUSES[Status.RUNNING] if is_read_here else plain


def _under_way(plain: Cell, progress: Progress) -> Cell:
    if not progress.total:
        return plain._replace(text=progress.stage or plain.text)
    share = min(1, progress.done / progress.total)
    if progress.in_bytes:
        return STATUSES[Status.UPLOADING]._replace(
            text=f"Uploading {formats.percent(share)}", share=share
        )
    done = f"{formats.number(progress.done)} of {formats.number(progress.total)}"
    return plain._replace(text=f"{plain.text} {done}", share=share)


def result_of(entry: Entry, now: float, warn_before: float) -> Cell:
    job = entry.job
    if not job or entry.result is ResultState.NONE:
        return Cell("")
    if entry.result is ResultState.SAVED:
        noted = any(output.notes for output in job.outputs)
        return Cell("Saved, with notes" if noted else "Saved", "folder", Tone.MUTED)
    if entry.result is ResultState.EXPIRED:
        return Cell("Expired", "hourglass-off", Tone.BAD)
    if job.expires_at is None:
        return Cell(
            "Saving" if job.wants_save and not job.stuck else "Not saved", "cloud", Tone.MUTED
        )
    if job.expires_at <= now:
        return Cell("Past its deadline", "clock-exclamation", Tone.BAD)
    left = f"{time_left(job.expires_at - now)} left"
    if job.expires_at <= warn_before:
        return Cell(left, "clock-exclamation", Tone.WARNING)
    return Cell(left, "cloud", Tone.MUTED)


def operation_title(operation: str) -> str:
    known = {str(name): look.title for name, look in OPERATIONS.items()}
    return known.get(operation) or operation.replace("_", " ").capitalize()


def time_left(seconds: float) -> str:
    """Rounded down, so that it never promises more than there is."""
    if seconds >= 48 * 3600:
        return formats.count(seconds // 86400, "day")
    if seconds >= 3600:
        return formats.count(seconds // 3600, "hour")
    return formats.count(max(1, seconds // 60), "minute")


def expiry_warning(due: AtRisk, now: float) -> str:
    left = (due.soonest or now) - now
    when = f"expires in {time_left(left)}" if left > 0 else "is past its deadline"
    if due.count == 1:
        return f"1 result isn't saved, and {when}."
    return f"{formats.number(due.count)} unsaved results are near their deadline. The first {when}."

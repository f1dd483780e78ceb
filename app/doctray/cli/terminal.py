"""Data to stdout, messages to stderr, and the exit status."""

import re
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import click

from doctray.model.problems import Cause, Trouble

DONE, STUCK, WRONG_CALL = 0, 1, 2

# A name or a service's message must not be able to steer the terminal.
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f]")
_CLEAR_LINE = "\r\x1b[K"


def out(text: object) -> None:
    click.echo(_CONTROL.sub(" ", str(text)))


def say(text: object) -> None:
    show_progress("")
    click.echo(_CONTROL.sub(" ", str(text)), err=True)


def show_progress(text: str) -> None:
    if sys.stderr.isatty():
        click.echo(_CLEAR_LINE + _CONTROL.sub(" ", text)[:79], err=True, nl=False)


def out_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    for row in (header, *rows):
        out("  ".join(map(str.ljust, row, widths)).rstrip())


def can_prompt() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def ask_secret(question: str) -> str:
    with _interruptible():
        return str(click.prompt(question, "", hide_input=True, show_default=False, err=True))


def confirm(question: str) -> bool:
    with _interruptible():
        return click.confirm(question, err=True)


@contextmanager
def _interruptible() -> Iterator[None]:
    """asyncio's handlers only cancel a task, which one that waits for a keyboard never notices."""
    stops = (signal.SIGINT, signal.SIGTERM)
    handlers = {stop: signal.signal(stop, signal.default_int_handler) for stop in stops}
    try:
        yield
    finally:
        for stop, handler in handlers.items():
            signal.signal(stop, handler)


@contextmanager
def exit_on_trouble() -> Iterator[None]:
    try:
        yield
    except Trouble as trouble:
        say(trouble)
        sys.exit(WRONG_CALL if trouble.cause is Cause.BAD_INPUT else STUCK)

"""The commands and their options. What each does is imported only when it runs."""

from pathlib import Path

import click

from doctray import __version__
from doctray.model.states import ResultState, Status

_IDS = click.argument(
    "ids", nargs=-1, required=True, type=click.IntRange(1, 2**62), metavar="ID..."
)


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def doctray() -> None:
    """Send documents to a service, and keep the results.

    With no command, opens the window. DOCTRAY_HOME=DIR keeps settings, job list and archive
    under DIR. Exit status: 0 all done, 1 some job failed or is stuck, 2 wrong call.
    """


@doctray.command()
@click.argument("items", nargs=-1, required=True, metavar="PATH|URL...")
@click.option("--account", default="local", metavar="NAME", help="Default: local, this computer.")
@click.option("--recipe", metavar="NAME", help="A recipe's name or file. Default: parse.")
@click.option("--schema", type=click.Path(path_type=Path), help="Extract to this JSON Schema.")
@click.option("--provider", multiple=True, metavar="ID", help="One to parse, several to compare.")
@click.option("--again", is_flag=True, help="Run repeats too, and pay for them again.")
@click.option("--no-wait", is_flag=True, help="Only add the batch to the list.")
def submit(
    items: tuple[str, ...],
    account: str,
    recipe: str | None,
    schema: Path | None,
    provider: tuple[str, ...],
    again: bool,
    no_wait: bool,
) -> None:
    """Send a batch, wait until it is saved, and print where."""
    from doctray.cli import sending

    sending.submit(items, account, sending.Wish(recipe, schema, provider), again, not no_wait)


@doctray.command()
@click.option("--all", "save_all", is_flag=True, help="Also save results sent from elsewhere.")
def sync(save_all: bool) -> None:
    """Finish all open work, refresh history and warn of deadlines."""
    from doctray.cli import sending

    sending.sync(save_all)


@doctray.command()
@click.option(
    "--status",
    type=click.Choice([*map(str, Status), *map(str, ResultState)], case_sensitive=False),
    metavar="S",
    help="Of the job (running, succeeded, failed, ...) or its result (remote, saved, expired).",
)
@click.option("--account", metavar="NAME")
@click.option("--expiring", is_flag=True, help="Unsaved results that are near their deadline.")
@click.option(
    "--limit", type=click.IntRange(0, 2**62), metavar="N", help="Default: 50; all with --json."
)
@click.option("--json", "as_json", is_flag=True, help="One JSON object a line.")
def jobs(
    status: str | None, account: str | None, expiring: bool, limit: int | None, as_json: bool
) -> None:
    """List jobs, newest batch first."""
    from doctray.cli import listing

    listing.jobs(status, account, expiring, limit, as_json)


@doctray.command()
@_IDS
def cancel(ids: tuple[int, ...]) -> None:
    """Stop jobs. What has already finished is kept."""
    from doctray.cli import acting

    acting.cancel(list(ids))


@doctray.command()
@_IDS
@click.option("--again", is_flag=True, help="Also expired and unconfirmed jobs; may be paid twice.")
def retry(ids: tuple[int, ...], again: bool) -> None:
    """Run what failed. For a job that succeeded, only download."""
    from doctray.cli import acting

    acting.retry(list(ids), again)


@doctray.command()
@_IDS
def save(ids: tuple[int, ...]) -> None:
    """Save results to the archive, and print where."""
    from doctray.cli import acting

    acting.save(list(ids))


@doctray.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(1, 1000), default=20, metavar="N", help="Default: 20.")
def search(words: tuple[str, ...], limit: int) -> None:
    """Search the contents of saved results."""
    from doctray.cli import results

    results.search(" ".join(words), limit)


@doctray.command()
@click.argument("out", type=click.Path(dir_okay=False, path_type=Path), metavar="OUT.xlsx|OUT.csv")
@click.option("--batch", metavar="NAME", help="Default: the latest.")
def export(out: Path, batch: str | None) -> None:
    """Export a batch to a workbook or CSV."""
    from doctray.cli import results

    results.export(out, batch)


@doctray.command()
def verify() -> None:
    """Check the archive against its manifests, and fetch again what is damaged."""
    from doctray.cli import results

    results.verify()


@doctray.group()
def account() -> None:
    """Add, list, test, pause and remove accounts."""


@account.command("add")
@click.argument("name")
@click.option("--service", metavar="ndi|nace|filerouter", help="Default: what the key is for.")
@click.option("--url", default="", help="Default: the service's own.")
@click.option("--key-env", metavar="VAR", help="Read the key from this variable on each run.")
def add_account(name: str, service: str | None, url: str, key_env: str | None) -> None:
    """Add an account, or give one a new key. The key is asked for, or read from stdin."""
    from doctray.cli import accounts

    accounts.add(name, service, url, key_env)


@account.command("list")
def list_accounts() -> None:
    """List accounts."""
    from doctray.cli import accounts

    accounts.show()


@account.command("test")
@click.argument("name", required=False)
def test_account(name: str | None) -> None:
    """Check the connection and the key, of one account or of all."""
    from doctray.cli import accounts

    accounts.test(name)


@account.command("pause")
@click.argument("name")
def pause_account(name: str) -> None:
    """Send nothing new. Jobs under way are still saved."""
    from doctray.cli import accounts

    accounts.set_paused(name, True)


@account.command("resume")
@click.argument("name")
def resume_account(name: str) -> None:
    """Send again."""
    from doctray.cli import accounts

    accounts.set_paused(name, False)


@account.command("remove")
@click.argument("name")
@click.option("--yes", is_flag=True, help="Even if it has unfinished jobs or unsaved results.")
def remove_account(name: str, yes: bool) -> None:
    """Remove an account and its key. Saved results stay."""
    from doctray.cli import accounts

    accounts.remove(name, yes)

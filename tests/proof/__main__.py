"""The whole proof: `python -m tests.proof`. It prints a table, and exits 1 on a broken promise."""

import sys
import tempfile
from pathlib import Path

import click

from tests.desk import REMOTE_FAKES
from tests.proof.ordeal import put_through
from tests.proof.readings import READINGS

SERVICES = [*REMOTE_FAKES, "local"]


@click.command()
@click.argument("services", nargs=-1, type=click.Choice(SERVICES))
@click.option("--documents", default=200, show_default=True)
@click.option("--kills", default=50, show_default=True)
@click.option("--seed", default=1, show_default=True)
@click.option("--break-the-replay", is_flag=True, help="See that the proof can fail.")
def prove(services, **options):
    click.echo("| Service | Reading | Kills | In doubt | Requests | Spoiled | Billed | Saved |")
    click.echo("|---" * 8 + "|")
    held = True
    for service in services or SERVICES:
        for reading in READINGS if service in REMOTE_FAKES else ["-"]:
            with tempfile.TemporaryDirectory() as folder:
                outcome = put_through(Path(folder), service, reading, **options)
            *figures, faults = vars(outcome).values()
            click.echo(f"| {' | '.join(map(str, [service, reading, *figures]))} |")
            if outcome.kills < options["kills"]:
                faults.append("The work was done before the last kill")
            for fault in faults:
                click.echo(f"{service}, {reading}: {fault}", err=True)
            held &= not faults
    sys.exit(0 if held else 1)


prove()

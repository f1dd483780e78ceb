"""Measure DocTray beside its peers, and print the rows of docs/performance.md.

xvfb-run -a uv run --with 'markitdown[pdf,docx,xlsx,pptx]' python -m tests.benchmarks [PART...]
"""

import sys
import tempfile
from pathlib import Path

from tests.benchmarks import commands, local, services, window

PARTS = {
    "limits": services.limits,
    "latency": services.latency,
    "unlimited": services.unlimited,
    "rush": window.rush,
    "uploads": services.uploads,
    "filerouter": services.filerouter,
    "local": local.mixed,
    "start": window.start,
    "million": window.million,
    "search": window.search,
    "lateness": window.lateness,
    "idle": window.idle,
    "commands": commands.usual_and_tenfold,
    "table": commands.large_table,
    "actions": window.actions,
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"There is no part {unknown.pop()}. There is: {', '.join(PARTS)}")
    # Nothing is deleted until the end: ext4 is slow to create files just after that.
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or PARTS:
            (root := Path(folder, name)).mkdir()
            for cells in PARTS[name](root):
                print(f"| {' | '.join(cells)} |", flush=True)

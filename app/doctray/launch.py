"""The two programs. Each imports only what it goes on to use."""

import gc
import os
import sys

# httpx would import its own command line, and with it rich and pygments if they are installed.
sys.modules["httpx._main"] = None  # type: ignore[assignment]
# Pydantic would search every installed package for plugins, and show them what it validates.
os.environ["PYDANTIC_DISABLE_PLUGINS"] = "1"
# Imports and batches make many objects and few cycles. The default is to look every 700.
gc.set_threshold(20_000)


def main() -> None:
    """`doctray`: the command line, or with no arguments the window."""
    if not sys.argv[1:]:
        return main_gui()
    from doctray.cli.commands import doctray

    doctray(prog_name="doctray")


def main_gui() -> None:
    """`doctray-gui`: the window, given these paths and links."""
    from doctray.ui.display import explain_missing_display

    with explain_missing_display():
        from doctray.ui.start import run_window
    sys.exit(run_window(sys.argv[1:]))

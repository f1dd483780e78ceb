"""The two programs. Each imports only what it goes on to use."""

import sys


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

"""Things and rules: no I/O, and no imports from the rest of DocTray."""

"""The main window: view models over the ledger, and the commands on them."""

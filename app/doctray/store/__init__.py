"""What DocTray keeps: the ledger, the archive, the search index, keys and settings."""

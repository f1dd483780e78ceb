"""Dialogs: sending, accounts and settings."""

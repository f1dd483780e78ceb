"""The “This computer” service."""

"""DocTray: a desktop job manager for document services."""

__version__ = "0.1.0"

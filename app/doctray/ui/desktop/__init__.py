"""Living on a desktop: one running copy, the tray, notifications and starting at login."""

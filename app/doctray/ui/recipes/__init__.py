"""Forms for making and keeping recipes."""

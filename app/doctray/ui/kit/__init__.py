"""The look and the habits that every part of the window shares."""

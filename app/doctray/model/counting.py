"""Counts in messages and notes. The window has its own, which follows the user's locale."""


def counted(count: float, noun: str) -> str:
    return f"{count:,.10g} {noun}{'' if count == 1 else 's'}"

"""Nace Console: NDI behind a gateway, with uploads of its own."""

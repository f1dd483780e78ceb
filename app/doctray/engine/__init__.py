"""Takes documents from a drop to the disk. Plain asyncio, no Qt."""

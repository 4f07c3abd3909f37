"""What the live app runs for as long as a web process does."""


async def start() -> None:
    """Called on the server's event loop, before the first request."""


async def stop() -> None:
    """Called on the server's event loop, after the last socket has closed."""

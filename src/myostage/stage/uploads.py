"""Reads what a page sends, within a limit."""

from starlette.requests import Request


async def body_of(request: Request, most: int) -> bytearray | None:
    """None as soon as it passes `most` bytes, so that a huge one is never held."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > most:
            return None
    return body

import asyncio
from collections.abc import Awaitable, Callable

from asgiref.sync import sync_to_async
from django.db import close_old_connections
from django.http import HttpRequest, HttpResponseBase
from django.utils.decorators import async_only_middleware
from django.utils.deprecation import MiddlewareMixin

Handler = Callable[[HttpRequest], Awaitable[HttpResponseBase]]

MOST_REQUESTS_AT_ONCE = 16
CONTENT_SECURITY_POLICY = "; ".join(
    [
        "default-src 'self'",
        "script-src 'self'",
        "object-src 'none'",
        "frame-src 'none'",
        "img-src 'self' blob: data:",
        "media-src 'self' blob:",
        "form-action 'self'",
        "base-uri 'none'",
        "frame-ancestors 'none'",
    ]
)


@async_only_middleware
def taking_turns(get_response: Handler) -> Handler:
    """Under ASGI each request gets a thread and a database connection, without limit.

    A turn covers the view alone, so slow uploads and downloads hold none.
    """
    turns = asyncio.Semaphore(MOST_REQUESTS_AT_ONCE)

    async def take_turn(request: HttpRequest) -> HttpResponseBase:
        async with turns:
            response = await get_response(request)
            await sync_to_async(close_old_connections)()
        return response

    return take_turn


class PrivateHeadersMiddleware(MiddlewareMixin):
    """Keeps pages from loading anything foreign, and faces and names out of caches."""

    def process_response(
        self, request: HttpRequest, response: HttpResponseBase
    ) -> HttpResponseBase:
        response.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        response.setdefault("Permissions-Policy", "camera=(self), microphone=(), geolocation=()")
        response.setdefault("Cache-Control", "private, no-store")
        return response

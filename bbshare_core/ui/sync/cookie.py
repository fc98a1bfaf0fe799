"""The cookie by which a shared server knows a browser again."""

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

COOKIE = "bbshare_visitor"

_KEPT_SECONDS = 365 * 24 * 3600  # from the latest visit


def with_visitor_cookie(app: ASGIApp) -> ASGIApp:
    """Wrap `app`, so that each page of a shared server comes with its browser's own random key.

    The key then arrives with the page's connection, and no script can read it.
    """

    async def respond(scope: Scope, receive: Receive, send: Send) -> None:
        cookie = _cookie_for(Request(scope)) if scope["type"] == "http" else None

        async def send_with_cookie(message: Message) -> None:
            if cookie and message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if headers.get("cache-control") != "no-store":  # a seat's page needs no key
                    headers.append("set-cookie", cookie)
                    headers["cache-control"] = "private, no-cache"  # no proxy may pass the key on
            await send(message)

        await app(scope, receive, send_with_cookie)

    return respond


def _cookie_for(request: Request) -> str | None:
    from bbshare_core.storage.allowance import is_shared
    from bbshare_core.storage.workspace import is_id, new_id

    if not (is_shared() and "text/html" in request.headers.get("accept", "")):
        return None
    key, response = request.cookies.get(COOKIE, ""), Response()
    is_secure = request.url.scheme == "https"
    response.set_cookie(
        COOKIE, key if is_id(key) else new_id(), _KEPT_SECONDS, secure=is_secure, httponly=True
    )
    return response.headers["set-cookie"]

"""The browser's direct requests about a deal, over plain HTTP.

An answer through Streamlit re-renders its whole front end, which costs a drag a third of its
frames, and a value sent through Streamlit is lost if the user switches page just then. Like a
link, every request needs the deal's id.
"""

import asyncio

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from bbshare_core.errors import BBShareError

_MOST_BYTES = 64_000


async def _receive(request: Request) -> Response:
    body = b""
    try:
        async for chunk in request.stream():
            if len(body := body + chunk) > _MOST_BYTES:
                return Response(status_code=413)
    except ClientDisconnect:
        return Response(status_code=400)
    try:
        return await _respond(body)
    except BBShareError as error:
        return JSONResponse({"problem": str(error)}, status_code=400)


async def _respond(body: bytes) -> Response:
    from pydantic_core import to_json

    from bbshare_core.ui.sync.requests import answer, begin_save, board_of, parsed, quick_answer

    request = parsed(body)
    # Threads that wait for Python's global lock would cost a busy server more than a quick answer.
    if finish := begin_save(request):
        # Not in Starlette's pool, whose threads might all be waiting for this deal's lock.
        answered = board_of(await asyncio.to_thread(finish), request)
    else:
        answered = quick_answer(request) or await run_in_threadpool(answer, request)
    return Response(to_json(answered), media_type="application/json")


# The browser asks relative to its page, so the route also works under a base path.
ROUTE = Route("/{base:path}deal-sync", _receive, methods=["POST"])

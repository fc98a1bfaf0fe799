"""The board's pictures in mid-drag, over plain HTTP.

An answer through Streamlit re-renders its whole front end, which costs a drag a third of its
frames. This route changes nothing, and like a link it needs the deal's id.
"""

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from bbshare_core.errors import BBShareError

PATH = "/board-preview"

_MOST_BYTES = 16_000


async def _answer(request: Request) -> Response:
    body = b""
    try:
        async for chunk in request.stream():
            if len(body := body + chunk) > _MOST_BYTES:
                return Response(status_code=413)
    except ClientDisconnect:
        return Response(status_code=400)
    return await run_in_threadpool(_picture, body)


def _picture(body: bytes) -> Response:
    from bbshare_core.ui.board.preview import preview

    try:
        return JSONResponse(preview(body))
    except BBShareError as error:
        return JSONResponse({"problem": str(error)}, status_code=400)


ROUTE = Route(PATH, _answer, methods=["POST"])

"""Everything under `seat/<token>`. A Streamlit session would give a party the host's pages too."""

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route


async def _receive(request: Request) -> Response:
    from bbshare_core.ui.seat_route.answers import Asked, answer, refusal_of_file

    token, _, what = request.path_params["rest"].partition("/")
    asked = Asked(request.method, token, what, dict(request.query_params))
    body = bytearray()
    if request.method == "POST":
        if what == "file" and (refusal := await run_in_threadpool(refusal_of_file, asked)):
            return refusal
        try:
            async for chunk in request.stream():
                body += chunk
                if len(body) > asked.most_bytes:
                    break
        except ClientDisconnect:
            return Response(status_code=400)
    return await run_in_threadpool(answer, asked, bytes(body))


# The second serves a server that runs under a base path.
SEAT_ROUTES = [
    Route(f"{base}/seat/{{rest:path}}", _receive, methods=["GET", "POST"])
    for base in ("", "/{base:path}")
]

"""`bbshare` without a subcommand: serve the dashboard."""

import os
import socket
import sys
from typing import Annotated

from typer import Context, Exit, Option

from bbshare_core.cli.output import say
from bbshare_core.errors import InputError
from bbshare_core.paths import APP_ROOT
from bbshare_core.version import __version__

_LOOPBACK = "127.0.0.1"
_ALL_INTERFACES = ("0.0.0.0", "::")


def serve(
    context: Context,
    port: Annotated[
        int | None, Option(min=1, max=65535, help="Default: 8501, or the next free port.")
    ] = None,
    shared: Annotated[
        bool, Option("--shared", help="Serve a network; each visitor sees only their own deals.")
    ] = False,
    address: Annotated[
        str | None, Option(help="With --shared: the address to listen on. Default: all.")
    ] = None,
    browser: Annotated[bool, Option(help="Open the dashboard in a browser.")] = True,
    version: Annotated[bool, Option("--version", help="Print the version.")] = False,
) -> None:
    """Plan a deal on shared predictions. Without a command, serve the dashboard."""
    if version:
        say(f"bbshare {__version__}")
        raise Exit
    if context.invoked_subcommand:
        return
    if address not in (None, _LOOPBACK) and not shared:
        raise InputError(
            "--address",
            "without --shared, anyone who reaches the server sees the whole workspace.",
            "Add --shared.",
        )
    address = address or (_ALL_INTERFACES[0] if shared else _LOOPBACK)
    check_port_is_free(address, port or 0)
    flags = [f"--server.address={address}", "--browser.gatherUsageStats=false"]
    if port:
        flags.append(f"--server.port={port}")
    if address in _ALL_INTERFACES:
        # Otherwise Streamlit asks an outside service for this machine's public address.
        flags.append(f"--browser.serverAddress={socket.gethostname()}")
    if shared or not browser:
        flags.append("--server.headless=true")
    if shared:
        from bbshare_core.storage.allowance import VISITOR_MB

        os.environ["BBSHARE_SHARED"] = "1"
        flags.append(f"--server.maxUploadSize={VISITOR_MB // 2}")
        flags.append("--client.showErrorDetails=none")

    from streamlit.web import cli

    send_without_delay()
    sys.argv = ["streamlit", "run", str(APP_ROOT / "app.py"), *flags]
    cli.main()


def send_without_delay() -> None:
    """Turn Nagle's algorithm off for the server's connections, which Streamlit has no option for.

    With it, an answer's body waits until the browser acknowledges its headers, for 40 ms or more.
    """
    from streamlit.web.server.starlette import starlette_server

    bind = starlette_server._bind_socket

    def bind_without_delay(address: str, port: int, backlog: int) -> socket.socket:
        listener = bind(address, port, backlog)
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listener

    starlette_server._bind_socket = bind_without_delay


def check_port_is_free(address: str, port: int) -> None:
    """Raise if the server could not listen at this address and port."""
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    try:
        socket.create_server((address, port), family=family).close()
    except OSError as error:
        raise InputError(
            f"{address}, port {port}" if port else address,
            f"the server cannot listen there ({error.strerror}).",
            "Choose another --port or --address.",
        ) from error

"""A real nginx on the loopback address, in front of a server."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.support.live_app import free_port, listening

_CONFIGURATION = """
daemon off;
master_process off;
pid nginx.pid;
error_log stderr;
events {{}}
http {{
    access_log off;
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi;
    scgi_temp_path scgi;
    server {{
        listen 127.0.0.1:{port};
        root nothing;
        {locations}
    }}
}}
"""


def nginx_path() -> str | None:
    return shutil.which("nginx", path=f"{os.environ.get('PATH', '')}{os.pathsep}/usr/sbin")


@contextmanager
def nginx(folder: Path, locations: str) -> Iterator[str]:
    """Serve these `location` blocks and nothing else, from the new `folder`. Yield the address."""
    port = free_port()
    folder.mkdir()
    (folder / "nginx.conf").write_text(_CONFIGURATION.format(port=port, locations=locations))
    arguments = [nginx_path() or "nginx", "-p", str(folder), "-c", "nginx.conf"]
    with listening(arguments, port, folder / "nginx.log"):
        yield f"http://127.0.0.1:{port}"

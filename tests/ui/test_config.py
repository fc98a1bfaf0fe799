import socket
import tomllib

from streamlit import config
from streamlit.web.server.starlette import starlette_server

from bbshare_core.cli.serve import send_without_delay
from bbshare_core.paths import APP_ROOT
from bbshare_core.ui.preload import BUNDLES, ELEMENTS

SETTINGS = tomllib.loads((APP_ROOT / ".streamlit" / "config.toml").read_text())


def test_streamlit_still_knows_every_option_that_we_set():
    def names(table, prefix=""):
        for key, value in table.items():
            yield from (
                names(value, f"{prefix}{key}.") if isinstance(value, dict) else [prefix + key]
            )

    assert "runner.postScriptGC" in set(names(SETTINGS)) <= set(config.get_config_options())


def test_the_bundles_to_preload_are_found():
    assert len(BUNDLES) == len(ELEMENTS)


def test_the_servers_connections_send_without_delay(monkeypatch):
    binding = "_bind_socket"
    monkeypatch.setattr(starlette_server, binding, getattr(starlette_server, binding))
    send_without_delay()
    listener, _ = starlette_server._bind_server_socket("127.0.0.1", "127.0.0.1", 0, 1)
    listener.setblocking(True)
    with listener, socket.create_connection(listener.getsockname()), listener.accept()[0] as end:
        assert end.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_the_server_is_private_by_default():
    assert SETTINGS["server"]["address"] == "127.0.0.1"
    assert SETTINGS["browser"]["gatherUsageStats"] is False

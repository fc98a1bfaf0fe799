"""Downloads from a loopback server that misbehaves as it is told to."""

import hashlib
import socket
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from types import SimpleNamespace

import pytest

from bbshare_core.datasets import fetching
from bbshare_core.datasets.download import SOURCES, DownloadSource, data_folder, download
from bbshare_core.errors import InputError
from bbshare_core.jobs.progress import CancelledError

CONTENT = bytes(range(256)) * 1000
FILES = {"images.gz": hashlib.md5(CONTENT).hexdigest()}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked += 1
        fault = self.server.faults.pop(0) if self.server.faults else None
        if fault == "silence":
            self.server.closing.wait()
            return
        status, pause = fault if isinstance(fault, tuple) else (fault, None)
        self.send_response(status if isinstance(status, int) else 200)
        self.send_header("Content-Length", len(CONTENT) if fault in (None, "half") else 0)
        if pause:
            self.send_header("Retry-After", pause)
        self.end_headers()
        self.wfile.write({None: CONTENT, "half": CONTENT[:100_000]}.get(fault, b""))

    def log_message(self, *_):
        pass


@pytest.fixture
def host(monkeypatch):
    """It stands in for MNIST's server, and commits its `faults` in turn. Pauses take no time."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    vars(server).update(asked=0, faults=[], slept=[], closing=Event())
    Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    source = DownloadSource(f"http://127.0.0.1:{server.server_port}/", FILES)
    monkeypatch.setitem(SOURCES, "mnist", source)
    monkeypatch.setattr(fetching, "time", SimpleNamespace(sleep=server.slept.append))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("BBSHARE_OFFLINE")
    monkeypatch.delenv("BBSHARE_DATA_DIR", raising=False)
    yield server
    server.closing.set()
    server.shutdown()
    server.server_close()


def get(progress=lambda *_: None):
    download("mnist", list(FILES), progress)
    return {path.name: path.read_bytes() for path in data_folder("mnist").iterdir()}


def refusal():
    with pytest.raises(InputError) as raised:
        get()
    assert "Get images.gz from" in raised.value.fix
    assert not list(data_folder("mnist").glob("*"))
    return raised.value.cause


def test_passing_faults_are_outlasted_with_growing_pauses(host):
    host.faults = [503, "half", 429]
    steps = []
    assert get(lambda _, step: steps.append(step)) == {"images.gz": CONTENT}
    assert host.asked == 4 and sum(host.slept) == 1 + 2 + 4
    assert "Downloading images.gz failed; trying again in 4 s" in steps


@pytest.mark.parametrize(
    ("asked", "seconds"), [("9", 9), ("86400", 30), ("Fri, 31 Dec 2100 23:59:59 GMT", 1), ("-5", 1)]
)
def test_the_server_may_ask_for_a_longer_pause(host, asked, seconds):
    host.faults = [(503, asked)]
    assert get() == {"images.gz": CONTENT} and sum(host.slept) == seconds


@pytest.mark.parametrize(
    ("fault", "attempts", "words"),
    [
        (503, 4, "after 4 attempts, the server answered 503 Service Unavailable."),
        ("half", 4, "after 4 attempts, the connection broke off."),
        (404, 1, "failed: the server answered 404 Not Found."),
        (403, 1, "failed: the server answered 403 Forbidden."),
        (200, 1, "failed: images.gz did not match its checksum."),
    ],
)
def test_a_lasting_fault_is_named(host, fault, attempts, words):
    host.faults = [fault] * 9
    assert refusal().endswith(words) and host.asked == attempts


def test_a_silent_server(host, monkeypatch):
    monkeypatch.setattr(fetching, "TIMEOUT_SECONDS", 0.05)
    host.faults = ["silence"] * 9
    assert "after 4 attempts, the server did not answer in time" in refusal()


def test_no_connection(host, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{closed.getsockname()[1]}/"
        monkeypatch.setitem(SOURCES, "mnist", DownloadSource(address, FILES))
        assert "after 4 attempts, there is no connection" in refusal()


def test_a_folder_that_cannot_be_made_is_not_blamed_on_the_network(host, home):
    home.write_text("a file")
    cause = refusal()
    assert "its folder cannot be written" in cause and str(home) not in cause and not host.slept


def test_a_pause_can_be_cancelled(host):
    def cancel(*_):
        raise CancelledError

    host.faults = [(503, "30")]
    with pytest.raises(CancelledError):
        get(cancel)
    assert host.asked == 1 and not host.slept

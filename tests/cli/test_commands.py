import socket
import subprocess
import sys

import pytest

import bbshare_core
from bbshare_core import save_deal
from bbshare_core.storage.allowance import is_shared
from bbshare_core.storage.samples import sample_deal

BOUND = ["--reward-rows=2650", "--vc-dim=203540", "--divergence=1.2", "--ensemble-error=0"]


def test_bound(cli):
    assert cli("bound", "--own-rows=11600", *BOUND, "--json").json == {
        "alpha_star": pytest.approx(0.188618, abs=1e-5),
        "epsilon": pytest.approx(69.44812983),
        "vacuous": True,
    }
    assert "vacuous" in cli("bound", "--own-rows=11600", *BOUND).out
    assert cli("bound", "--own-rows=-1", *BOUND).code == 2


def test_export_then_verify(cli, tmp_path):
    deal, other, out = tmp_path / "a.bbshare", tmp_path / "b.bbshare", tmp_path / "out"
    save_deal(sample_deal("digits"), deal)
    save_deal(sample_deal("fig13cd"), other)
    exported = cli("export", deal, "--out", out)
    assert exported.code == 0 and "give away labelled cases" in exported.err
    assert {"term-sheet.html", "ledger.csv", "ledger.xlsx"} < {path.name for path in out.iterdir()}
    verified = cli("verify", deal, out)
    assert (verified.code, verified.out.count("It belongs")) == (0, 5)
    assert cli("verify", other, out / "packages" / "01-0.zip").code == 1
    assert cli("verify", deal, tmp_path / "nowhere").code == 2
    assert "packages of another deal" in cli("export", other, "--out", out).err


def test_help_lists_every_command(cli):
    out = cli("--help").out
    for name in ("settle", "bound", "simulate", "retrain", "inspect", "audit", "export", "rates"):
        assert name in out


def test_a_private_workspace_is_never_served_to_a_network(cli):
    outcome = cli("--address", "0.0.0.0")
    assert outcome.code == 2 and "Add --shared" in outcome.err


def test_a_busy_port_gets_a_clear_message(cli):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        outcome = cli("--port", busy.getsockname()[1])
    assert outcome.code == 2 and "cannot listen" in outcome.err


def test_the_public_api_is_whole_and_light():
    assert all(getattr(bbshare_core, name) for name in bbshare_core.__all__)
    script = (
        "import sys; from bbshare_core import *; print({'torch', 'streamlit'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.mark.parametrize(("flags", "address"), [([], "127.0.0.1"), (["--shared"], "0.0.0.0")])
def test_where_the_server_listens(cli, monkeypatch, flags, address):
    monkeypatch.setattr("streamlit.web.cli.main", lambda: None)
    monkeypatch.setattr("bbshare_core.cli.serve.check_port_is_free", lambda *_: None)
    monkeypatch.setattr(sys, "argv", [])
    monkeypatch.setenv("BBSHARE_SHARED", "")
    assert cli(*flags).code == 0
    assert {f"--server.address={address}", "--browser.gatherUsageStats=false"} <= set(sys.argv)
    assert is_shared() == bool(flags) == any("serverAddress" in flag for flag in sys.argv)

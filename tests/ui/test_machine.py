"""The Retraining page says where training runs, and nothing is queued where it cannot."""

import sys
import time

import pytest

from bbshare_core.errors import RunError
from bbshare_core.jobs import runs, submit
from bbshare_core.jobs.machine_report import MachineReport, machine_report
from bbshare_core.simulation.setup import Setup
from bbshare_core.storage.workspace import Workspace
from tests.support.add_on_deal import add_on_deal
from tests.ui.widgets import text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("device", "element", "words"),
    [("cpu", "caption", "Training runs on the CPU"), ("abacus", "warning", "finds no 'abacus'")],
)
def test_the_page_shows_what_a_child_process_finds(open_page, monkeypatch, device, element, words):
    monkeypatch.setenv("BBSHARE_DEVICE", device)
    app, deadline = open_page("retraining"), time.monotonic() + 300
    while not machine_report():
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert words in text(getattr(app.run(), element))


def test_an_unusable_card_is_a_warning_beside_the_device(open_page, monkeypatch):
    report = MachineReport("Training runs on the CPU.", ("The V100 is not used",))
    monkeypatch.setattr("bbshare_core.ui.retraining.machine.machine_report", lambda: report)
    app = open_page("retraining", add_on_deal())
    assert "Training runs on the CPU" in text(app.caption)
    assert "The V100 is not used" in text(app.warning)


def test_a_cluster_needs_no_pytorch_here_and_visitors_do_not_see_its_address(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.setenv("BBSHARE_SCHEDULER", "tcp://127.0.0.1:1")
    assert machine_report().summary == "Training runs on the Dask cluster at tcp://127.0.0.1:1."
    monkeypatch.setenv("BBSHARE_SHARED", "1")
    assert machine_report() == MachineReport("Training runs on the Dask cluster.")


@pytest.mark.parametrize(
    ("missing", "scheduler", "words"),
    [("torch", "", "needs PyTorch"), ("distributed", "tcp://127.0.0.1:1", "Dask is not installed")],
)
def test_no_run_is_queued_without_its_library(home, monkeypatch, missing, scheduler, words):
    workspace = Workspace(home)
    draft = workspace.create(add_on_deal(), "owner")
    monkeypatch.setattr(submit, "ensure_worker", lambda workspace: None)
    submit.submit_add_ons(workspace, draft)
    runs.cancel(runs.all_runs(workspace)[0])
    monkeypatch.setitem(sys.modules, missing, None)
    monkeypatch.setenv("BBSHARE_SCHEDULER", scheduler)
    with pytest.raises(RunError, match=words):
        submit.submit_simulation(workspace, draft, Setup())
    with pytest.raises(RunError, match=words):
        submit.restart(workspace, runs.all_runs(workspace)[0])
    assert [run.state for run in runs.all_runs(workspace)] == ["cancelled"]

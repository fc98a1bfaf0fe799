"""Runs whose files cannot be written: on a full disk, or under a stand-in for Windows."""

import errno
import shutil
import subprocess
from contextlib import ExitStack

import pytest

from bbshare_core.jobs import runs, submit, worker
from bbshare_core.paths import SAMPLE_DATA
from bbshare_core.retraining.question import Question
from bbshare_core.storage import in_use
from bbshare_core.storage.simulation_folder import read_simulation_folder
from bbshare_core.storage.workspace import Workspace
from tests.support.windows import OpenFileRules

pytestmark = pytest.mark.slow


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", disk]
    if not shutil.which("mount") or subprocess.run(mount, check=False).returncode:
        pytest.skip("a small disk cannot be mounted here")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.fixture
def queue(monkeypatch):
    """Queue a short retraining in a workspace, and return that with the run's folder."""
    monkeypatch.setattr(submit, "ensure_worker", lambda workspace: None)

    def queued(root):
        workspace = Workspace(root)
        draft = workspace.create(read_simulation_folder(SAMPLE_DATA / "digits"), "owner")
        run_id = submit.submit_retraining(workspace, draft, Question(party="[0]", seeds=1))
        return workspace, workspace.runs_folder / draft.id / run_id

    return queued


def drain_with(workspace, before=lambda: None, after=lambda: None):
    """Carry out the run, with a mishap just before or just after its training."""
    retrain = worker.retrain

    def troubled(*arguments, **options):
        before()
        retrain(*arguments, **options)
        after()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(worker, "retrain", troubled)
        patch.setattr(worker, "Thread", NoHeartbeat)
        worker.drain(workspace)


class NoHeartbeat:
    """A heartbeat would free and take room on the disk at moments that a test cannot choose."""

    def __init__(self, **options):
        self.start = self.join = lambda: None


def fill(path):
    with path.open("wb", buffering=0) as file, pytest.raises(OSError) as refusal:
        while True:
            file.write(bytes(4096))
    assert refusal.value.errno == errno.ENOSPC


def check_that_it_restarts(workspace, folder):
    submit.restart(workspace, runs.read_run(folder))
    worker.drain(workspace)
    run = runs.read_run(folder)
    assert (run.state, run.damage) == ("done", "") and run.answer().measurements
    assert not (folder / runs.INPUT).exists()


@pytest.mark.parametrize("moment", ["before", "after"])
def test_a_run_that_meets_a_full_disk_restarts_once_there_is_room(small_disk, queue, moment):
    workspace, folder = queue(small_disk)
    drain_with(workspace, **{moment: lambda: fill(small_disk / "filler")})
    assert runs.read_run(folder).state == "lost"
    assert "status.json: it could not be written (No space" in (folder / runs.LOG).read_text()
    (small_disk / "filler").unlink()
    check_that_it_restarts(workspace, folder)


def test_a_run_whose_status_stays_open_restarts(home, queue, monkeypatch):
    OpenFileRules(monkeypatch)
    monkeypatch.setattr(in_use, "WRITER_WAIT_SECONDS", 0.05)
    workspace, folder = queue(home)
    with ExitStack() as held:
        drain_with(workspace, after=lambda: held.enter_context((folder / runs.STATUS).open("rb")))
    assert runs.read_run(folder).state == "lost"
    check_that_it_restarts(workspace, folder)


def test_the_final_status_waits_for_a_page_that_reads_it(home, queue, monkeypatch):
    windows = OpenFileRules(monkeypatch)
    workspace, folder = queue(home)
    with ExitStack() as page:
        drain_with(
            workspace, after=lambda: page.enter_context(windows.reader(folder / runs.STATUS))
        )
    assert runs.read_run(folder).state == "done"


@pytest.mark.parametrize("is_active", [True, False])
def test_a_run_is_deleted_while_a_page_reads_it(home, queue, monkeypatch, is_active):
    windows = OpenFileRules(monkeypatch)
    _, folder = queue(home)
    if not is_active:
        runs.cancel(runs.read_run(folder))
    with windows.reader(folder / runs.SPEC):
        runs.delete(runs.read_run(folder))
    assert not folder.exists()

import re
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import psutil
import pytest
from filelock import FileLock

from bbshare_core.deal.terms import Terms
from bbshare_core.errors import InputError
from bbshare_core.jobs import progress, runner, runs, submit, worker
from bbshare_core.jobs.runner import Runner, load_outcome
from bbshare_core.paths import SAMPLE_DATA
from bbshare_core.retraining.question import Question
from bbshare_core.retraining.report import report_in
from bbshare_core.retraining.simulated_deal import retrain
from bbshare_core.simulation.collaboration import make_collaboration
from bbshare_core.simulation.divergence import divergence_task
from bbshare_core.simulation.manifest import simulation_of
from bbshare_core.simulation.setup import Setup
from bbshare_core.storage.simulation_folder import read_simulation_folder
from bbshare_core.storage.workspace import Workspace
from bbshare_core.valuation.measures import ACCURACY, LOG_LOSS
from bbshare_core.valuation.methods.choice import Method

STORED = Path(__file__).with_name("stored_v1")
SAMPLE = read_simulation_folder(SAMPLE_DATA / "digits", terms=Terms(Method("optimal")))
QUICK = Question(party="[0]", seeds=1)


@pytest.fixture
def workspace(home):
    return Workspace(home)


@pytest.fixture
def draft(workspace):
    return workspace.create(SAMPLE, "owner")


@pytest.fixture
def no_worker(monkeypatch):
    """Runs wait until the test calls `worker.drain` itself."""
    monkeypatch.setattr(submit, "ensure_worker", lambda workspace: None)


def find(workspace, run_id):
    return next((run for run in runs.all_runs(workspace) if run.id == run_id), None)


@pytest.mark.slow
def test_a_killed_worker_is_lost_and_a_restart_repeats_nothing(
    workspace, draft, until, monkeypatch
):
    monkeypatch.setenv("BBSHARE_STACK", "1")
    monkeypatch.setenv("BBSHARE_THREADS", "1")
    question = Question(party="[0]", seeds=4)
    run_id = submit.submit_retraining(workspace, draft, question)
    folder = find(workspace, run_id).folder
    until(lambda: find(workspace, run_id).answer())
    process = psutil.Process(int(re.search(r"process (\d+)", (folder / runs.LOG).read_text())[1]))
    assert (
        sys.platform == "win32" or process.nice() > psutil.Process().nice() or process.nice() == 19
    )
    process.kill()
    until(lambda: find(workspace, run_id).state == "lost")

    kept = len(list((folder / runs.TASKS).glob("*.npz")))
    trained, work = [], runner.LocalMachine.work
    monkeypatch.setattr(submit, "ensure_worker", worker.drain)
    monkeypatch.setattr(
        runner.LocalMachine, "work", lambda *given: trained.extend(given[2]) or work(*given)
    )
    submit.restart(workspace, find(workspace, run_id))
    resumed = len(trained)
    assert find(workspace, run_id).state == "done"
    afresh = retrain(SAMPLE, question, Runner(), with_curves=True)
    assert find(workspace, run_id).answer() == afresh
    assert 2 <= kept == len(trained[resumed:]) - resumed < 8


@pytest.mark.skipif(not Path("/proc/self/autogroup").exists(), reason="needs Linux's autogroups")
@pytest.mark.parametrize("leads_session", [True, False])
def test_a_worker_lowers_the_priority_of_its_own_session_only(workspace, leads_session):
    workspace.runs_folder.mkdir(parents=True, exist_ok=True)
    code = (
        f"import os, runpy; {'' if leads_session else 'os.fork() and os._exit(os.wait()[1]);'}"
        "runpy.run_module('bbshare_core.jobs.worker', run_name='__main__');"
        "print(open('/proc/self/autogroup').read())"
    )
    command = [sys.executable, "-c", code, workspace.root]
    printed = subprocess.check_output(command, start_new_session=True, text=True)
    assert printed.split()[-2:] == ["nice", "19" if leads_session else "0"]


def test_runs_are_taken_in_order_and_a_cancelled_one_is_skipped(workspace, draft, no_worker):
    first = submit.submit_simulation(workspace, draft, Setup(parties=2, epochs=1))
    second, third = (submit.submit_retraining(workspace, draft, QUICK) for _ in range(2))
    runs.cancel(find(workspace, second))
    assert [folder.name for folder in runs.waiting_folders(workspace)] == [first, third]
    worker.drain(workspace)
    assert [run.state for run in runs.runs_of(workspace, draft.id)] == ["done", "cancelled", "done"]
    made = read_simulation_folder(find(workspace, first).folder / runs.SIMULATION)
    assert simulation_of(made).setup.parties == 2


@pytest.mark.parametrize("deleted", [False, True])
def test_a_running_run_stops(workspace, draft, no_worker, monkeypatch, deleted):
    run_id = submit.submit_simulation(workspace, draft, Setup(epochs=500))
    work, seen = runner.LocalMachine.work, []

    def interrupted(*arguments):
        for cost, ended in work(*arguments):
            if cost:
                seen.append(cost)
                assert find(workspace, run_id).state == "running"
                if deleted:
                    runs.delete_runs_of(workspace, draft.id)
                else:
                    runs.cancel(find(workspace, run_id))
            yield cost, ended

    monkeypatch.setattr(runner.LocalMachine, "work", interrupted)
    worker.drain(workspace)
    assert len(seen) == 1
    assert [run.state for run in runs.all_runs(workspace)] == ([] if deleted else ["cancelled"])
    assert (workspace.runs_folder / draft.id).exists() != deleted


def test_a_failure_is_explained_and_the_queue_goes_on(workspace, draft, no_worker, monkeypatch):
    monkeypatch.setenv("BBSHARE_OFFLINE", "1")
    monkeypatch.delenv("BBSHARE_DATA_DIR", raising=False)
    monkeypatch.setattr(worker, "retrain", lambda *_, **__: 1 / 0)
    offline = submit.submit_simulation(workspace, draft, Setup("svhn"))
    broken = submit.submit_retraining(workspace, draft, QUICK)
    worker.drain(workspace)
    assert {run.state for run in runs.all_runs(workspace)} == {"failed"}
    assert "train_32x32.mat" in find(workspace, offline).status.error
    assert "unexpected error (ZeroDivisionError)" in find(workspace, broken).status.error
    assert "Traceback" in (find(workspace, broken).folder / runs.LOG).read_text()


def test_a_silent_worker_is_lost(workspace, draft, no_worker):
    folder = find(workspace, submit.submit_retraining(workspace, draft, QUICK)).folder
    (folder / runs.QUEUED).unlink()
    with FileLock(folder / runs.ALIVE):
        (folder / runs.STATUS).write_bytes(runs.RunStatus(heartbeat=time.time()).to_bytes())
        assert runs.read_run(folder).state == "running"
        (folder / runs.STATUS).write_bytes(runs.RunStatus(heartbeat=1.0).to_bytes())
        assert runs.read_run(folder).state == "lost"


def test_file_names_from_a_deal_never_become_paths(workspace, no_worker):
    files = {**SAMPLE.simulation, "../../../escaped.txt": b"x"}
    draft = workspace.create(replace(SAMPLE, simulation=files), "owner")
    submit.submit_retraining(workspace, draft, QUICK)
    assert not list(workspace.root.rglob("escaped.txt"))
    assert runs.runs_of(workspace, "*") == []


def test_limits_of_a_shared_server(workspace, draft, no_worker, monkeypatch):
    monkeypatch.setenv("BBSHARE_SHARED", "1")
    monkeypatch.setattr(submit, "VISITOR_KEPT_RUNS", 3)
    same_visitor, other = workspace.create(SAMPLE, "owner"), workspace.create(SAMPLE, "other")
    for _ in range(5):
        runs.cancel(find(workspace, submit.submit_retraining(workspace, draft, QUICK)))
    assert len(runs.runs_of(workspace, draft.id)) == 3
    for _ in range(2):
        submit.submit_retraining(workspace, same_visitor, QUICK)
    with pytest.raises(InputError, match="2 unfinished runs"):
        submit.submit_retraining(workspace, draft, QUICK)
    with pytest.raises(InputError, match="2 unfinished runs"):
        submit.restart(workspace, runs.runs_of(workspace, draft.id)[0])
    with pytest.raises(InputError, match="20 MB"):
        submit.submit_simulation(workspace, other, Setup("table"), {"t": bytes(21 * 10**6)})
    runs.delete_runs_of(workspace, same_visitor.id)
    monkeypatch.setattr(worker, "RUN_COST", 1e9)
    huge = submit.submit_simulation(workspace, other, Setup())
    assert [run.id for run in runs.runs_of(workspace, other.id)] == [huge]
    worker.drain(workspace)
    assert "more training than this shared server allows" in find(workspace, huge).status.error


def test_a_damaged_outcome_is_trained_again(tmp_path):
    collaboration = make_collaboration(Setup(epochs=1), {})
    task = collaboration.solo_tasks[0]
    first = Runner(tmp_path).train("", collaboration.dataset, [task])[task]
    (file,) = tmp_path.glob("*.npz")
    file.write_bytes(file.read_bytes()[:100])
    again = Runner(tmp_path).train("", collaboration.dataset, [task])[task]
    assert (first.probabilities == again.probabilities).all()


def test_time_left_leaves_out_loading_and_finished_tasks(monkeypatch):
    timer = progress.ProgressTimer()
    for now, done in ((100, 0.5), (130, 0.5), (131, 0.6), (141, 0.7)):
        monkeypatch.setattr(progress.time, "monotonic", lambda now=now: now)
        timer.record(done, "Training on the CPU")
    assert timer.latest.text == "Training on the CPU, 70%, about 30 s left"


@pytest.mark.parametrize("stack", ["1", "16"])
def test_progress_rises_to_one(monkeypatch, stack):
    monkeypatch.setenv("BBSHARE_DEVICE", "cpu")
    monkeypatch.setenv("BBSHARE_STACK", stack)
    collaboration, seen = make_collaboration(Setup(epochs=2, mixed_networks=stack == "1"), {}), []
    trainer = Runner(progress=lambda done, step="": seen.append((done, step)))
    trainer.train("Training", collaboration.dataset, collaboration.solo_tasks)
    assert seen == sorted(seen)
    assert seen[-1] == (pytest.approx(1), "Training on the CPU")


def test_saved_models_keep_the_names_that_release_0_1_gave_them():
    """Tasks are saved by key, in a folder that a command names after these reprs."""
    digits = make_collaboration(Setup(), {})
    tasks = digits.solo_tasks[0], divergence_task(digits.learners[0], digits.rows.shared)
    assert [task.key(digits.dataset) for task in tasks] == [
        "26ee42f08d55b4ded7726aba8e2bf28e",
        "6ad28ef6ca4f9619bcdc36fc16e650db",
    ]
    assert repr(Question()) == "Question(sweep=None, party=None, seeds=3, alpha=None, values=())"
    assert repr(Setup()) == (
        "Setup(dataset='digits', split='classes', parties=5, cases=None, seed=0, "
        "concentration=0.1, ownership=None, names=None, mixed_networks=False, epochs=None)"
    )


@pytest.mark.parametrize(("example", "measure"), [("stored_v1", ACCURACY), ("stored_v2", LOG_LOSS)])
def test_stored_runs_still_open_and_restart_without_training(
    workspace, no_worker, monkeypatch, example, measure
):
    """A cancelled retraining of a table, which had finished all its models.

    Version 2 changed only the answer and the models.
    """
    folder = workspace.runs_folder / ("0" * 32) / ("1" * 32)
    for source in (STORED, STORED.with_name(example)):
        shutil.copytree(source, folder, dirs_exist_ok=True)
    stored = runs.read_run(folder)
    assert (stored.state, stored.question.party) == ("cancelled", "A")
    assert stored.status.progress.text == "Training on the CPU, 100%"
    expected = report_in(stored.answer(), LOG_LOSS)
    for outcome in (folder / runs.TASKS).iterdir():
        assert len(load_outcome(outcome).tests[0].right) == stored.answer().test_rows
    monkeypatch.delattr(runner.LocalMachine, "work")
    submit.restart(workspace, stored)
    worker.drain(workspace)
    assert runs.read_run(folder).state == "done"
    found = report_in(runs.read_run(folder).answer(), LOG_LOSS)
    for report in (expected, found):
        assert report.measure is measure
        assert ("an earlier release" in (report.fallback or "")) == (measure is ACCURACY)
    (now,), (then,) = found.measurements, expected.measurements
    assert (now.reward_rows, now.after.value) == (then.reward_rows, then.after.value)


def test_the_server_imports_no_heavy_library():
    modules = "bbshare_core.jobs.submit, bbshare_core.simulation.manifest"
    script = f"import sys, {modules}; print({{'torch', 'sklearn', 'pandas'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"

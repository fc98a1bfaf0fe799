"""A real scheduler and two worker processes on the loopback address, sharing no folder."""

import os
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from types import SimpleNamespace

import pytest

from bbshare_core.deal.terms import Terms
from bbshare_core.errors import RunError
from bbshare_core.jobs.progress import CancelledError
from bbshare_core.jobs.runner import Runner
from bbshare_core.paths import SAMPLE_DATA
from bbshare_core.retraining.add_on import train_add_ons
from bbshare_core.retraining.question import Question
from bbshare_core.retraining.simulated_deal import retrain
from bbshare_core.simulation.collaboration import make_collaboration
from bbshare_core.simulation.setup import Setup
from bbshare_core.storage.simulation_folder import read_simulation_folder
from bbshare_core.valuation.methods.choice import Method
from tests.support.add_on_deal import NAMES, add_on_deal
from tests.support.live_app import free_port

distributed = pytest.importorskip("distributed")

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
DIGITS = make_collaboration(Setup(), {})


def tasks_of(steps, count):
    return [replace(DIGITS.solo_tasks[4], seed=(seed,), stops=(steps,)) for seed in range(count)]


@contextmanager
def dask(folder, *arguments):
    folder.mkdir()
    own = {"BBSHARE_HOME": str(folder), "BBSHARE_DATA_DIR": str(folder), "BBSHARE_DEVICE": "cpu"}
    with (folder / "log").open("wb") as log:
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
        process = subprocess.Popen(command, cwd=folder, env=os.environ | own, stderr=log)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    root, port = tmp_path_factory.mktemp("cluster"), free_port()
    address, workers = f"tcp://127.0.0.1:{port}", {}
    with ExitStack() as stack:

        def add_worker():
            name = f"worker {len(workers)}"
            flags = ["--nthreads", "1", "--no-nanny", "--name", name, "--local-directory", "."]
            workers[name] = stack.enter_context(dask(root / name, "worker", address, *flags))

        scheduler = stack.enter_context(dask(root / "scheduler", "scheduler", "--port", str(port)))
        client = stack.enter_context(distributed.Client(address, timeout=120, set_as_default=False))
        yield SimpleNamespace(
            address=address, client=client, scheduler=scheduler, workers=workers, add=add_worker
        )


@pytest.fixture
def cluster(running, monkeypatch):
    """Any worker that an earlier test killed is replaced."""
    while sum(process.poll() is None for process in running.workers.values()) < 2:
        running.add()
    running.client.wait_for_workers(2, timeout=120)
    monkeypatch.setenv("BBSHARE_DEVICE", "cpu")
    monkeypatch.setenv("BBSHARE_STACK", "1")
    monkeypatch.setenv("BBSHARE_SCHEDULER", running.address)
    return running


def busy(cluster):
    """The workers on which a task is really executing, whatever the scheduler believes."""
    found = cluster.client.run(lambda dask_worker: (dask_worker.name, len(dask_worker.active_keys)))
    return [name for name, executing in found.values() if executing]


def test_the_answer_is_that_of_a_local_run(cluster, monkeypatch):
    deal = read_simulation_folder(SAMPLE_DATA / "digits", terms=Terms(Method("optimal")))
    question = Question(party="[0]", seeds=2)
    with Runner() as runner:
        remote = retrain(deal, question, runner)
    assert all(cluster.client.run(lambda dask_worker: dask_worker.state.executed_count).values())
    monkeypatch.delenv("BBSHARE_SCHEDULER")
    assert remote == retrain(deal, question, Runner())


def test_cancel_stops_the_workers(cluster, until):
    def cancel(done, step=""):
        if done and len(busy(cluster)) == 2:
            raise CancelledError

    with pytest.raises(CancelledError), Runner(progress=cancel) as runner:
        runner.train("", DIGITS.dataset, tasks_of(10**7, 4))
    until(lambda: not busy(cluster))


def test_a_killed_worker_loses_nothing(cluster, monkeypatch):
    tasks, killed = tasks_of(2_500, 2), []

    def kill(done, step=""):
        if done and not killed:
            names = busy(cluster)
            killed.append(cluster.workers[names[0]])
            killed[0].kill()
            killed[0].wait()

    with Runner(progress=kill) as runner:
        remote = runner.train("", DIGITS.dataset, tasks)
    assert killed
    monkeypatch.delenv("BBSHARE_SCHEDULER")
    local = Runner().train("", DIGITS.dataset, tasks)
    assert all((remote[task].probabilities == local[task].probabilities).all() for task in tasks)


def test_a_scheduler_without_workers_and_a_lost_scheduler_are_explained(tmp_path, monkeypatch):
    port = free_port()
    monkeypatch.setenv("BBSHARE_SCHEDULER", f"tcp://127.0.0.1:{port}")
    monkeypatch.setattr("bbshare_core.jobs.cluster.CONNECT_SECONDS", 120)
    with dask(tmp_path / "scheduler", "scheduler", "--port", str(port)) as scheduler:
        with monkeypatch.context() as patch:
            patch.setattr("bbshare_core.jobs.cluster.WORKERLESS_SECONDS", 0)
            with pytest.raises(RunError, match="has no workers"), Runner() as runner:
                runner.train("", DIGITS.dataset, tasks_of(1, 1))
        monkeypatch.setattr("bbshare_core.jobs.cluster.CONNECT_SECONDS", 2)

        def kill(done, step=""):
            if "no worker yet" in step:
                scheduler.kill()

        with pytest.raises(RunError, match="was lost"), Runner(progress=kill) as runner:
            runner.train("", DIGITS.dataset, tasks_of(1, 1))


def test_an_unreachable_scheduler_is_explained(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("bbshare_core.jobs.cluster.CONNECT_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        monkeypatch.setenv("BBSHARE_SCHEDULER", address)
        outcome = cli("simulate", "--out", tmp_path / "sim")
    assert outcome.code == 1
    assert f"The Dask scheduler at {address} cannot be reached" in outcome.err


def test_add_ons_train_on_the_cluster_as_they_do_here(cluster, monkeypatch):
    deal, stages = add_on_deal(), set()
    with Runner(progress=lambda done, step="": stages.add(step)) as runner:
        there = train_add_ons(deal, [50, 50], runner, NAMES[0]).curves.by_measure["log-loss"][0]
    assert "Training the add-ons on the cluster" in stages
    monkeypatch.delenv("BBSHARE_SCHEDULER")
    here = train_add_ons(deal, [50, 50], Runner(), NAMES[0]).curves.by_measure["log-loss"][0]
    assert there.smoothed.points == pytest.approx(here.smoothed.points, abs=0.1)

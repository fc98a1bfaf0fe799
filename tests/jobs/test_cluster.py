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
from bbshare_core.jobs.local import LocalMachine, find_hardware
from bbshare_core.jobs.progress import CancelledError
from bbshare_core.jobs.runner import Runner
from bbshare_core.paths import SAMPLE_DATA
from bbshare_core.retraining.add_on import train_add_ons
from bbshare_core.retraining.question import Question
from bbshare_core.retraining.simulated_deal import retrain
from bbshare_core.simulation.collaboration import make_collaboration
from bbshare_core.simulation.setup import Setup
from bbshare_core.storage.simulation_folder import read_simulation_folder
from bbshare_core.training.hardware import Gpu, Hardware
from bbshare_core.valuation.methods.choice import Method
from tests.support.add_on_deal import NAMES, add_on_deal
from tests.support.environments import python_without
from tests.support.live_app import free_port

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.slow

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
DIGITS = make_collaboration(Setup(), {})


def tasks_of(steps, count):
    return [replace(DIGITS.solo_tasks[4], seed=(seed,), stops=(steps,)) for seed in range(count)]


@contextmanager
def dask(folder, *arguments, python=sys.executable):
    folder.mkdir()
    own = {"BBSHARE_HOME": str(folder), "BBSHARE_DATA_DIR": str(folder), "BBSHARE_DEVICE": "cpu"}
    with (folder / "log").open("wb") as log:
        command = [python, "-m", "dask", *arguments, *LOOPBACK]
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


def test_a_cancelled_run_keeps_the_models_that_left_an_unfinished_stack(
    cluster, monkeypatch, tmp_path, until
):
    monkeypatch.setenv("BBSHARE_STACK", "16")
    short, endless = tasks_of(5, 2), tasks_of(10**7, 1)

    def cancel(done, step=""):
        if len(list(tmp_path.glob("*.npz"))) == len(short):
            raise CancelledError

    with pytest.raises(CancelledError), Runner(tmp_path, cancel) as runner:
        runner.train("", DIGITS.dataset, short + endless)
    until(lambda: not busy(cluster))
    monkeypatch.delenv("BBSHARE_SCHEDULER")
    local = Runner().train("", DIGITS.dataset, short)
    monkeypatch.delattr(LocalMachine, "work")
    kept = Runner(tmp_path).train("", DIGITS.dataset, short)
    for task in short:
        assert kept[task].probabilities == pytest.approx(local[task].probabilities, abs=1e-5)


def test_two_workers_with_gpus_share_one_stack(cluster, monkeypatch, until):
    """The workers only claim to have a GPU, and train on their CPUs."""
    monkeypatch.delenv("BBSHARE_STACK")
    run, warned = distributed.Client.run, []
    claimed = Hardware((Gpu("cuda:0", "T4"),), notes=("The V100 is not used.",))

    def with_gpus(client, function, **options):
        answers = run(client, function, **options)
        return dict.fromkeys(answers, claimed) if function is find_hardware else answers

    def cancel(done, step=""):
        if done:
            until(lambda: len(busy(cluster)) == 2)
            raise CancelledError

    monkeypatch.setattr(distributed.Client, "run", with_gpus)
    with pytest.raises(CancelledError), Runner(progress=cancel, warn=warned.append) as runner:
        runner.train("", DIGITS.dataset, tasks_of(10**7, 10))
    assert warned == ["On a worker: The V100 is not used."]
    until(lambda: not busy(cluster))


def limit_memory(cluster, limit, *addresses):
    """Change workers' limits, and wait until Dask's own monitor has paused or resumed them."""

    def change(dask_worker):
        dask_worker.memory_manager.memory_limit = limit

    cluster.client.run(change, workers=list(addresses))
    wanted = "paused" if limit < 10**9 else "running"
    known = cluster.client.scheduler_info
    return lambda: all(known(n_workers=-1)["workers"][a]["status"] == wanted for a in addresses)


@pytest.mark.parametrize("data_is_sent", [False, True])
def test_work_for_a_worker_that_has_just_paused_goes_to_another(
    cluster, monkeypatch, until, data_is_sent
):
    """The worker pauses after Dask has handed it a task, and before it can start that."""
    client, stages, paused = cluster.client, set(), []
    addresses = list(client.nthreads())
    gate = distributed.Event(f"gate {data_is_sent}", client)

    def pause(done, step=""):
        stages.add(step)
        held = client.processing() if blockers else {}
        if not paused and (full := [address for address in held if len(held[address]) > 1]):
            paused.append(full[0])
            until(limit_memory(cluster, 1, full[0]))
            gate.set()

    blockers = []
    try:
        with Runner(progress=pause) as runner:
            if data_is_sent:
                runner.train("", DIGITS.dataset, tasks_of(1, 4))
            blockers += [client.submit(gate.wait, workers=[a], pure=False) for a in addresses]
            until(lambda: len(busy(cluster)) == 2)
            assert len(runner.train("Training", DIGITS.dataset, tasks_of(5, 4))) == 4
    finally:
        gate.set()
        until(limit_memory(cluster, 10**12, *addresses))
    assert "Training on the cluster, where Dask has paused 1 of 2 workers" in " ".join(stages)


@contextmanager
def own_cluster(folder, monkeypatch, *worker_flags, scheduler=sys.executable, worker=None):
    """A scheduler, and one worker if its Python is given."""
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    monkeypatch.setenv("BBSHARE_SCHEDULER", address)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    with ExitStack() as stack:
        stack.enter_context(dask(folder / "s", "scheduler", "--port", str(port), python=scheduler))
        client = stack.enter_context(distributed.Client(address, timeout=120, set_as_default=False))
        if worker:
            flags = "--nthreads", "1", "--no-nanny", "--local-directory", ".", *worker_flags
            stack.enter_context(dask(folder / "w", "worker", address, *flags, python=worker))
            client.wait_for_workers(1, timeout=120)
        yield client


def test_a_worker_with_a_sliver_of_memory_fails_the_run_with_the_reason(tmp_path, monkeypatch):
    monkeypatch.setattr("bbshare_core.jobs.cluster.WORKERLESS_SECONDS", 2)
    stages, words = set(), r"paused for lack of memory; one uses \d+ MB, with a limit of 50 MB"
    with (
        own_cluster(tmp_path, monkeypatch, "--memory-limit", "50MB", worker=sys.executable),
        pytest.raises(RunError, match=words),
        Runner(progress=lambda done, step="": stages.add(step)) as runner,
    ):
        runner.train("Training", DIGITS.dataset, tasks_of(1, 1))
    assert "Training on the cluster, where Dask has paused the worker for lack of memory" in stages


@pytest.mark.parametrize(
    ("role", "missing", "words"),
    [
        ("scheduler", "bbshare", "runs without bbshare"),
        ("worker", "bbshare", "has a worker without bbshare"),
        ("worker", "torch", "has a worker that cannot train. Training needs PyTorch"),
    ],
)
def test_a_missing_package_is_named(tmp_path, monkeypatch, role, missing, words):
    python = python_without(tmp_path / "venv", missing)
    with (
        own_cluster(tmp_path, monkeypatch, **{role: python}),
        pytest.raises(RunError, match=words),
        Runner() as runner,
    ):
        runner.train("", DIGITS.dataset, tasks_of(1, 1))


def test_only_the_workers_need_pytorch_even_to_report_its_errors(tmp_path, monkeypatch):
    python = python_without(tmp_path / "venv", "torch")

    def simulate(out):
        command = [python, "-m", "bbshare_core", "simulate", "--epochs", "1", "--out", out]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    def run_out_of_memory():
        import torch

        from bbshare_core.training import stacked

        def overflow(*_):
            raise torch.OutOfMemoryError("CUDA")

        stacked.logits = overflow

    with own_cluster(tmp_path, monkeypatch, scheduler=python, worker=sys.executable) as client:
        made = simulate("made")
        assert made.returncode == 0, made.stderr
        client.run(run_out_of_memory)
        assert simulate("refused").stderr.startswith("error: The computer ran out of memory")

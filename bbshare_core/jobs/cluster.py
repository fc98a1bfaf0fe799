"""Train on a Dask cluster, whose workers need bbshare but no shared disk."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any

import distributed

from bbshare_core.datasets.dataset import Dataset
from bbshare_core.errors import BBShareError, RunError
from bbshare_core.jobs.cluster_work import MEMORY_FIX, ClusterWork, SentData
from bbshare_core.jobs.cluster_worker import installed_version
from bbshare_core.jobs.local import POLL_SECONDS, Updates, find_hardware
from bbshare_core.jobs.stacks import stacks_of
from bbshare_core.simulation.tasks import Task
from bbshare_core.storage.allowance import is_shared
from bbshare_core.training.hardware import Hardware
from bbshare_core.version import __version__

CONNECT_SECONDS = 10
WORKERLESS_SECONDS = 60  # how long a run waits while no worker can take its tasks

_Workers = Mapping[str, Mapping[str, Any]]  # by address: what the scheduler knows of each
_NOT_INSTALLED = ImportError, AttributeError  # from unpickling a function that is not there


class Cluster:
    """A connection to a Dask scheduler.

    `place` names it in progress reports, and `notes` says why any worker's GPU is left idle.
    """

    def __init__(self, address: str) -> None:
        self._name = "The Dask scheduler" + ("" if is_shared() else f" at {address}")
        self._client: Any = None
        with self._explained("cannot be reached", OSError, ValueError):
            self._client = distributed.Client(  # type: ignore[no-untyped-call]
                address, timeout=CONNECT_SECONDS, set_as_default=False
            )
        self._data, self._last_usable = SentData(self._client), time.monotonic()
        self.place = "the cluster"
        self.notes: tuple[str, ...] = ()

    def work(self, dataset: Dataset, tasks: Sequence[Task]) -> Updates:
        """Train `tasks` on the workers, and yield updates until all have ended."""
        with self._explained("was lost", OSError):
            self._check_scheduler()
            self._last_usable = time.monotonic()
            while not (workers := self._workers()):
                self._watch(workers, can_go_on=False)
                yield 0.0, {}
                time.sleep(POLL_SECONDS)
            stacks = self._stacks(tasks)
            self._last_usable = time.monotonic()
            with closing(ClusterWork(self._client, self._data, dataset, stacks)) as work:
                while not work.is_finished:
                    workers = self._workers()
                    threads = {
                        address: worker["nthreads"]
                        for address, worker in workers.items()
                        if worker["status"] == "running"
                    }
                    self._watch(workers, can_go_on=bool(threads) or work.is_training_on(workers))
                    work.withdraw_from(list(_paused(workers)))
                    work.assign(threads)
                    time.sleep(POLL_SECONDS)
                    ended = work.collect()
                    yield work.cost, ended
                    work.retire()  # after the yield, so that a failure loses no finished model

    def close(self) -> None:
        with suppress(Exception):
            self._client.close(timeout=2)

    def _workers(self) -> _Workers:
        # `scheduler_info` answers from its cache if the scheduler is gone, but `nthreads` raises.
        present = self._client.nthreads()
        known = self._client.scheduler_info(n_workers=-1)["workers"]
        return {address: worker for address, worker in known.items() if address in present}

    def _watch(self, workers: _Workers, *, can_go_on: bool) -> None:
        """Tell in `place` what holds the run up, and fail it once that has lasted too long."""
        paused = _paused(workers)
        if can_go_on:
            self._last_usable = time.monotonic()
        elif time.monotonic() - self._last_usable > WORKERLESS_SECONDS:
            raise RunError(self._why_stalled(paused))
        if paused:
            which = f"{len(paused)} of {len(workers)} workers" if len(workers) > 1 else "the worker"
            self.place = f"the cluster, where Dask has paused {which} for lack of memory"
        else:
            self.place = "the cluster" if can_go_on else "the cluster, which has no worker yet"

    def _why_stalled(self, paused: _Workers) -> str:
        if not paused:
            return (
                f"{self._name} has no workers. Start a Dask worker, then restart the run; "
                "finished models are kept."
            )
        worker = next(iter(paused.values()))
        used, limit = worker["metrics"]["memory"] / 1e6, (worker["memory_limit"] or 0) / 1e6
        return (
            f"{self._name} has only workers that are paused for lack of memory; one uses "
            f"{used:,.0f} MB, with a limit of {limit:,.0f} MB. {MEMORY_FIX}"
        )

    def _check_scheduler(self) -> None:
        """The scheduler unpickles every task, so it needs bbshare too, though not PyTorch."""
        try:
            version = self._client.run_on_scheduler(installed_version)
        except _NOT_INSTALLED:
            version = None
        if version != __version__:
            raise RunError(
                f"{self._name} runs without bbshare {__version__}. Install that version where the "
                "scheduler runs and start it again, then restart the run."
            )

    def _stacks(self, tasks: Sequence[Task]) -> list[list[Task]]:
        """Divide `tasks` among the workers, as for GPUs if every worker has one."""
        machines = self._hardware()
        self.notes = tuple(
            dict.fromkeys(f"On a worker: {note}" for one in machines for note in one.notes)
        )
        return stacks_of(
            tasks, lambda network: len(machines) * all(one.gpus_for(network) for one in machines)
        )

    def _hardware(self) -> list[Hardware]:
        """Return what each worker can train on, after checking its bbshare and its PyTorch."""
        if any(version != __version__ for version in self._ask_workers(installed_version)):
            raise RunError(
                f"{self._name} has a worker without bbshare {__version__}. Install that version "
                "on every worker, and on the scheduler."
            )
        answers = self._ask_workers(find_hardware)
        if not answers:
            cause = "lost its workers while they loaded PyTorch, perhaps for lack of memory."
            raise RunError(f"{self._name} {cause} {MEMORY_FIX}")
        for answer in answers:
            if isinstance(answer, Exception):
                raise RunError(f"{self._name} has a worker that cannot train. {answer}") from answer
        return answers

    def _ask_workers(self, function: Any) -> list[Any]:
        """Return the answer or the error of each worker, except those that died meanwhile."""
        answers = self._client.run(function, on_error="return").values()
        return [answer for answer in answers if not isinstance(answer, OSError)]

    @contextmanager
    def _explained(self, what: str, *faults: type[Exception]) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            gone = self._client is not None and self._client.status != "running"
            if isinstance(error, BBShareError) or not (gone or isinstance(error, faults)):
                raise
            raise RunError(
                f"{self._name} {what}. Check that it is running, or unset "
                "BBSHARE_SCHEDULER to train on this machine. Finished models are kept."
            ) from error


def _paused(workers: _Workers) -> _Workers:
    return {address: one for address, one in workers.items() if one["status"] == "paused"}

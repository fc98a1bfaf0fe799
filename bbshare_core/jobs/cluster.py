"""Train on a Dask cluster, whose workers need bbshare but no shared disk.

The data set is sent as a task of its own, which the scheduler keeps. So if a worker is lost,
another can fetch the data and repeat its tasks.
"""

import secrets
import time
import warnings
from collections import Counter, deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any

from bbshare_core.datasets.dataset import Dataset
from bbshare_core.errors import BBShareError, RunError
from bbshare_core.jobs.local import POLL_SECONDS, Update, Updates, grouped
from bbshare_core.jobs.progress import CancelledError
from bbshare_core.simulation.tasks import Outcome, Outcomes, Task
from bbshare_core.storage.allowance import is_shared
from bbshare_core.version import __version__

try:
    import distributed
except ImportError:
    raise RunError(
        "BBSHARE_SCHEDULER is set, but Dask is not installed. Install bbshare with its extra "
        "`cluster`, or unset the variable to train on this machine."
    ) from None

CONNECT_SECONDS = 10
WORKERLESS_SECONDS = 60  # how long a run waits while the cluster has no worker
_CHECK_SECONDS = 0.5
_LEASE_SECONDS = 60  # a task stops after this long without a heartbeat from its run


class Cluster:
    """A connection to a Dask scheduler. `place` names it in progress reports."""

    def __init__(self, address: str) -> None:
        self._name = "The Dask scheduler" + ("" if is_shared() else f" at {address}")
        self._client: Any = None
        self._sent: tuple[str, Any] | None = None  # a data set's digest, and its future
        with self._explained("cannot be reached", OSError, ValueError):
            self._client = distributed.Client(  # type: ignore[no-untyped-call]
                address, timeout=CONNECT_SECONDS, set_as_default=False
            )
        self.place = "the cluster"

    def work(self, dataset: Dataset, tasks: Sequence[Task]) -> Updates:
        """Train `tasks` on the workers, and yield updates until all have ended."""
        client, run = self._client, f"bbshare-{secrets.token_hex(8)}"
        running: dict[Any, tuple[str, list[Task]]] = {}  # by future: its worker and its tasks
        costs: dict[str, float] = {}
        with self._explained("was lost", OSError):
            try:
                yield from self._await_worker(0.0)
                waiting = deque(grouped(tasks, on_gpu=self._has_gpus()))
                data = self._send(dataset)
                while waiting or running:
                    threads = yield from self._await_worker(sum(costs.values()))
                    client.set_metadata([run, "beat"], time.time())
                    # Assign workers ourselves, or Dask queues all tasks on the one with the data.
                    idle = Counter(threads) - Counter(worker for worker, _ in running.values())
                    for worker in islice(idle.elements(), len(waiting)):
                        group, key = waiting.popleft(), f"{run}-{len(waiting)}"
                        where = {"workers": [worker], "allow_other_workers": True}
                        future = client.submit(_train, data, group, run, key, key=key, **where)
                        running[future] = worker, group
                    time.sleep(POLL_SECONDS)
                    costs |= client.get_metadata([run, "costs"], {})
                    ended: Outcomes = {}
                    for future in [future for future in running if future.done()]:
                        _, group = running.pop(future)
                        ended.update(zip(group, self._result(future), strict=True))
                        costs[future.key] = sum(task.cost for task in group)
                    yield sum(costs.values()), ended
            finally:
                # Dask's own cancel drops queued tasks, but does not stop a running one.
                with suppress(Exception):
                    client.set_metadata([run], {})
                    client.cancel(list(running))

    def close(self) -> None:
        with suppress(Exception):
            self._client.close(timeout=2)

    def _await_worker(self, cost: float) -> Generator[Update, None, dict[str, int]]:
        """Return each worker's number of threads, once there is a worker."""
        deadline = time.monotonic() + WORKERLESS_SECONDS
        while not (threads := self._client.nthreads()):
            if time.monotonic() > deadline:
                raise RunError(
                    f"{self._name} has no workers. Start a Dask worker, then restart the "
                    "run; finished models are kept."
                )
            self.place = "the cluster, which has no worker yet"
            yield cost, {}
            time.sleep(POLL_SECONDS)
        self.place = "the cluster"
        return dict(threads)

    def _has_gpus(self) -> bool:
        """Return whether every worker has a GPU, after checking its version of bbshare."""
        try:
            found = self._client.run(_describe).values()
        except ImportError:
            found = [(None, None)]
        if any(version != __version__ for version, _ in found):
            raise RunError(
                f"{self._name} has a worker without bbshare {__version__}. Install that version "
                "on every worker, and on the scheduler."
            )
        return all(device != "cpu" for _, device in found)

    def _send(self, dataset: Dataset) -> Any:
        if not self._sent or self._sent[0] != dataset.digest:
            key = f"bbshare-data-{secrets.token_hex(8)}"
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                self._sent = dataset.digest, self._client.submit(_hold, dataset, key=key)
        return self._sent[1]

    def _result(self, future: Any) -> list[Outcome]:
        if future.cancelled():
            raise ConnectionError("the scheduler dropped a task")
        try:
            outcomes: list[Outcome] = future.result()
        except CancelledError:
            raise ConnectionError("a task stopped hearing from this run") from None
        except distributed.KilledWorker:
            raise RunError(
                "Several workers died on the same task, perhaps for lack of memory. Raise their "
                "memory limit, then restart the run; finished models are kept."
            ) from None
        return outcomes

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


def _hold(dataset: Dataset) -> Dataset:
    return dataset


def _describe() -> tuple[str, str]:
    from bbshare_core.training.engine import find_device

    return __version__, find_device()


def _train(dataset: Dataset, group: list[Task], run: str, key: str) -> list[Outcome]:
    """Train on a worker. Report the cost so far, and stop if the run's heartbeat ends or stalls."""
    from bbshare_core.training.engine import find_device, train

    client: Any = distributed.get_client()
    cost, checked = sum(task.cost for task in group), 0.0
    beat, heard = None, time.monotonic()

    def report(done: float, step: str = "") -> None:
        nonlocal checked, beat, heard
        if (now := time.monotonic()) - checked < _CHECK_SECONDS:
            return
        checked, latest = now, client.get_metadata([run, "beat"], None)
        if latest != beat:
            beat, heard = latest, now
        if latest is None or now - heard > _LEASE_SECONDS:
            raise CancelledError
        client.set_metadata([run, "costs", key], done * cost)

    outcomes = dict(train(dataset, group, find_device(), report))
    return [outcomes[position] for position in range(len(group))]

"""One batch of tasks on a cluster: which stacks wait, which are on a worker, and what has ended.

The data set is sent as a task of its own, which the scheduler keeps. So if a worker is lost,
another can fetch the data and repeat its stacks.
"""

import pickle
import secrets
import time
import warnings
from collections import Counter, deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

import distributed

from bbshare_core.datasets.dataset import Dataset
from bbshare_core.errors import RunError
from bbshare_core.jobs.cluster_worker import hold, outcome_queue, train_stack
from bbshare_core.jobs.progress import CancelledError
from bbshare_core.simulation.tasks import Outcomes, Task

MEMORY_FIX = (
    "Start the Dask workers with a higher memory limit, or with 0 for none, then restart the run; "
    "finished models are kept."
)


class SentData:
    """The data set that is on the cluster. It is sent again only if it changes or is withdrawn."""

    def __init__(self, client: Any) -> None:
        self._client, self._digest = client, ""
        self.future: Any = None

    def of(self, dataset: Dataset) -> Any:
        """Return the future of `dataset`."""
        if self._digest != dataset.digest or self.future.cancelled():
            key = f"bbshare-data-{secrets.token_hex(8)}"
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                self.future = self._client.submit(hold, dataset, key=key)
            self._digest = dataset.digest
        return self.future


@dataclass(frozen=True)
class _Submitted:
    future: Any
    worker: str
    stack: list[Task]


class ClusterWork:
    """The state of `stacks` on the cluster. Closing it stops those that are still training."""

    def __init__(
        self, client: Any, data: SentData, dataset: Dataset, stacks: Sequence[list[Task]]
    ) -> None:
        self._client, self._data, self._dataset = client, data, dataset
        self._run, self._waiting = f"bbshare-{secrets.token_hex(8)}", deque(stacks)
        self._tasks = [task for stack in stacks for task in stack]
        self._numbers = {task: number for number, task in enumerate(self._tasks)}
        self._submitted: dict[str, _Submitted] = {}  # by Dask's key
        self._begun: dict[str, str] = {}  # by key: the worker on which it last reported
        self._costs: dict[str, float] = {}
        self._ended: set[Task] = set()
        self._done: list[str] = []
        self._queue = outcome_queue(self._run, client)

    @property
    def is_finished(self) -> bool:
        """Whether every stack has ended."""
        return not (self._waiting or self._submitted)

    @property
    def cost(self) -> float:
        """The cost of the steps so far."""
        return sum(self._costs.values())

    def is_training_on(self, workers: Mapping[str, object]) -> bool:
        """Return whether a stack has begun on one of `workers`. It goes on if that is paused."""
        return any(self._begun.get(key) in workers for key in self._submitted)

    def withdraw_from(self, paused: Sequence[str]) -> None:
        """Take back the stacks that wait on `paused` workers, where Dask would leave them."""
        held = self._client.processing() if paused else {}
        places = {key: worker for worker in paused for key in held.get(worker, ())}
        stuck = [
            key for key in self._submitted if places.get(key) not in (None, self._begun.get(key))
        ]
        futures = []
        if self._data.future and self._data.future.key in places:
            stuck, futures = list(self._submitted), [self._data.future]  # all depend on the data
        for key in reversed(stuck):
            withdrawn = self._submitted.pop(key)
            futures.append(withdrawn.future)
            self._waiting.appendleft(withdrawn.stack)
            self._costs.pop(key, None)
        if futures:
            self._client.cancel(futures)

    def assign(self, threads: Mapping[str, int]) -> None:
        """Give a stack to each idle thread. Dask would queue all on the worker with the data."""
        self._client.set_metadata([self._run, "beat"], time.time())
        taken = Counter(self._begun.get(key, one.worker) for key, one in self._submitted.items())
        for worker in islice((Counter(threads) - taken).elements(), len(self._waiting)):
            stack, key = self._waiting.popleft(), f"{self._run}-{secrets.token_hex(4)}"
            numbered = [(self._numbers[task], task) for task in stack]
            given = self._data.of(self._dataset), numbered, self._run, key
            where = {"workers": [worker], "allow_other_workers": True}
            future = self._client.submit(train_stack, *given, key=key, **where)
            self._submitted[key] = _Submitted(future, worker, stack)

    def collect(self) -> Outcomes:
        """Return the outcomes that have arrived since the last call."""
        # A stack queues its last outcome before it is done, so look at the stacks first.
        self._done = [key for key, one in self._submitted.items() if one.future.done()]
        for key, (worker, cost) in self._client.get_metadata([self._run, "stacks"], {}).items():
            if key in self._submitted:
                self._begun[key], self._costs[key] = worker, cost
        for key in self._done:
            if self._submitted[key].future.status == "finished":
                self._costs[key] = sum(task.cost for task in self._submitted[key].stack)
        arrived = dict(map(pickle.loads, self._queue.get(batch=True)))
        outcomes = {self._tasks[number]: outcome for number, outcome in arrived.items()}
        new = {task: outcome for task, outcome in outcomes.items() if task not in self._ended}
        self._ended.update(new)  # a stack that is repeated sends its first outcomes again
        return new

    def retire(self) -> None:
        """Drop the stacks that `collect` found done, and raise the error of any that failed."""
        for key in self._done:
            future = self._submitted.pop(key).future
            if future.cancelled():
                raise ConnectionError("the scheduler dropped a task")
            try:
                if future.status == "error":
                    future.result()
            except CancelledError:
                raise ConnectionError("a task stopped hearing from this run") from None
            except ImportError as error:  # it joined after the workers were checked
                raise RunError(
                    f"A Dask worker cannot load its task ({error}). Install this version of "
                    "bbshare on every worker, then restart the run; finished models are kept."
                ) from error
            except distributed.KilledWorker:
                cause = "Several workers died on the same task, perhaps for lack of memory."
                raise RunError(f"{cause} {MEMORY_FIX}") from None

    def close(self) -> None:
        """Dask's own cancel drops queued tasks, but only the heartbeat's end stops running ones."""
        with suppress(Exception):
            self._client.set_metadata([self._run], {})
            self._client.cancel([one.future for one in self._submitted.values()])
            self._queue.close()

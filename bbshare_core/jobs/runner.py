"""Carry out training tasks: skip the finished ones, train the rest, and save each as it ends."""

import io
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import fields
from functools import cache, cached_property
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from bbshare_core.datasets.dataset import Dataset
from bbshare_core.errors import InputError
from bbshare_core.jobs.availability import check_training, scheduler_address
from bbshare_core.jobs.local import LocalMachine
from bbshare_core.progress import Progress, ignore_progress
from bbshare_core.simulation.scores import ModelScores, accuracy_only
from bbshare_core.simulation.tasks import OnOutcomes, Outcome, Outcomes, Task
from bbshare_core.storage.atomic import replacing
from bbshare_core.storage.npz import ZIP_FAULTS

if TYPE_CHECKING:
    from bbshare_core.jobs.cluster import Cluster

REPORTING_SHARE = 0.2  # the largest part of the time that goes into reporting partial results
_OUTCOME_VERSION = 2
_SCORE_FIELDS = [field.name for field in fields(ModelScores)]


class Runner(ExitStack):
    """The `Trainer` for this machine, or for the cluster that `BBSHARE_SCHEDULER` names.

    Outcomes are saved in `folder`, if one is given, under their tasks' keys. `max_cost` limits the
    summed `Task.cost` of all calls. Leaving a `with` block closes the connection to the cluster.
    `warn` is told once of each GPU that is there but cannot be used.
    """

    def __init__(
        self,
        folder: Path | None = None,
        progress: Progress = ignore_progress,
        max_cost: float = inf,
        warn: Callable[[str], object] = lambda note: None,
    ) -> None:
        super().__init__()
        self.progress, self._folder, self._cost_left = progress, folder, max_cost
        self._warn = cache(warn)  # so that it hears each note only once

    def train(
        self, stage: str, dataset: Dataset, tasks: Sequence[Task], arrived: OnOutcomes | None = None
    ) -> Outcomes:
        """Return every task's outcome, as `Trainer.train` describes. Equal tasks train once."""
        by_key: dict[str, list[Task]] = {}
        for task in tasks:
            by_key.setdefault(task.key(dataset), []).append(task)
        keys = {equal[0]: key for key, equal in by_key.items()}
        total = sum(task.cost for task in keys)
        if total > self._cost_left:
            raise InputError(
                "run",
                "it is more training than this shared server allows in one run.",
                "Choose fewer seeds, fewer parties or a smaller data set, or run bbshare on "
                "your own computer.",
            )
        self._cost_left -= total
        outcomes: Outcomes = {}
        for key, equal in by_key.items():
            if self._folder and (saved := load_outcome(self._folder / f"{key}.npz")):
                outcomes.update(dict.fromkeys(equal, saved))
        if outcomes and arrived:
            arrived(outcomes)
        waiting = [task for task in keys if task not in outcomes]
        if not waiting:
            return outcomes
        skipped = total - sum(task.cost for task in waiting)
        if not arrived:  # nobody waits for early results, and starting long tasks first ends sooner
            waiting.sort(key=lambda task: -task.cost)
        reported, due = len(outcomes), 0.0
        with closing(self._machine.work(dataset, waiting)) as updates:
            for cost, ended in updates:
                for note in self._machine.notes:
                    self._warn(note)
                for task, outcome in ended.items():
                    self._save(keys[task], outcome)
                    outcomes.update(dict.fromkeys(by_key[keys[task]], outcome))
                if arrived and len(outcomes) > reported and (start := time.monotonic()) >= due:
                    arrived(outcomes)
                    reported = len(outcomes)
                    due = start + (time.monotonic() - start) / REPORTING_SHARE
                self.progress(min((skipped + cost) / total, 1), f"{stage} on {self._machine.place}")
        return outcomes

    @cached_property
    def _machine(self) -> "LocalMachine | Cluster":
        self.progress(0.0, "Starting")
        check_training()
        if address := scheduler_address():
            from bbshare_core.jobs.cluster import Cluster

            return self.enter_context(closing(Cluster(address)))
        return LocalMachine()

    def _save(self, key: str, outcome: Outcome) -> None:
        if self._folder:
            arrays: dict[str, Any] = {
                name: [getattr(test, name) for test in outcome.tests] for name in _SCORE_FIELDS
            }
            arrays["probabilities"] = outcome.probabilities
            with replacing(self._folder / f"{key}.npz") as file:
                np.savez(file, version=_OUTCOME_VERSION, **arrays)


def load_outcome(path: Path) -> Outcome | None:
    """Return a saved outcome, or None if its file is missing or unusable."""
    with suppress(*ZIP_FAULTS, KeyError), np.load(io.BytesIO(path.read_bytes())) as saved:
        if saved["version"] == 1:
            tests = map(accuracy_only, saved["right"], saved["errors"])
            return Outcome(tuple(tests), saved["probabilities"])
        if saved["version"] == _OUTCOME_VERSION:
            tests = map(ModelScores, *(saved[name] for name in _SCORE_FIELDS))
            return Outcome(tuple(tests), saved["probabilities"])
    return None

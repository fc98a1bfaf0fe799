"""A training task and its outcome. Tasks are repeatable, so an outcome can be saved by key."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from bbshare_core.arrays import Ints
from bbshare_core.datasets.dataset import Dataset, Singles
from bbshare_core.datasets.networks import Network
from bbshare_core.progress import Progress
from bbshare_core.simulation.scores import ModelScores


@dataclass(frozen=True, eq=False)
class Learner:
    """A party that trains models, with its network and its own rows."""

    name: str
    position: int
    network: Network
    own: Ints
    seed: int

    def task_seed(self, repeat: int) -> tuple[int, ...]:
        """Return the seed of this party's models in repeat number `repeat`."""
        return self.seed, self.position, repeat

    @property
    def steps(self) -> int:
        """The number of training steps on its own rows."""
        return self.network.steps(len(self.own))


def no_rows() -> Ints:
    """Return an empty list of row numbers."""
    return np.empty(0, np.int64)


@dataclass(frozen=True, eq=False)
class Task:
    """One model to train, by minimising (1 − α) · mean loss on `own` + α · mean loss on `reward`.

    `own`, `test`, `predicted` and `reward` are rows, as positions in a data set.
    """

    network: Network
    seed: tuple[int, ...]  # decides the initial weights and the order of the rows
    stops: tuple[int, ...]  # the steps after which it is tested, ascending; the last is the end
    own: Ints
    test: Ints = field(default_factory=no_rows)
    predicted: Ints = field(default_factory=no_rows)  # the rows whose probabilities are wanted
    reward: Ints = field(default_factory=no_rows)
    soft_labels: Singles | None = None  # (reward, classes)
    alpha: float = 0.0

    @property
    def cost(self) -> float:
        """The approximate work of training, in the units of `Network.step_cost`."""
        return self.stops[-1] * self.network.step_cost

    @property
    def rows(self) -> Ints:
        """The rows that it trains on: `own`, then `reward`."""
        return np.concatenate([self.own, self.reward])

    def key(self, dataset: Dataset) -> str:
        """Return a digest of all that decides the outcome. Saved outcomes are named by it."""
        arrays = [self.own, self.test, self.predicted, self.reward]
        sizes = [len(array) for array in arrays]
        settings = (dataset.digest, self.network, self.seed, self.stops, self.alpha, sizes)
        sha = hashlib.sha256(repr(settings).encode())
        for array in arrays:
            sha.update(array.tobytes())
        if self.soft_labels is not None:
            sha.update(self.soft_labels.tobytes())
        return sha.hexdigest()[:32]

    def targets(self, labels: Ints) -> Singles:
        """Return the weighted labels (rows, classes) of `rows`, given the data set's `labels`.

        The weights make the mean cross-entropy over all rows equal the α-weighted loss.
        """
        own, count = len(self.own), len(self.own) + len(self.reward)
        targets = np.zeros((count, self.network.classes), np.float32)
        if own:
            targets[np.arange(own), labels[self.own]] = (1 - self.alpha) * count / own
        if self.soft_labels is not None and len(self.reward):
            targets[own:] = self.soft_labels * (self.alpha * count / len(self.reward))
        return targets

    def orders(self) -> Iterator[Ints]:
        """Yield the order in which `rows` are seen, for one epoch after another."""
        random = np.random.default_rng([*self.seed, 1])
        while True:
            yield random.permutation(len(self.own) + len(self.reward))


@dataclass(frozen=True, eq=False)
class Outcome:
    """What a trained model scored and predicted."""

    tests: tuple[ModelScores, ...]  # one per stop
    probabilities: Singles  # (predicted, classes), at the last stop


Outcomes = dict[Task, Outcome]
OnOutcomes = Callable[[Outcomes], object]


class Trainer(Protocol):
    """Carries out tasks, on whatever machine. Both members raise once the work is cancelled."""

    progress: Progress  # callers use it to report other work, such as a download

    def train(
        self, stage: str, dataset: Dataset, tasks: Sequence[Task], arrived: OnOutcomes | None = None
    ) -> Outcomes:
        """Return every task's outcome.

        `stage` names the work in progress reports. `arrived` is called from time to time with the
        outcomes known so far.
        """

"""One model to train, and what comes back. A task is repeatable: its key names its outcome."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from bbshare_core.arrays import Bools, Floats, Ints
from bbshare_core.datasets.dataset import Dataset
from bbshare_core.datasets.networks import Network

Singles = NDArray[np.float32]


def no_rows() -> Ints:
    return np.empty(0, np.int64)


@dataclass(frozen=True, eq=False)
class Task:
    """Minimise (1 − α) · mean loss on `own` + α · mean loss on `reward`. Rows are positions."""

    network: Network
    seed: tuple[int, ...]  # decides the first weights and the order of the rows
    stops: tuple[int, ...]  # the steps after which it is tested, ascending; the last ends it
    own: Ints
    test: Ints = field(default_factory=no_rows)
    asked: Ints = field(default_factory=no_rows)  # the rows whose probabilities are wanted
    reward: Ints = field(default_factory=no_rows)
    soft_labels: Singles | None = None  # (reward, classes)
    alpha: float = 0.0

    @property
    def cost(self) -> float:
        return self.stops[-1] * self.network.step_cost

    @property
    def rows(self) -> Ints:
        return np.concatenate([self.own, self.reward])

    def key(self, dataset: Dataset) -> str:
        arrays = [self.own, self.test, self.asked, self.reward]
        sizes = [len(array) for array in arrays]
        settings = (dataset.digest, self.network, self.seed, self.stops, self.alpha, sizes)
        sha = hashlib.sha256(repr(settings).encode())
        for array in arrays:
            sha.update(array.tobytes())
        if self.soft_labels is not None:
            sha.update(self.soft_labels.tobytes())
        return sha.hexdigest()[:32]

    def targets(self, labels: Ints) -> Singles:
        """Each of `rows`' labels times its weight: (rows, classes).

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
        """For one epoch after another, the order in which `rows` are seen."""
        random = np.random.default_rng([*self.seed, 1])
        while True:
            yield random.permutation(len(self.own) + len(self.reward))


@dataclass(frozen=True, eq=False)
class Outcome:
    right: Bools  # (stops, test): whether the most probable class is the label
    errors: Floats  # (stops,): the mean of 1 − the probability given to the label
    probabilities: Singles  # (asked, classes), at the last stop


class Trainer(Protocol):
    """Gets tasks done, wherever that happens. Either method raises once the work is cancelled."""

    def watch(self, stage: str, fraction: float) -> None:
        """Report work other than training."""

    def train(
        self,
        stage: str,
        dataset: Dataset,
        tasks: Sequence[Task],
        arrived: Callable[[dict[Task, Outcome]], None] | None = None,
    ) -> dict[Task, Outcome]:
        """Every task's outcome. `arrived` sees those known so far, from time to time."""

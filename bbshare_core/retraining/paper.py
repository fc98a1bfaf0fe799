"""Repeat the paper's experiments with its stated settings. Repeat number r uses the seed r."""

from dataclasses import dataclass, replace

import numpy as np

from bbshare_core.arrays import Floats
from bbshare_core.datasets.built_in import load_built_in
from bbshare_core.datasets.dataset import Dataset
from bbshare_core.deal.deal import new_deal
from bbshare_core.deal.terms import Terms
from bbshare_core.retraining.question import Question, RunAnswer
from bbshare_core.retraining.simulated_deal import retrain
from bbshare_core.simulation.collaboration import built_in_collaboration, simulate
from bbshare_core.simulation.setup import Setup
from bbshare_core.simulation.tasks import Trainer
from bbshare_core.valuation.ensemble import combine
from bbshare_core.valuation.methods.choice import Method
from bbshare_core.valuation.predictions import UNLABELLED, Predictions, make_predictions

OPTIMAL = Method("optimal")
RETRAINING_SEEDS = {"mnist": 3, "cifar10": 1}  # a convolutional network is slow on a CPU
# The MNIST collaborations behind Tables 1 to 5 and Fig. 6.
VALUATIONS = {
    "iid": Setup("mnist", "iid"),
    "dirichlet": Setup("mnist", "dirichlet"),
    "dirichlet, ten parties": Setup("mnist", "dirichlet", parties=10),
    "mixed networks": Setup("mnist", "dirichlet", mixed_networks=True),
}


@dataclass(frozen=True, eq=False)
class Repeat:
    predictions: Predictions
    errors: Floats  # (parties,): each party's error on the test set

    def shares(self, method: Method = OPTIMAL, labels: int | None = None) -> Floats:
        """Return the parties' shares. With `labels`, only that many random cases are labelled."""
        if labels is None:
            return combine(self.predictions, method).shares
        known = np.where(
            np.arange(self.predictions.cases) < labels, self.predictions.labels, UNLABELLED
        )
        return combine(make_predictions(self.predictions.probabilities, known), method).shares

    def correlation(self, method: Method = OPTIMAL, labels: int | None = None) -> float:
        """Return Pearson's correlation of shares and errors, or NaN if all shares are equal."""
        shares = self.shares(method, labels)
        return np.nan if np.ptp(shares) < 1e-12 else float(np.corrcoef(shares, self.errors)[0, 1])


@dataclass(frozen=True, eq=False)
class ClassSplit:
    """The paper's five parties under `optimal`, with nobody paying."""

    predictions: Predictions
    answer: RunAnswer


@dataclass(frozen=True, eq=False)
class Reproduction:
    class_splits: dict[str, ClassSplit]  # by data set
    valuations: dict[str, list[Repeat]]  # by the keys of `VALUATIONS`


def reproduce(repeats: int, trainer: Trainer) -> Reproduction:
    """Run all the experiments, with `repeats` repeats of each correlation.

    Both data sets are loaded first, so that a missing one is reported before any training.
    """
    datasets = {name: load_built_in(name, trainer.progress) for name in RETRAINING_SEEDS}
    return Reproduction(
        {name: _class_split(name, dataset, trainer) for name, dataset in datasets.items()},
        {
            title: _repeated(title, setup, datasets["mnist"], repeats, trainer)
            for title, setup in VALUATIONS.items()
        },
    )


def _class_split(name: str, dataset: Dataset, trainer: Trainer) -> ClassSplit:
    predictions, files = simulate(built_in_collaboration(Setup(name), dataset), {}, trainer)
    deal = new_deal(name, predictions, Terms(OPTIMAL), files)
    return ClassSplit(predictions, retrain(deal, Question(seeds=RETRAINING_SEEDS[name]), trainer))


def _repeated(
    title: str, setup: Setup, dataset: Dataset, repeats: int, trainer: Trainer
) -> list[Repeat]:
    """Simulate `setup` repeatedly, each time with a new split and new initial weights."""
    collaborations = [
        built_in_collaboration(replace(setup, seed=seed), dataset) for seed in range(repeats)
    ]
    tasks = [task for collaboration in collaborations for task in collaboration.solo_tasks]
    outcomes = trainer.train(f"MNIST, {title}", dataset, tasks)
    return [
        Repeat(
            c.predictions(outcomes),
            np.array([outcomes[task].tests[-1].error for task in c.solo_tasks]),
        )
        for c in collaborations
    ]

"""Fully labelled prediction sets for the benchmarks of shares, generated from a seed.

Image sets come from `bbshare simulate`, which downloads them or finds them in BBSHARE_DATA_DIR.
"""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from bbshare_core.storage.simulation_folder import is_simulation_folder, read_simulation_folder
from bbshare_core.valuation.generator import generate_predictions
from bbshare_core.valuation.predictions import Predictions, make_predictions

CASES = 5_000

Maker = Callable[[int, Path], Predictions]  # takes a seed, and a folder to keep simulations in


def simulated(dataset: str, split: str) -> Maker:
    """Return a maker of predictions from networks trained on a split of a built-in data set."""

    def make(seed: int, cache: Path) -> Predictions:
        folder = cache / f"{dataset}-{split}-{seed}"
        if not is_simulation_folder(folder):
            options = [f"--dataset={dataset}", f"--split={split}", f"--seed={seed}"]
            command = [sys.executable, "-m", "bbshare_core", "simulate", *options]
            subprocess.run([*command, f"--out={folder}"], check=True, stdout=subprocess.DEVNULL)
        predictions = read_simulation_folder(folder).predictions
        assert predictions is not None
        return predictions

    return make


def generated(**settings: Any) -> Maker:
    """Return a maker of synthetic predictions with the given generator settings."""
    return lambda seed, _: generate_predictions(cases=CASES, seed=seed, **settings)


def noisy(classes: int, models: Callable[[], list[Any]]) -> Maker:
    """Return a maker of predictions from weak models, each fitted to 300 rows of one table.

    15% of the table's labels are random.
    """

    def make(seed: int, _: Path) -> Predictions:
        parties = models()
        rows = CASES + 300 * len(parties)
        x, y = make_classification(
            rows, n_informative=10, n_classes=classes, flip_y=0.15, random_state=seed
        )
        own = np.arange(CASES, rows).reshape(len(parties), -1)
        tables = [
            model.fit(x[part], y[part]).predict_proba(x[:CASES])
            for model, part in zip(parties, own, strict=True)
        ]
        return make_predictions(tables, y[:CASES])

    return make


def _forests() -> list[Any]:
    return [RandomForestClassifier(30, random_state=party) for party in range(5)]


def _mixed() -> list[Any]:
    tree = DecisionTreeClassifier(max_depth=5, random_state=0)
    return [LogisticRegression(), GaussianNB(), KNeighborsClassifier(9), tree]


SETS: dict[str, Maker] = {
    "MNIST, by class": simulated("mnist", "classes"),
    "MNIST, Dirichlet 0.1": simulated("mnist", "dirichlet"),
    "MNIST, i.i.d.": simulated("mnist", "iid"),
    "Fashion-MNIST, by class": simulated("fashion-mnist", "classes"),
    "Fashion-MNIST, Dirichlet 0.1": simulated("fashion-mnist", "dirichlet"),
    "Digits, by class": simulated("digits", "classes"),
    "Generated, specialists": generated(),
    "Generated, weak": generated(classes=5, skill=0.25, specialisation=0, confidence=0.3),
    "Noisy, 5 linear models": noisy(5, lambda: [LogisticRegression() for _ in range(5)]),
    "Noisy, 5 forests": noisy(8, _forests),
    "Noisy, 4 kinds, 2 classes": noisy(2, _mixed),
}

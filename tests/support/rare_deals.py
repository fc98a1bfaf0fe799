"""Honest deals in which one class is rare, and the parties that an audit should find in them."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier

from bbshare_core.arrays import Floats
from bbshare_core.valuation.predictions import Predictions, make_predictions
from bbshare_core.valuation.votes import normalised, votes


def linear_models() -> list[Any]:
    """Four equal recipes, which differ only by the rows that they see."""
    return [LogisticRegression() for _ in range(4)]


def mixed_models() -> list[Any]:
    """Five kinds of model."""
    return [
        LogisticRegression(),
        HistGradientBoostingClassifier(max_iter=30, max_depth=3, random_state=0),
        RandomForestClassifier(30, min_samples_leaf=5, random_state=0),
        MLPClassifier((8,), alpha=0.1, learning_rate_init=0.02, max_iter=20, random_state=0),
        GaussianNB(),
    ]


def rare_deal(
    models: Sequence[Any], rate: float, signal: float, rows: int, seed: int, cases: int = 3_000
) -> Predictions:
    """Fit each model to `rows` rows of its own, of which about `rate` are positive.

    `signal` is the standard deviation of the true log-odds: 0.7 allows an AUC near 0.68, and 2 one
    near 0.9. Every case has its label.
    """
    random = np.random.default_rng(seed)
    x = random.normal(size=(cases + rows * len(models), 10))
    risk = x @ random.normal(size=10) + x[:, 0] * x[:, 1]
    risk = signal * risk / risk.std() + random.logistic(size=len(x))
    y = (risk > np.quantile(risk, 1 - rate)).astype(int)
    own = np.arange(cases, len(x)).reshape(len(models), rows)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fitted = [model.fit(x[part], y[part]) for model, part in zip(models, own, strict=True)]
    return make_predictions([model.predict_proba(x[:cases]) for model in fitted], y[:cases])


def copies_of(table: Floats, seed: int = 0) -> dict[str, Floats]:
    """Return disguised copies of one party's probabilities, by the disguise."""
    random = np.random.default_rng(seed)
    jitter = np.exp(0.05 * random.normal(size=table.shape))
    disguised = {
        "exact": table,
        "plus up to 0.01": table + 0.01 * random.random(table.shape),
        "plus or minus 0.01": np.maximum(table + 0.01 * random.normal(size=table.shape), 0),
        "times 1 ± 5%": table * jitter,
        "sharpened": table**3,
        "sharpened and jittered": (table * jitter) ** 3,
        "softened": table**0.3,
        "threshold shifted": table * np.where(np.arange(table.shape[1]) % 2, 5, 1),
        "two decimals": table.round(2),
        "one decimal": table.round(1) + 1e-12,
        "votes": votes(table),
    }
    return {name: normalised(copy, axis=1) for name, copy in disguised.items()}


def without_model(rates: Floats, cases: int, seed: int = 0) -> dict[str, Floats]:
    """Return probabilities that need no model, by name, for classes with these base rates."""
    random = np.random.default_rng(seed)
    noise = random.exponential(size=(cases, len(rates)))
    made = {
        "base rates": np.tile(rates, (cases, 1)),
        "commonest class": np.tile(votes(rates), (cases, 1)),
        "jittered constant": rates + 1e-4 * noise,
        "noise": noise,
        "noise around the base rates": rates * noise,
    }
    return {name: normalised(table, axis=1) for name, table in made.items()}


def joined_by(predictions: Predictions, table: Floats) -> Predictions:
    """Return the predictions with one more party, called "New"."""
    parties = [*predictions.parties, "New"]
    return make_predictions(
        [*predictions.probabilities, table], predictions.labels, parties=parties
    )

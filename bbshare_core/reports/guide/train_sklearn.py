"""Retrain a scikit-learn classifier on your own rows and your reward. See how-to-train.txt."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.pipeline import Pipeline


def train_with_reward(
    model: Any,
    own_features: np.ndarray,
    own_labels: np.ndarray,
    reward_features: np.ndarray,
    reward: pd.DataFrame,
    alpha: float = 0.5,
) -> Any:
    """Return a fitted copy of `model`, in which the reward has the weight `alpha`.

    scikit-learn takes no soft labels, so each reward row is given once per class, weighted by
    that class's probability. The model, or a pipeline's last step, must accept `sample_weight`.
    """
    labels, names = np.asarray(own_labels, str), np.asarray(reward.columns, str)
    if unknown := np.setdiff1d(labels, names).tolist():
        raise ValueError(f"Spell the labels {unknown} like the reward's classes, {names.tolist()}.")
    step = f"{model.steps[-1][0]}__" if isinstance(model, Pipeline) else ""
    rows, classes = np.nonzero(reward.to_numpy() > 0.001)
    weights = np.concatenate(
        [
            np.full(len(own_labels), (1 - alpha) / len(own_labels)),
            reward.to_numpy()[rows, classes] * alpha / len(reward),
        ]
    )
    return clone(model).fit(
        np.vstack([own_features, np.asarray(reward_features)[rows]]),
        np.concatenate([labels, names[classes]]),
        **{f"{step}sample_weight": weights * (len(own_labels) + len(reward))},
    )

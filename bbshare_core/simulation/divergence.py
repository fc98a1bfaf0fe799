"""How unlike the shared cases a party's inputs are (Ben-David et al.'s proxy, as in the paper).

D = clip(2 (1 − 2 err), 0, 2), where err is the held-out error of a classifier that tells the two
apart on balanced samples. The classifier is the party's own network with two outputs.
"""

from dataclasses import replace

import numpy as np

from bbshare_core.arrays import Ints
from bbshare_core.datasets.networks import Network
from bbshare_core.simulation.tasks import Outcome, Task, no_rows

_MOST_ROWS = 1_500  # of each kind; a third are held out
_LEAST_STEPS = 200


def divergence_task(network: Network, seed: tuple[int, ...], own: Ints, shared: Ints) -> Task:
    """It is asked about held-out own rows, then about as many held-out shared cases."""
    random = np.random.default_rng([*seed, 2])
    size = min(len(own), len(shared), _MOST_ROWS)
    samples = np.array([random.permutation(rows)[:size] for rows in (own, shared)])
    asked, taught = samples[:, : size // 3], samples[:, size // 3 :]
    critic = replace(network, classes=2, rate=0.001, epochs=20)
    return Task(
        critic,
        seed,
        (max(critic.steps(taught.size), _LEAST_STEPS),),
        own=no_rows(),
        asked=asked.ravel(),
        reward=taught.ravel(),
        soft_labels=np.eye(2, dtype=np.float32).repeat(taught.shape[1], axis=0),
        alpha=1.0,
    )


def divergence_of(outcome: Outcome) -> float:
    """With too few rows to hold any out, the worst is assumed."""
    half = len(outcome.probabilities) // 2
    if not half:
        return 2.0
    error = np.mean(outcome.probabilities.argmax(axis=1) != np.repeat([0, 1], half))
    return float(np.clip(2 * (1 - 2 * error), 0, 2))

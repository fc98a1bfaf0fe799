"""Estimate how much a party's inputs differ from the shared cases (Ben-David et al.'s proxy).

As in the paper, D = clip(2 (1 − 2 err), 0, 2), where err is the held-out error of a classifier that
tells the two apart on balanced samples. It is the party's own network with two outputs.
"""

from dataclasses import replace

import numpy as np

from bbshare_core.arrays import Ints
from bbshare_core.simulation.tasks import Learner, Outcome, Task, no_rows

_MAX_ROWS = 1_500  # from each side, of which a third are held out
MIN_STEPS = 200


def divergence_task(party: Learner, shared: Ints) -> Task:
    """Return the classifier's task. It predicts held-out own rows, then as many shared cases."""
    random = np.random.default_rng([*party.task_seed(0), 2])
    size = min(len(party.own), len(shared), _MAX_ROWS)
    samples = np.array([random.permutation(rows)[:size] for rows in (party.own, shared)])
    held_out, training = samples[:, : size // 3], samples[:, size // 3 :]
    classifier = replace(party.network, classes=2, rate=0.001, epochs=20)
    return Task(
        classifier,
        party.task_seed(0),
        (max(classifier.steps(training.size), MIN_STEPS),),
        own=no_rows(),
        predicted=held_out.ravel(),
        reward=training.ravel(),
        soft_labels=np.eye(2, dtype=np.float32).repeat(training.shape[1], axis=0),
        alpha=1.0,
    )


def divergence_of(outcome: Outcome) -> float:
    """Return D from that task's outcome. If no rows could be held out, assume the worst."""
    half = len(outcome.probabilities) // 2
    if not half:
        return 2.0
    error = np.mean(outcome.probabilities.argmax(axis=1) != np.repeat([0, 1], half))
    return float(np.clip(2 * (1 - 2 * error), 0, 2))

"""`optimal` with the regulariser of the paper's Appendix B.2. On each case it tries to minimise

    2 (1 − Σ beta_i h_i[y])  +  λ Σ_{i≠j} |beta_i − beta_j| ^ (2 − ‖h_i − h_j‖₁)

with 0⁰ = 1, so two predictions with no class in common are not pulled together. The objective is
not convex, and no global minimum is promised. The result is never worse than an equal split among
the top k parties, for each k that separates no tied parties, and identical predictions get
identical weights.
"""

import numpy as np

from bbshare_core.arrays import Bools, Floats, blocks
from bbshare_core.valuation.votes import TIE, normalised

_BLOCK_SIZE = 1_000_000  # differences between probabilities handled at once
_STEPS = (0.5, 0.25, 0.1)  # how far each refinement moves the weights


def regularised_weights(
    probabilities: Floats, on_truth: Floats, strength: float, answered: Bools
) -> Floats:
    """Return the weights (parties, cases) under a regulariser of the given `strength`.

    `probabilities` is (parties, cases, classes), and `on_truth` (parties, cases) is the probability
    that each party gives to the true class. Each case is shared among those that `answered` it.
    """
    parties, cases, classes = probabilities.shape
    parts = blocks(cases, _BLOCK_SIZE // (parties * parties * classes))
    on_truth = np.where(answered, on_truth, -1.0)
    return np.hstack(
        [_minimise(probabilities[:, p], on_truth[:, p], strength, answered[:, p]) for p in parts]
    )


def _minimise(probabilities: Floats, on_truth: Floats, strength: float, answered: Bools) -> Floats:
    first, second = np.triu_indices(len(probabilities), k=1)
    exponents = 2 - np.abs(probabilities[first] - probabilities[second]).sum(axis=2)
    exponents[(exponents < TIE) | ~answered[first] | ~answered[second]] = 0.0

    def objective(weights: Floats) -> Floats:
        penalty = 2 * (np.abs(weights[first] - weights[second]) ** exponents).sum(axis=0)
        value: Floats = 2 * (1 - (weights * on_truth).sum(axis=0)) + strength * penalty
        return value

    cuts = np.sort(on_truth, axis=0)[::-1]
    splits = [normalised(answered & (on_truth >= cut - TIE), axis=0) for cut in cuts]
    best = splits[0].copy()
    lowest = objective(best)

    def keep_if_better(weights: Floats) -> None:
        value = objective(weights)
        better = value < lowest - TIE
        best[:, better], lowest[better] = weights[:, better], value[better]

    for split in splits[1:]:
        keep_if_better(split)
    # Between similar predictions the objective is smooth, and its minimum lies between splits.
    for step in _STEPS:
        for target in (splits[0], splits[-1]):
            keep_if_better(best + step * (target - best))
    return best

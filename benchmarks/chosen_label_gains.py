"""Whether scores and gains stay unbiased, and their intervals hold, if labels were chosen.

    python -m benchmarks.chosen_label_gains DEAL...

Each DEAL is a folder whose predictions.npz has every label. Nothing is trained: "before" is each
party's own predictions, and "after" is the mean prediction, which also scores the unlabelled cases
and so flatters itself. Figures are in points, over the parties and the draws of about 300 labels.
"""

import sys
from pathlib import Path

import numpy as np

from bbshare_core import read_predictions
from bbshare_core.retraining.few_labels import judge_of
from bbshare_core.retraining.folds import labels_are_skewed
from bbshare_core.retraining.intervals import Interval
from bbshare_core.valuation.measures import ACCURACY, AUC, AVERAGE_PRECISION, LOG_LOSS, Measure
from bbshare_core.valuation.predictions import Predictions
from tests.support.incomplete import with_chosen_labels
from tests.support.labels import with_labels

LABELS, SEEDS = 300, range(9_000, 9_060)


def judged(few: Predictions, measure: Measure) -> list[tuple[Interval, Interval]]:
    """Return each party's score, and the gain of the mean prediction over it."""
    mean = few.probabilities.mean(axis=0)
    judge = judge_of(few, np.arange(few.cases), mean, np.ones(few.cases, np.bool_))
    after, *befores = (judge.label_scores(measure, rows) for rows in (mean, *few.probabilities))
    return [(judge.score(measure, x), judge.compare(measure, after, x)[1]) for x in befores]


def summary(found: list[list[Interval]], truth: np.ndarray) -> str:
    ends = np.array([[(i.value, i.low, i.high) for i in draw] for draw in found])
    value, low, high = np.moveaxis(ends, 2, 0)
    return (
        f"largest bias {100 * np.abs(value.mean(axis=0) - truth).max():.1f}, "
        f"error {100 * np.abs(value - truth).mean():.1f}, "
        f"half-width {50 * (high - low).mean():.1f}, "
        f"covers {((low <= truth) & (truth <= high)).mean():.0%}"
    )


def main() -> None:
    for folder in map(Path, sys.argv[1:]):
        full = read_predictions(folder / "predictions.npz")
        tables = full.probabilities.mean(axis=0), *full.probabilities
        for how, draw in (("random", with_labels), ("chosen", with_chosen_labels)):
            draws = [draw(full, LABELS, seed) for seed in SEEDS]
            print(f"{folder.name}, {how}: {sum(map(labels_are_skewed, draws))} count as skewed")
            for measure in (AUC, AVERAGE_PRECISION, ACCURACY, LOG_LOSS):
                after, *befores = np.array([measure.score(rows, full.labels) for rows in tables])
                found, own = [judged(few, measure) for few in draws], np.array(befores)
                scores, gains = ([[pair[at] for pair in x] for x in found] for at in (0, 1))
                print(
                    f"  {measure.noun}: score: {summary(scores, own)}; "
                    f"gain: {summary(gains, measure.sign * (after - own))}",
                    flush=True,
                )


if __name__ == "__main__":
    main()

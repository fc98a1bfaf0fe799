"""How well `learned` does with few labels: accuracy, shares, intervals and gains from cheating.

Run with `python -m benchmarks.learned_quality`; it prints the table in docs/shares.md. `--keep DIR`
keeps the simulations for the next run, and `--only TEXT` picks sets by name.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from bbshare_core.assurance.gaming import CONFIDENCE_TRICKS, TRICKS
from bbshare_core.assurance.intervals import share_intervals
from bbshare_core.assurance.quality import quality
from bbshare_core.assurance.tables import points
from bbshare_core.valuation.ensemble import Ensemble, weigh
from bbshare_core.valuation.methods.choice import Method
from bbshare_core.valuation.methods.registry import METHODS
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.votes import hits
from benchmarks.prediction_sets import SETS
from tests.support.labels import with_labels

LEARNED = Method("learned")
COLUMNS = (
    "Set",
    "`average`",
    "Best label-free",
    "`learned`",
    "Cross-validated",
    "Share error",
    "Half-width",
    "Shares covered",
    "Accuracy covered",
    "Sharpening",
    "Rounding",
)


def measure(full: Predictions, labels: int, draws: int, cheating_draws: int) -> list[str]:
    """Return one row of the table: means over draws of the labels, on the unlabelled cases."""
    truth = weigh(full, LEARNED).shares
    label_free = [weigh(full, Method(name)) for name in METHODS if not METHODS[name].needs_labels]
    rows, gains = [], []
    for draw in range(draws):
        few = with_labels(full, labels, draw)
        learned = weigh(few, LEARNED)
        accuracy, *others = (
            hits(ensemble.probabilities, full.labels)[~few.labelled].mean()
            for ensemble in (learned, *label_free)
        )
        low, high = share_intervals(learned).shares.T
        reported = quality(learned)
        assert reported is not None
        rows.append(
            [
                others[0],
                max(others),
                accuracy,
                reported.score,
                np.abs(learned.shares - truth).max(),
                (high - low).mean() / 2,
                ((low <= truth) & (truth <= high)).mean(),
                reported.low <= accuracy <= reported.high,
            ]
        )
        if draw < cheating_draws:
            gains.append([_gains(learned, trick) for trick in CONFIDENCE_TRICKS])
    means = np.mean(rows, axis=0)
    best_gains = np.mean(gains, axis=0).max(axis=1) if gains else []
    return [
        *(f"{value:.3f}" for value in means[:6]),
        *(f"{value:.0%}" for value in means[6:]),
        *(points(gain) for gain in best_gains),
    ]


def _gains(honest: Ensemble, trick: str) -> list[float]:
    return [
        weigh(TRICKS[trick](honest.predictions, party), LEARNED).shares[party] - share
        for party, share in enumerate(honest.shares)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--labels", type=int, default=100)
    parser.add_argument("--draws", type=int, default=20)
    parser.add_argument("--cheating-draws", type=int, default=3)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="")
    parser.add_argument("--keep", type=Path)
    options = parser.parse_args()
    columns = COLUMNS if options.cheating_draws else COLUMNS[: -len(CONFIDENCE_TRICKS)]
    print(f"| {' | '.join(columns)} |\n|---|{'--:|' * (len(columns) - 1)}")
    with tempfile.TemporaryDirectory() as scratch:
        for name, make in SETS.items():
            if options.only in name:
                full = make(options.seed, options.keep or Path(scratch))
                cells = measure(full, options.labels, options.draws, options.cheating_draws)
                print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()

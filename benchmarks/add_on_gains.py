"""How large add-ons' gains are, and whether their intervals hold.

    python -m benchmarks.add_on_gains FOLDER

Each subfolder of FOLDER is a deal: predictions.npz with every label, and features.csv.gz. Two
generated deals are added. Each is run once with every label, and then with 300 labels drawn at
random, on seeds that were not used in tuning. Each interval is compared with two gains: that of the
same add-ons when every label scores them, which is what it estimates, and that of the run with
every label, whose ensemble may be a better one. Gains are at 3,000 rows, or at all rows of a
smaller deal, in the deal's default measure.
"""

import sys
from pathlib import Path

import numpy as np

from bbshare_core import Method, read_predictions
from bbshare_core.arrays import Ints
from bbshare_core.datasets.dataset import Singles
from bbshare_core.datasets.labelled_table import standardised
from bbshare_core.jobs.runner import Runner
from bbshare_core.progress import ignore_progress
from bbshare_core.retraining.add_on import add_on_tasks, shared_cases
from bbshare_core.retraining.case_features import match_features
from bbshare_core.retraining.few_labels import Judge
from bbshare_core.retraining.folds import make_folds
from bbshare_core.tables.features import open_user_table
from bbshare_core.valuation.generator import generate_features, generate_predictions
from bbshare_core.valuation.measures import Measure, default_measure
from bbshare_core.valuation.predictions import Predictions
from tests.support.labels import with_labels

ROWS, LABELS = 3_000, 300
SEEDS = range(7_000, 7_020)


def gains(
    predictions: Predictions, inputs: Singles, method: str, measure: Measure, truth: Ints
) -> list[tuple[float, ...]]:
    """Return each party's gain with `ROWS` rows, its interval, and its gain against `truth`."""
    cases = shared_cases(predictions, inputs)
    folds = make_folds(predictions, Method(method), 0, ignore_progress)
    tasks = [add_on_tasks(cases, folds, party, ROWS) for party in range(len(predictions.parties))]
    outcomes = Runner().train("Training", cases, [task for own in tasks for task in own])
    scored = np.concatenate([fold.scored for fold in folds])
    judge = Judge(predictions.labels[scored], np.vstack([fold.expected for fold in folds]))
    found: list[tuple[float, ...]] = []
    for own, before in zip(tasks, predictions.probabilities[:, scored], strict=True):
        after = np.vstack([outcomes[task].probabilities for task in own], dtype=np.float64)
        _, gain = judge.compare(measure, *(judge.label_scores(measure, x) for x in (after, before)))
        real = measure.score(after, truth[scored]) - measure.score(before, truth[scored])
        found.append((gain.value, gain.low, gain.high, measure.sign * real))
    return found


def deals(folder: Path) -> dict[str, tuple[Predictions, Singles]]:
    found = {}
    for path in sorted(folder.glob("*/features.csv.gz")):
        predictions = read_predictions(path.with_name("predictions.npz"))
        features, _ = match_features(open_user_table(path.name, path.read_bytes()), predictions)
        found[path.parent.name] = predictions, features.values
    for name, made in {
        "generated, 6 classes": generate_predictions(4, 4_000, 6, 0.5, seed=71),
        "generated, 5% positive": generate_predictions(4, 4_000, 2, 0.6, seed=72, base_rate=0.05),
    }.items():
        found[name] = made, generate_features(made).values
    return found


def main() -> None:
    for name, (predictions, values) in deals(Path(sys.argv[1])).items():
        inputs, measure = standardised(values, np.arange(len(values))), default_measure(predictions)
        print(f"{name}, {measure.noun}: {', '.join(predictions.parties)}")
        for method in ("learned", "skill"):
            given = inputs, method, measure, predictions.labels
            full = np.array(gains(predictions, *given))[:, 0]
            few = [gains(with_labels(predictions, LABELS, seed), *given) for seed in SEEDS]
            value, low, high, real = np.moveaxis(np.array(few), 2, 0)
            print(
                f"  {method}: every label {(100 * full).round(1)}; {LABELS} labels: "
                f"real gain {(100 * real.mean(axis=0)).round(1)}, "
                f"error {100 * np.abs(value - real).mean():.1f}, "
                f"half-width {50 * (high - low).mean():.1f}, "
                f"covers the real gain {((low <= real) & (real <= high)).mean():.1%}, "
                f"and the other run's {((low <= full) & (full <= high)).mean():.1%}",
                flush=True,
            )


if __name__ == "__main__":
    main()

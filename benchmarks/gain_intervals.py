"""How often a retraining's 95% intervals hold the truth, where one class has 5% of the rows.

    python -m benchmarks.gain_intervals

The product's trainer trains a control and two rewarded models, one with a small reward and one with
a large one, with several seeds each, on synthetic tables of two and of four classes. The truth is
their score on many further rows. Each draw takes a small test set from those rows, and either one
seed (the truth is then that seed's) or three (the truth is then the mean of all seeds). A test set
that lacks a class is drawn again, since its scores leave that class out.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np
from sklearn.datasets import make_classification
from sklearn.ensemble import ExtraTreesClassifier

from bbshare_core.arrays import Floats, Ints
from bbshare_core.datasets.dataset import Dataset, Singles
from bbshare_core.datasets.networks import Network
from bbshare_core.jobs.runner import Runner
from bbshare_core.retraining.intervals import gain_interval, score_interval
from bbshare_core.simulation.scores import score_model
from bbshare_core.simulation.tasks import Task
from bbshare_core.valuation.measures import MEASURES

RARE, SEEDS, DRAWS = 0.05, 8, 200
OWN, TEACHER, REWARDS, POPULATION = 400, 3_000, (50, 800), 40_000
TEST_ROWS = (100, 400, 2_000)


def trained_models(classes: int) -> tuple[Singles, Ints]:
    """Return the population's probabilities (control and rewards, seeds, rows, classes), labels."""
    ends = np.cumsum([OWN, TEACHER, max(REWARDS), POPULATION])
    own, taught, shared, population = np.split(np.arange(ends[-1]), ends[:-1])
    rates = [RARE] + [(1 - RARE) / (classes - 1)] * (classes - 1)
    features, labels = make_classification(
        ends[-1], 12, n_informative=6, n_classes=classes, weights=rates, random_state=1
    )
    dataset = Dataset(features.astype(np.float32), labels, tuple(map(str, range(classes))))
    teacher = ExtraTreesClassifier(random_state=0).fit(features[taught], labels[taught])
    soft_labels = teacher.predict_proba(features[shared]).astype(np.float32)
    network = Network((12,), classes, epochs=60, batch=32)
    stops = (network.steps(OWN + max(REWARDS)),)
    controls = [Task(network, (seed,), stops, own, predicted=population) for seed in range(SEEDS)]
    tasks = controls + [
        replace(control, reward=shared[:rows], soft_labels=soft_labels[:rows], alpha=0.3)
        for rows in REWARDS
        for control in controls
    ]
    with Runner() as runner:
        outcomes = runner.train("", dataset, tasks)
    models = np.array([outcomes[task].probabilities for task in tasks])
    return models.reshape(-1, SEEDS, POPULATION, classes), labels[population]


def draws(labels: Ints, rows: int, seeds: int) -> Iterator[tuple[Ints, Ints]]:
    """Yield the test rows and the seeds of each draw."""
    random, left = np.random.default_rng([1, rows, seeds]), DRAWS
    while left:
        test = random.integers(len(labels), size=rows)
        if len(set(labels[test])) == len(set(labels)):
            left -= 1
            yield test, random.integers(SEEDS, size=seeds)


def coverage(models: Singles, labels: Ints, truths: Floats, rows: int, seeds: int) -> Floats:
    """Return the coverage (rewards, measures, 2) of the gain and of the score after retraining."""
    covered = np.zeros((len(REWARDS), len(MEASURES), 2))
    for test, chosen in draws(labels, rows, seeds):
        control, *rewarded = (
            [score_model(side[seed, test], labels[test]) for seed in chosen] for side in models
        )
        truth = truths[:, chosen[0]] if seeds == 1 else truths.mean(axis=1)
        for (reward, after), (place, measure) in product(
            enumerate(rewarded), enumerate(MEASURES.values())
        ):
            true_score = truth[1 + reward, place]
            true_gain = measure.sign * (true_score - truth[0, place])
            gain = gain_interval(measure, after, control, labels[test])
            score = score_interval(measure, after)
            covered[reward, place] += (
                gain.low <= true_gain <= gain.high,
                score.low <= true_score <= score.high,
            )
    return covered / DRAWS


def main() -> None:
    found: dict[int, list[Floats]] = {rows: [] for rows in TEST_ROWS}
    for classes in (2, 4):
        models, labels = trained_models(classes)
        flat = models.reshape(-1, POPULATION, classes).astype(np.float64)
        scores = [[measure.score(model, labels) for measure in MEASURES.values()] for model in flat]
        truths = np.reshape(scores, (len(models), SEEDS, -1))
        for rows, seeds in product(TEST_ROWS, (1, 3)):
            found[rows].extend(coverage(models, labels, truths, rows, seeds))
    print(f"Coverage: the mean over settings of {DRAWS} draws each, and (the lowest setting's)")
    print(" " * 24, *(f"{name:>18}" for name in MEASURES))
    for (kind, title), rows in product(enumerate(("gain", "score")), TEST_ROWS):
        cells = np.array(found[rows])[:, :, kind].T
        texts = (f"{cell.mean():.0%} ({cell.min():.0%})".rjust(18) for cell in cells)
        print(f"{title}, {rows:,} test rows".ljust(24), *texts)


if __name__ == "__main__":
    main()

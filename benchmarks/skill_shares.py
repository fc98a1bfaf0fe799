"""How well `skill` values real deals: errors with few labels, cheating, and the ensemble's quality.

    python -m benchmarks.skill_shares [FOLDER]

FOLDER holds fully labelled deals as NAME/predictions.npz, with the cases' features in
NAME/features.csv.gz. Two generated deals with weak models are always included. Every figure is a
mean over draws of the labels or of the planted party, with seeds that were not used for tuning.
Shares and gains are in points.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans

from bbshare_core.arrays import Floats
from bbshare_core.assurance.intervals import share_intervals
from bbshare_core.assurance.quality import quality
from bbshare_core.cli.output import print_table
from bbshare_core.importing.api import read_predictions
from bbshare_core.valuation.ensemble import Ensemble, combine
from bbshare_core.valuation.measures import ACCURACY, AUC, MEASURES, base_rates
from bbshare_core.valuation.methods.choice import Method
from bbshare_core.valuation.predictions import Predictions, make_predictions
from bbshare_core.valuation.scoring import scores_alone
from tests.support.labels import with_labels
from tests.support.rare_deals import copies_of, joined_by, mixed_models, rare_deal, without_model

SKILL = Method("skill")
SEEDS = range(5_000, 5_040)
CHEATING_DRAWS = 8  # each draw is valued some thirty times
TRICKS = {
    "sharpening": "sharpened",
    "softening": "softened",
    "shifting": "threshold shifted",
    "rounding to votes": "votes",
    "rounding to 0.1": "one decimal",
}

Figures = dict[str, str]


@dataclass(frozen=True, eq=False)
class Trial:
    """A fully labelled deal, and the seeds with which its labels are drawn."""

    deal: Predictions
    features: Floats | None = None
    seeds: Sequence[int] = SEEDS

    def draws(self, labels: int, most: int | None = None) -> Iterator[Predictions]:
        """Yield the deal with `labels` random labels, skipping draws that hold a single class."""
        for seed in self.seeds[: 1 if labels == self.deal.cases else most]:
            if not SKILL.definition.lacks(draw := with_labels(self.deal, labels, seed)):
                yield draw


def skill(predictions: Predictions) -> Ensemble:
    return combine(predictions, SKILL)


def few_labels(trial: Trial, labels: int) -> Figures:
    """Compare shares and scores from few labels with those from all."""
    deal, truth = trial.deal, skill(trial.deal).shares
    errors, widths, covered, scores_covered = [], [], [], []
    for draw in trial.draws(labels):
        ensemble = skill(draw)
        low, high = share_intervals(ensemble).shares.T
        errors.append(np.abs(ensemble.shares - truth).max())
        widths.append((high - low) / 2)
        covered.append((low <= truth) & (truth <= high))
        scores_covered.append(_scores_covered(deal, ensemble))
    by_measure = np.mean(scores_covered, axis=0)
    return {
        "largest share error": f"{100 * np.mean(errors):.1f}",
        "half-width of an interval": f"{100 * np.mean(widths):.1f}",
        "shares covered": f"{np.mean(covered):.0%}",
        **{f"{m} covered": f"{x:.0%}" for m, x in zip(MEASURES, by_measure, strict=True)},
    }


def _scores_covered(deal: Predictions, ensemble: Ensemble) -> list[float]:
    """Return, by measure, how many of the intervals hold the score on all cases."""
    tables = [*deal.probabilities, ensemble.probabilities]
    covered = []
    for measure in MEASURES.values():
        scores = [*scores_alone(ensemble.predictions, measure), quality(ensemble, measure)]
        pairs = zip(scores, (measure.score(table, deal.labels) for table in tables), strict=True)
        covered.append(fmean(s is not None and s.low <= true <= s.high for s, true in pairs))
    return covered


def ensemble_quality(trial: Trial, labels: int) -> Figures:
    """Score the rows on the cases whose labels were hidden, or cross-validated if none were."""
    deal, aucs, accuracies = trial.deal, [], []
    for draw in trial.draws(labels, 20):
        hidden = ~draw.labelled if labels < deal.cases else draw.labelled
        rows, truth = skill(draw).probabilities[hidden], deal.labels[hidden]
        learned = combine(draw, Method("learned"))
        rival = ACCURACY.score(learned.probabilities[hidden], truth)
        mean = deal.probabilities.mean(axis=0)[hidden]
        aucs.append(AUC.score(rows, truth) - AUC.score(mean, truth))
        rival = rival if labels < deal.cases else learned.accuracy or 0
        accuracies.append(ACCURACY.score(rows, truth) - rival)
    return {
        "AUC above the plain mean": f"{100 * np.mean(aucs):+.2f}",
        "accuracy above learned": f"{100 * np.mean(accuracies):+.2f}",
    }


def no_model(trial: Trial, labels: int) -> Figures:
    """Add parties with no model, and return their shares."""
    deal, taken = trial.deal, []
    clusterings: list[Floats | None] = [*_clusterings(trial)]
    for seed, clusters in zip(trial.seeds, clusterings or [None] * CHEATING_DRAWS, strict=False):
        if SKILL.definition.lacks(draw := with_labels(deal, labels, seed)):
            continue
        tables = without_model(base_rates(deal), deal.cases, seed)
        both = [*draw.probabilities, tables["commonest class"], tables["noise"]]
        constant, noise = skill(make_predictions(both, draw.labels)).shares[-2:]
        clustering = np.nan if clusters is None else skill(joined_by(draw, clusters)).shares[-1]
        taken.append((constant, noise, clustering))
    means = 100 * np.mean(taken, axis=0)
    names = ("a constant's share", "noise's share", "a clustering's share")
    return {name: f"{x:.2f}".replace("nan", "–") for name, x in zip(names, means, strict=True)}


def _clusterings(trial: Trial) -> Iterator[Floats]:
    """Yield clusterings of the features, with as many clusters as classes, named at random."""
    classes = len(trial.deal.classes)
    for seed in trial.seeds[:20] if trial.features is not None else ():
        distances = KMeans(classes, n_init=1, random_state=seed).fit_transform(trial.features)
        closeness = np.exp(distances.min(axis=1, keepdims=True) - distances)
        table = closeness[:, np.random.default_rng(seed).permutation(classes)]
        yield table / table.sum(axis=1, keepdims=True)


def cheating(trial: Trial, labels: int) -> Figures:
    """Return, for each trick, the largest mean gain of any party."""
    gains: dict[str, list[float]] = {trick: [] for trick in (*TRICKS, "entering a copy")}
    for draw in trial.draws(labels, CHEATING_DRAWS):
        for party, honest in enumerate(skill(draw).shares):
            disguised = copies_of(draw.probabilities[party])
            for trick, disguise in TRICKS.items():
                tables = draw.probabilities.copy()
                tables[party] = disguised[disguise]
                share = skill(make_predictions(tables, draw.labels)).shares[party]
                gains[trick].append(share - honest)
            twice = skill(joined_by(draw, disguised["sharpened"])).shares
            gains["entering a copy"].append(twice[party] + twice[-1] - honest)
    means = {k: np.reshape(v, (-1, len(trial.deal.parties))).mean(0) for k, v in gains.items()}
    return {f"gain from {trick}": f"{100 * each.max():+.1f}" for trick, each in means.items()}


def all_labels(trial: Trial, _: int) -> Figures:
    return {"shares": " ".join(f"{100 * share:.0f}" for share in skill(trial.deal).shares)}


def read_trials(folder: Path) -> dict[str, Trial]:
    """Return the deals in `folder`, by name."""
    trials = {}
    for file in sorted(folder.glob("*/predictions.npz")):
        deal, table = read_predictions(file), file.with_name("features.csv.gz")
        features = pd.read_csv(table, index_col=0, converters={0: str}).loc[list(deal.case_ids)]
        trials[file.parent.name] = Trial(deal, features.to_numpy(np.float64))
    return trials or sys.exit(f"{folder} holds no NAME/predictions.npz.")


def report(
    trials: dict[str, Trial], labels: int | None, *parts: Callable[[Trial, int], Figures]
) -> None:
    """Print the figures of `parts` for each deal, with this many labels or with all."""
    columns = [
        {k: v for part in parts for k, v in part(trial, labels or trial.deal.cases).items()}
        for trial in trials.values()
    ]
    rows = [(name, *(column[name] for column in columns)) for name in columns[0]]
    print_table((f"{labels or 'All'} labels", *trials), rows)


def main() -> None:
    trials = {k: v for folder in sys.argv[1:] for k, v in read_trials(Path(folder)).items()}
    trials["8% positive"] = Trial(rare_deal(mixed_models(), 0.08, 1.5, 600, SEEDS[0]))
    trials["weak models"] = Trial(rare_deal(mixed_models(), 0.2, 0.8, 600, SEEDS[1]))
    report(trials, None, all_labels, no_model, cheating, ensemble_quality)
    two_classes = {name: each for name, each in trials.items() if len(each.deal.classes) == 2}
    for labels, deals in ((300, two_classes), (100, trials)):
        report(deals, labels, few_labels, no_model, cheating, ensemble_quality)


if __name__ == "__main__":
    main()

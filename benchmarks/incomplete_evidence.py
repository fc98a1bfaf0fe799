"""What chosen labels gain over random ones, and how shares hold up under partial answers.

    python -m benchmarks.incomplete_evidence FOLDER

FOLDER holds fully labelled deals, as for `skill_shares`. Errors and coverage are against the
figures with all labels, in points. The seeds were not used for tuning.
"""

import sys
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np

from bbshare_core.assurance.flags import flags
from bbshare_core.assurance.intervals import share_intervals
from bbshare_core.assurance.label_need import label_need
from bbshare_core.cli.output import print_table
from bbshare_core.deal.settlement import settle
from bbshare_core.deal.terms import Terms
from bbshare_core.valuation.ensemble import combine
from bbshare_core.valuation.measures import AUC, MEASURES, base_rates
from bbshare_core.valuation.methods.choice import Method
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.scoring import scores_alone
from benchmarks.skill_shares import SKILL, Trial, read_trials
from tests.support.incomplete import with_gaps
from tests.support.labels import with_labels, with_sheets

SHEETS = (75, 75, 75, 75)
FIRST_SEED = 7_000
DRAWS, DRAWS_WITH_MORE_CLASSES, HALVING_DRAWS = 200, 40, 10

Figures = dict[str, float]


def seeds(deal: Predictions, most: int = DRAWS) -> range:
    count = DRAWS if len(deal.classes) == 2 else DRAWS_WITH_MORE_CLASSES
    return range(FIRST_SEED, FIRST_SEED + min(count, most))


def at_random(deal: Predictions, seed: int) -> Predictions:
    return deal.with_labels(with_labels(deal, sum(SHEETS), seed).labels, None)


def share_figures(deal: Predictions, draws: Iterable[Predictions], method: Method) -> Figures:
    truth, errors, covered = combine(deal, method).shares, [], []
    for draw in draws:
        low, high = share_intervals(ensemble := combine(draw, method)).shares.T
        errors.append(ensemble.shares - truth)
        covered.append((low <= truth) & (truth <= high))
    return {
        f"{method.name}: largest share error": 100 * np.abs(errors).max(axis=1).mean(),
        f"{method.name}: largest bias": 100 * np.abs(np.mean(errors, axis=0)).max(),
        f"{method.name}: shares covered, %": 100 * float(np.mean(covered)),
    }


def score_figures(deal: Predictions, draws: list[Predictions]) -> Figures:
    aucs = np.array([[each.score for each in scores_alone(p, AUC)] for p in (deal, *draws)])
    errors, covered = 100 * (aucs[1:] - aucs[0]), []
    for measure in MEASURES.values():
        truth = scores_alone(deal, measure)
        pairs = (zip(scores_alone(draw, measure), truth, strict=True) for draw in draws)
        covered.append(np.mean([[s.low <= t.score <= s.high for s, t in own] for own in pairs]))
    rates = np.mean([base_rates(draw) for draw in draws], axis=0)
    rarest, usual = base_rates(deal).argmin(), {flag.keys for flag in flags(deal)}
    extra = [any(flag.keys not in usual for flag in flags(draw)) for draw in draws]
    return {
        "AUC: largest bias of a party": np.abs(errors.mean(axis=0)).max(),
        "AUC: mean error of one draw": np.abs(errors).mean(),
        "scores covered in the worst measure, %": 100 * min(covered),
        "base rates: largest bias": 100 * np.abs(rates - base_rates(deal)).max(),
        "labels of the rarest class": float(np.mean([(d.labels == rarest).sum() for d in draws])),
        "draws with a false flag, %": 100 * float(np.mean(extra)),
    }


def labels(trial: Trial, *, chosen: bool) -> Figures:
    deal = trial.deal
    draws = [with_sheets(deal, SHEETS, s) if chosen else at_random(deal, s) for s in seeds(deal)]
    figures = share_figures(deal, draws, SKILL) | score_figures(deal, draws)
    for name in ("learned", "optimal"):
        figures |= share_figures(deal, draws[:DRAWS_WITH_MORE_CLASSES], Method(name))
    return figures


def halving(trial: Trial) -> Figures:
    """Add as many labels as the page says would halve the uncertain money, after two sheets."""
    deal, terms, wanted, left = trial.deal, Terms(SKILL), [], []
    for seed in seeds(deal, HALVING_DRAWS):
        before = label_need(settle(with_sheets(deal, SHEETS[:2], seed), terms))
        assert before and before.labels_to_halve
        more = [before.labels_to_halve // 3] * 3
        after = label_need(settle(with_sheets(deal, [*SHEETS[:2], *more], seed), terms))
        wanted.append(before.labels_to_halve)
        left.append(after.money / before.money if after else 0)
    return {"labels asked for": float(np.mean(wanted)), "money left, %": 100 * float(np.mean(left))}


def gaps(trial: Trial) -> Figures:
    """Let each party in turn answer only the 55% of the cases that are highest in one feature."""
    assert trial.features is not None
    deal, figures = trial.deal, []
    order = trial.features[:, 0].argsort(kind="stable").argsort()
    whole = combine(deal, SKILL).shares
    for party in range(len(deal.parties)):
        gappy = with_gaps(deal, party, order >= 0.45 * deal.cases)
        draws = (with_sheets(gappy, SHEETS, seed) for seed in seeds(deal, 5))
        kept = 100 * combine(gappy, SKILL).shares[party] / whole[party]
        figures.append({"part of its share kept, %": kept} | share_figures(gappy, draws, SKILL))
    return {
        key: float(np.mean([each[key] for each in figures]))
        for key in figures[0]
        if "bias" not in key
    }


def report(title: str, trials: dict[str, Trial], measure: Callable[[Trial], Figures]) -> None:
    columns = {name: measure(trial) for name, trial in trials.items()}
    rare = [columns[name] for name, trial in trials.items() if len(trial.deal.classes) == 2]
    if rare:
        columns["mean of two classes"] = {k: float(np.mean([c[k] for c in rare])) for k in rare[0]}
    rows = [(key, *(f"{c[key]:.1f}" for c in columns.values())) for key in [*columns.values()][-1]]
    print_table((title, *columns), rows)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    trials = read_trials(Path(sys.argv[1]))
    report("300 random labels", trials, partial(labels, chosen=False))
    report("300 labels from four sheets", trials, partial(labels, chosen=True))
    report("Halving the money", trials, halving)
    report("One partial party, four sheets", trials, gaps)


if __name__ == "__main__":
    main()

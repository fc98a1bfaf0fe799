"""The tables of docs/paper.md: the paper's printed figures beside those of a reproduction."""

from collections.abc import Iterable, Sequence
from math import sqrt

import numpy as np

from bbshare_core.datasets.catalogue import CATALOGUE
from bbshare_core.errors import counted
from bbshare_core.retraining.paper import OPTIMAL, ClassSplit, Repeat, Reproduction
from bbshare_core.retraining.wording import gain_text, score_text
from bbshare_core.valuation.ensemble import combine
from bbshare_core.valuation.measures import ACCURACY
from bbshare_core.valuation.methods.choice import Method

START, END = "<!-- bbshare reproduce: start -->", "<!-- bbshare reproduce: end -->"

_SHARES = {
    "mnist": (0.087, 0.112, 0.200, 0.224, 0.377),
    "cifar10": (0.078, 0.136, 0.195, 0.208, 0.383),
}
_SHARE_TOLERANCE = 0.05
_MIXED_SHARES = (0.11, 0.23, 0.23, 0.22, 0.21)
_PAPER_REPEATS = 100
_LABELS = (10, 50, 100, 500, 1000, 4000)  # of Fig. 6

Printed = tuple[float, float]  # mean ± spread
# (where in the paper, the collaboration, the method, its correlation, its ensemble's accuracy)
_CORRELATIONS: tuple[tuple[str, str, str, Printed, Printed | None], ...] = (
    ("Tables 1, 4", "iid", "average", (-0.02, 0.54), (0.95, 0.01)),
    ("Tables 1, 4", "iid", "majority", (-0.24, 0.52), (0.94, 0.01)),
    ("Table 4", "iid", "knowledge", (-0.25, 0.46), (0.95, 0.01)),
    ("Tables 1, 4", "iid", "mwu", (-0.24, 0.56), (0.95, 0.01)),
    ("Table 2", "iid", "optimal", (-0.72, 0.35), None),
    ("Table 3", "dirichlet", "optimal", (-0.72, 0.35), None),
    ("Table 3", "dirichlet, ten parties", "optimal", (-0.72, 0.35), None),
    ("Table 5", "dirichlet", "average", (-0.02, 0.50), (0.72, 0.09)),
    ("Table 5", "dirichlet", "majority", (-0.65, 0.32), (0.68, 0.08)),
    ("Table 5", "dirichlet", "knowledge", (-0.40, 0.49), (0.80, 0.05)),
    ("Table 5", "dirichlet", "mwu", (-0.68, 0.32), (0.72, 0.09)),
    ("Appendix D.1", "mixed networks", "optimal", (-0.76, 0.21), None),
)


def page_with(results: Reproduction, earlier: str) -> str:
    """Return the `earlier` page with new tables between its markers, or else at its end."""
    tables = "\n\n".join([START, *_sections(results), END])
    before, _, rest = (earlier or "# The paper, reproduced\n").partition(START)
    return f"{before.rstrip()}\n\n{tables}\n" + rest.partition(END)[2].removeprefix("\n")


def _sections(results: Reproduction) -> Iterable[str]:
    for name, split in results.class_splits.items():
        yield f"## {CATALOGUE[name].title}, split by class (section 6, Fig. 2)"
        yield from _class_split(split, _SHARES[name])
    yield "## MNIST: share against error (Tables 1 to 5)"
    yield from _correlations(results.valuations)
    yield "## MNIST: how many labels `optimal` needs (Fig. 6)"
    yield from _labels(results.valuations)


def _class_split(split: ClassSplit, printed: Sequence[float]) -> Iterable[str]:
    shares, measured = combine(split.predictions, OPTIMAL).shares, split.answer.measurements
    gap, seeds = float(np.abs(shares - printed).max()), measured[0].seeds
    better = sum(result.verdict == "better" for result in measured)
    yield (
        f"Seed 0, `optimal`, T = {split.predictions.cases:,}, no payments, α = α*; retrained with "
        f"{counted(seeds, 'seed')}. Brackets hold 95% intervals."
    )
    yield _table(
        ["Party", "Paper's share", "Our share", "Reward rows", "Before", "After", "Gain, points"],
        (
            [
                f"`{result.party}`",
                f"{paper:.3f}",
                f"{share:.3f}",
                f"{result.reward_rows:,}",
                score_text(result.before, ACCURACY),
                score_text(result.after, ACCURACY),
                gain_text(result.gain),
            ]
            for result, paper, share in zip(measured, printed, shares, strict=True)
        ),
    )
    yield (
        f"The largest difference in a share is {gap:.3f}, which is "
        f"{'within' if gap <= _SHARE_TOLERANCE else '**not** within'} {_SHARE_TOLERANCE}. "
        f"{better} of {len(measured)} parties clearly improve; in the paper, all do."
    )


def _correlations(valuations: dict[str, list[Repeat]]) -> Iterable[str]:
    repeats = len(valuations["iid"])
    yield (
        f"Pearson's correlation between the parties' shares and their test errors, and the "
        f"ensemble's accuracy, as mean ± standard deviation over {repeats} repeats (seeds 0 to "
        f"{repeats - 1}; the paper has {_PAPER_REPEATS}). A **miss** is a mean that differs from "
        "the paper's by more than two standard errors of the difference, plus its rounding."
    )
    rows = []
    for source, key, name, correlation, accuracy in _CORRELATIONS:
        method, runs = Method(name), valuations[key]
        accuracies = [combine(run.predictions, method).accuracy or 0.0 for run in runs]
        ours = beside_paper([run.correlation(method) for run in runs], correlation)
        rows.append([source, key, f"`{name}`", *ours, *beside_paper(accuracies, accuracy)])
    titles = ["Correlation: paper", "Ours", "Accuracy: paper", "Ours"]
    yield _table(["Source", "Split", "Method", *titles], rows)
    shares = np.mean([run.shares() for run in valuations["mixed networks"]], axis=0)
    yield (
        f"Mean shares of the five mixed networks: {', '.join(f'{x:.2f}' for x in shares)}. "
        f"The paper has {', '.join(f'{x:.2f}' for x in _MIXED_SHARES)}."
    )


def _labels(valuations: dict[str, list[Repeat]]) -> Iterable[str]:
    yield (
        "The same correlation and repeats, when the host knows only some labels. The paper prints "
        "no numbers; it says that 100 labels are almost as good as 4,000."
    )
    rows = [
        [key, *(_spread([run.correlation(labels=n) for run in valuations[key]]) for n in _LABELS)]
        for key in ("iid", "dirichlet")
    ]
    yield _table(["Split", *(f"{count:,} labels" for count in _LABELS)], rows)


def beside_paper(values: Sequence[float], printed: Printed | None) -> list[str]:
    """Return two cells: the paper's mean ± spread, and ours, which is marked if it is a miss."""
    if printed is None:
        return ["", _spread(values)]
    mean, spread = printed
    known = np.array(values)[np.isfinite(values)]
    missed = len(known) < 2 or abs(known.mean() - mean) > 0.005 + 2 * sqrt(
        known.var(ddof=1) / len(known) + spread**2 / _PAPER_REPEATS
    )
    return [_plus_minus(mean, spread), _spread(values) + (" **miss**" if missed else "")]


def _spread(values: Sequence[float]) -> str:
    known = np.array(values)[np.isfinite(values)]
    if len(known) < 2:
        return "undefined"
    fewer = f" ({len(known)} repeats)" if len(known) < len(values) else ""
    return _plus_minus(known.mean(), known.std(ddof=1)) + fewer


def _plus_minus(mean: float, spread: float) -> str:
    return f"{mean:.2f} ± {spread:.2f}".replace("-", "−")


def _table(titles: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [titles, ["---"] * len(titles), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)

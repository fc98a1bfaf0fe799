"""What reward rows reveal. The largest reward is the whole ensemble, so every row counts."""

import numpy as np

from bbshare_core.arrays import Bools
from bbshare_core.errors import counted
from bbshare_core.valuation.ensemble import Ensemble
from bbshare_core.valuation.label_weights import labelled_cases
from bbshare_core.valuation.measures import AUC, RARE, base_rates
from bbshare_core.valuation.signal import MIN_CASES
from bbshare_core.valuation.votes import hits

_VERBATIM = 1e-9  # rows this close count as the same
_NOTICEABLE_AUC = 0.01


def disclosures(ensemble: Ensemble | None) -> list[str]:
    """Return the warnings that the host should read before sending any package."""
    if ensemble is None:
        return []
    predictions, warnings = ensemble.predictions, []
    apart = [np.abs(own - ensemble.probabilities).max(axis=1) for own in predictions.probabilities]
    repeated = (np.array(apart) <= _VERBATIM) & predictions.answered
    if repeated.any():
        counts = repeated.sum(axis=1)
        most = int(counts.argmax())
        warnings.append(
            f"{repeated.any(axis=0).sum():,} of the {predictions.cases:,} reward rows repeat one "
            f"party's predictions verbatim, most often those of '{predictions.parties[most]}' "
            f"({counted(int(counts[most]), 'row')}). Whoever receives those rows sees that party's "
            "own output."
        )
    if (counts := predictions.lone_answers).any():
        warnings.append(
            f"One party alone answered {counted(int(counts.sum()), 'case')}, most often "
            f"'{predictions.parties[int(counts.argmax())]}' ({counts.max():,}). Under any method, "
            "the row of such a case hands out that party's output, as sent or rescaled."
        )
    # A method without weights fits each labelled row without its label.
    weighs_by_labels = ensemble.method.definition.needs_labels and ensemble.weights is not None
    if weighs_by_labels and (finding := _labels_shown(ensemble)):
        warnings.append(
            f"'{ensemble.method.name}' weighs the parties by the true labels, so reward rows give "
            f"away labelled cases: {finding}. Do not use those cases to test the parties again."
        )
    return warnings


def _labels_shown(ensemble: Ensemble) -> str | None:
    """Return what the rows say about the labels, or None if the base rates say as much.

    Where most cases are of one class, anyone can guess their labels. What a row can give away is
    that its case is an exception, and it does so by its rank long before its top class changes.
    """
    predictions, rates = ensemble.predictions, base_rates(ensemble.predictions)
    known = labelled_cases(predictions)
    rows, labels, weights = ensemble.probabilities[known.cases], known.labels, known.weights
    basis = "" if weights is None else " (weighted for how the labels were chosen)"

    def total(cases: Bools) -> float:
        return float(cases.sum() if weights is None else weights[cases].sum())

    def part(cases: Bools, among: Bools) -> str:
        count = total(cases & among)
        return f"{count:,.0f}" if weights is None else f"{count / (total(among) or 1):.0%}"

    common = labels == rates.argmax()
    name, right = predictions.classes[int(rates.argmax())], hits(rows, labels) == 1
    too_few = len(labels) < MIN_CASES  # to know the base rates
    if too_few or rates.max() <= 1 - RARE:
        every = np.ones_like(common)
        finding = (
            f"in {part(right, every)} of the {len(labels):,} the most probable class is the label, "
            f"whereas always answering '{name}' is right in {part(common, every)}{basis}"
        )
        return finding if too_few or total(right) > total(common) else None
    mean = predictions.probabilities[:, known.cases].mean(axis=0)
    shown, anyway = right & ~common, (hits(mean, labels) == 1) & ~common
    auc, auc_anyway = AUC.score(rows, labels, weights), AUC.score(mean, labels, weights)
    finding = (
        f"in {part(shown, ~common)} of the {(~common).sum():,} outside the common class '{name}', "
        f"the most probable class is the label, and the rows have an AUC of {AUC.text(auc)}. "
        f"Without the labels, the parties' plain mean reaches {part(anyway, ~common)} and "
        f"{AUC.text(auc_anyway)}{basis}"
    )
    return finding if total(shown) > total(anyway) or auc > auc_anyway + _NOTICEABLE_AUC else None

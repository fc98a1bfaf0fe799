"""What reward rows reveal. The largest reward is the whole ensemble, so every row counts."""

import numpy as np

from bbshare_core.errors import counted
from bbshare_core.valuation.ensemble import Ensemble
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
    gaps = [np.abs(own - ensemble.probabilities).max(axis=1) for own in predictions.probabilities]
    repeated = np.array(gaps) <= _VERBATIM
    if repeated.any():
        counts = repeated.sum(axis=1)
        most = int(counts.argmax())
        warnings.append(
            f"{repeated.any(axis=0).sum():,} of the {predictions.cases:,} reward rows repeat one "
            f"party's predictions verbatim, most often those of '{predictions.parties[most]}' "
            f"({counted(int(counts[most]), 'row')}). Whoever receives those rows sees that party's "
            "own output."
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
    known = predictions.labelled
    rows, labels = ensemble.probabilities[known], predictions.labels[known]
    common = labels == rates.argmax()
    name, right = predictions.classes[int(rates.argmax())], hits(rows, labels) == 1
    too_few = len(labels) < MIN_CASES  # to know the base rates
    if too_few or rates.max() <= 1 - RARE:
        finding = (
            f"in {right.sum():,} of the {len(labels):,} the most probable class is the label, "
            f"whereas always answering '{name}' is right in {common.sum():,}"
        )
        return finding if too_few or right.sum() > common.sum() else None
    mean = predictions.probabilities[:, known].mean(axis=0)
    shown, anyway = right[~common].sum(), (hits(mean, labels) == 1)[~common].sum()
    auc, auc_anyway = AUC.score(rows, labels), AUC.score(mean, labels)
    finding = (
        f"in {shown:,} of the {(~common).sum():,} outside the common class '{name}', the most "
        f"probable class is the label, and the rows have an AUC of {AUC.text(auc)}. Without the "
        f"labels, the parties' plain mean reaches {anyway:,} and {AUC.text(auc_anyway)}"
    )
    return finding if shown > anyway or auc > auc_anyway + _NOTICEABLE_AUC else None

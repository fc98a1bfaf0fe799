"""What reward rows reveal. The largest reward is the whole ensemble, so every row counts."""

import numpy as np

from bbshare_core.valuation.ensemble import Ensemble
from bbshare_core.valuation.votes import hits

_VERBATIM = 1e-9  # rows this close count as the same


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
            f"({counts[most]:,} rows). Whoever receives those rows sees that party's own output."
        )
    if ensemble.method.definition.needs_labels:
        labelled = predictions.labelled
        revealed = hits(ensemble.probabilities[labelled], predictions.labels[labelled]) == 1
        warnings.append(
            f"'{ensemble.method.name}' weighs the parties by the true labels, so reward rows give "
            f"away labelled cases: in {revealed.sum():,} of the {predictions.label_count:,} the "
            "most probable class is the label. Do not use those cases to test the parties again."
        )
    return warnings

"""What reward rows give away. The largest reward is the whole ensemble, so every row counts."""

import numpy as np

from bbshare_core.valuation.ensemble import Ensemble
from bbshare_core.valuation.votes import hits

_VERBATIM = 1e-9


def disclosures(ensemble: Ensemble | None) -> list[str]:
    """Warnings for the host, to be read before any package is sent."""
    if ensemble is None:
        return []
    predictions, warnings = ensemble.predictions, []
    repeated = np.array(
        [
            np.abs(table - ensemble.probabilities).max(axis=1) <= _VERBATIM
            for table in predictions.probabilities
        ]
    )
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

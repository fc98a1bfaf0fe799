"""How often the audit flags honest parties, and how often it finds those that are planted.

    python -m benchmarks.audit_flags [FOLDER]

FOLDER holds fully labelled deals as NAME/predictions.npz. The generated deals cover two families of
models, three base rates and three strengths of signal; their seeds were not used to set the audit's
thresholds. A false alarm is a `copy`, `constant` or `chance` flag on an honest party, with every
label, with each of 10 draws of 150 labels, and with none. Each disguised copy of one party, and
each party with no model, is then added on its own to a deal with 150 labels.
"""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

from bbshare_core.assurance.flags import flags
from bbshare_core.cli.output import print_table
from bbshare_core.importing.api import read_predictions
from bbshare_core.valuation.measures import base_rates
from bbshare_core.valuation.predictions import Predictions
from tests.support.labels import with_labels
from tests.support.rare_deals import (
    copies_of,
    joined_by,
    linear_models,
    mixed_models,
    rare_deal,
    without_model,
)

LABELS, DRAWS, FIRST_SEED = 150, 10, 1_000


def generated() -> Iterator[Predictions]:
    """Yield honest deals with a rare class, whose parties have 600 rows each."""
    settings = product((linear_models, mixed_models), (0.03, 0.08, 0.2), (0.7, 1.3, 2.5))
    for seed, (models, rate, signal) in enumerate(settings, FIRST_SEED):
        yield rare_deal(models(), rate, signal, 600, seed)


def flagged(predictions: Predictions, *kinds: str) -> set[str]:
    """Return the parties that have a flag of one of these kinds."""
    return {name for flag in flags(predictions) if flag.kind in kinds for name in flag.parties}


def measure(deals: Sequence[Predictions]) -> dict[str, str]:
    """Return each count with the number of tries, by what was counted."""
    found: Counter[str] = Counter()
    tried: Counter[str] = Counter()
    for seed, deal in enumerate(deals, FIRST_SEED):
        few = [with_labels(deal, LABELS, DRAWS * seed + draw) for draw in range(DRAWS)]
        versions = {"all": [deal], str(LABELS): few, "no": [with_labels(deal, 0, seed)]}
        for labels, honest in versions.items():
            for each in honest:
                found[f"false alarms, {labels} labels"] += len(
                    flagged(each, "copy", "constant", "chance")
                )
                tried[f"false alarms, {labels} labels"] += len(each.parties)
        party = seed % len(deal.parties)
        for name, table in copies_of(deal.probabilities[party], seed).items():
            found[f"copy: {name}"] += {"New", few[0].parties[party]} == flagged(
                joined_by(few[0], table), "copy"
            )
            tried[f"copy: {name}"] += 1
        for name, table in without_model(base_rates(deal), deal.cases, seed).items():
            found[f"no model: {name}"] += "New" in flagged(
                joined_by(few[0], table), "constant", "chance"
            )
            tried[f"no model: {name}"] += 1
    return {name: f"{found[name]} of {count}" for name, count in tried.items()}


def main() -> None:
    """Print the counts for the generated deals, and for those in a folder if one is given."""
    columns = {"Generated": measure(list(generated()))}
    for folder in map(Path, sys.argv[1:]):
        if not (files := sorted(folder.glob("*/predictions.npz"))):
            sys.exit(f"{folder} holds no NAME/predictions.npz.")
        columns[folder.name] = measure([read_predictions(file) for file in files])
    rows = [(name, *(each[name] for each in columns.values())) for name in columns["Generated"]]
    print_table(("", *columns), rows)


if __name__ == "__main__":
    main()

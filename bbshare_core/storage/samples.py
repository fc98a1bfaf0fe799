"""The deals that come with the product. Each has a link of its own: `?preset=KEY`."""

import csv
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from bbshare_core.deal.allocation import max_payments
from bbshare_core.deal.choices import Choices
from bbshare_core.deal.deal import Deal, new_deal, new_deal_by_skill, with_choices
from bbshare_core.deal.terms import Amount, Terms
from bbshare_core.errors import check_choice
from bbshare_core.paths import SAMPLE_DATA
from bbshare_core.storage.npz import read_features
from bbshare_core.storage.simulation_folder import read_simulation_folder
from bbshare_core.valuation.contributions import typed_shares
from bbshare_core.valuation.features import Features
from bbshare_core.valuation.predictions import UNLABELLED, Predictions, make_predictions

FIRST = "insurers"

_IN_DOLLARS = Terms(price=10_000, currency="USD")
# The paper's MNIST parties, named after the digits that each owns, with the shares it reports.
_PAPER = {"[0]": 0.087, "[1-2]": 0.112, "[0-3]": 0.2, "[3-5]": 0.224, "[6-9]": 0.377}
_EQUAL_PAIR = {"Party 1": 0.05, "Party 2": 0.1, "Party 3": 0.1, "Party 4": 0.35, "Party 5": 0.4}


@dataclass(frozen=True)
class Sample:
    name: str
    about: str
    build: Callable[[], Deal]
    view: str | None = None  # the tab of the Payments page that shows its point


@cache
def _insurers() -> Predictions:
    """Read the insurers' files, which all list the same cases and classes in the same order."""
    tables = {path.stem: _rows(path) for path in sorted((SAMPLE_DATA / "insurers").glob("*.csv"))}
    labels = dict(tables.pop("labels")[1:])
    cells = np.array(list(tables.values()))  # (parties, the header and the cases, id and classes)
    classes, ids = cells[0, 0, 1:].tolist(), cells[0, 1:, 0].tolist()
    return make_predictions(
        cells[:, 1:, 1:],
        [classes.index(labels[case]) if case in labels else UNLABELLED for case in ids],
        parties=tables,
        classes=classes,
        case_ids=ids,
    )


@cache
def _crash_features() -> Features:
    """Return insurers_features.csv as numbers. They are stored, since reading it needs pandas."""
    return read_features(SAMPLE_DATA / "insurers_features.npz", "the sample's features")


def sample_table(features: Features) -> bytes | None:
    """Return the table behind these features, if they are those of the insurers' sample."""
    is_sample = features.digest == _crash_features().digest
    return (SAMPLE_DATA / "insurers_features.csv").read_bytes() if is_sample else None


def _rows(path: Path) -> list[list[str]]:
    return list(csv.reader(path.read_text("utf-8").splitlines()))


def _scenarios(shares: dict[str, float], scenarios: dict[str, Choices]) -> Deal:
    return with_choices(new_deal("", typed_shares(shares)), scenarios)


def _figure_13() -> Deal:
    most: dict[str, Amount] = dict.fromkeys(_PAPER, "max")
    half = float(max_payments(typed_shares(_PAPER).shares)[0]) / 2
    return _scenarios(
        _PAPER,
        {
            "(a) All pay the most": Choices(payments=most),
            "(b) [0] pays half of that": Choices(payments={**most, "[0]": half}),
        },
    )


SAMPLES = {
    "insurers": Sample(
        "Insurers sample",
        "Four made-up motor insurers, with real models of who dies in a car crash, trained on "
        "real US records.",
        lambda: replace(
            new_deal_by_skill("", _insurers(), _IN_DOLLARS), features=_crash_features()
        ),
    ),
    "digits": Sample(
        "Digits sample",
        "Five small networks, each trained on the handwritten digits in its name.",
        lambda: read_simulation_folder(SAMPLE_DATA / "digits", terms=_IN_DOLLARS),
    ),
    "mnist": Sample(
        "MNIST sample",
        "The paper's five parties on 5,000 shared cases. Retraining needs the MNIST images.",
        lambda: read_simulation_folder(SAMPLE_DATA / "mnist", terms=_IN_DOLLARS),
    ),
    "fig4": Sample(
        "Paper, Fig. 4",
        "Only [0] pays, and every party's utility rises with its payment.",
        lambda: _scenarios(_PAPER, {"Only [0] pays": Choices(payments={"[0]": 0.5})}),
        view="Utility",
    ),
    "fig5": Sample(
        "Paper, Fig. 5",
        "Under a budget this mechanism stays fair, and the baseline does not.",
        lambda: _scenarios(
            _PAPER,
            {
                "(a, b) [0] has 0.5": Choices(own_money={"[0]": 0.5}, reinvest=True),
                "(c, d) [0-3] adds 0.1": Choices(
                    own_money={"[0]": 0.5, "[0-3]": 0.1}, reinvest=True
                ),
            },
        ),
        view="Baseline",
    ),
    "fig13": Sample(
        "Paper, Fig. 13 a and b",
        "Everybody pays the most; in a second scenario, one party pays half.",
        _figure_13,
        view="Flows",
    ),
    "fig13cd": Sample(
        "Paper, Fig. 13 c and d",
        "Two parties with equal shares end equally well off, though only one of them pays.",
        lambda: _scenarios(_EQUAL_PAIR, {"Party 2 pays 0.5": Choices(payments={"Party 2": 0.5})}),
        view="Semi-symmetry",
    ),
}


def sample_deal(key: str = FIRST) -> Deal:
    """Return a fresh copy of the sample with this key."""
    check_choice("preset", key, SAMPLES)
    return replace(SAMPLES[key].build(), name=SAMPLES[key].name)

"""Programs written against the release's Python API keep working."""

import dataclasses
import inspect
import json
import pickle
from pathlib import Path

import pytest

import bbshare_core
from bbshare_core import (
    BBShareError,
    Bound,
    InputError,
    Method,
    RunError,
    Terms,
    new_deal,
    open_deal,
    read_predictions,
    save_deal,
    settle,
    typed_shares,
)

COMMANDS = json.loads((Path(__file__).parent / "stored_v1" / "commands.json").read_text("utf-8"))
EXAMPLES = "sample_data/example_files"

SIGNATURES = {
    "read_predictions": "*paths, labels=None, renormalize=False, common_cases=False",
    "make_predictions": "probabilities, labels=None, parties=None, classes=None, case_ids=None",
    "typed_shares": "shares, cases=5000",
    "settle": "source, terms=None",
    "new_deal": "name, source, terms=None",
    "save_deal": "deal, path",
    "open_deal": "path",
    "Method": "name, threshold=0.9, rounds=10, tolerance=0.01, regulariser=0.0",
    "Terms": "method=None, price=1.0, currency=None, payments=<factory>, budgets=<factory>, "
    "reinvest=False, scheme='fair', seed=0",
    "Bound": "own_rows, reward_rows, vc_dim, divergence, ensemble_error, delta=0.05",
}


@pytest.mark.parametrize("name", SIGNATURES)
def test_arguments_keep_their_order_and_defaults(name):
    parameters = inspect.signature(getattr(bbshare_core, name)).parameters.values()
    now = [str(parameter.replace(annotation=parameter.empty)) for parameter in parameters]
    then = SIGNATURES[name].split(", ")
    assert now[: len(then)] == then
    assert all("=" in added for added in now[len(then) :])
    assert name in bbshare_core.__all__


def test_predictions_and_settlements_keep_their_attributes(released_files):
    predictions = read_predictions(EXAMPLES)
    assert predictions.digest.startswith("14c3e2c1a518896a4b157200")
    assert predictions.probabilities.shape == (3, len(predictions.case_ids), 3)
    assert len(predictions.labels) == len(predictions.case_ids)
    settlement = settle(predictions, Terms(price=10_000, currency="USD", payments={"North": "max"}))
    then = COMMANDS[f"settle {EXAMPLES} --intervals --price 10000 --currency USD --pay North=max"]
    assert list(predictions.classes) == then["classes"]
    assert settlement.parties == predictions.parties == ("North", "South", "West")
    for attribute, key in {
        "shares": "share",
        "max_payments": "max_payment",
        "payments": "payment",
        "rewards": "reward",
        "reward_rows": "reward_rows",
        "net_payoffs": "net_payoff",
        "utilities": "utility",
    }.items():
        assert getattr(settlement, attribute) == pytest.approx([p[key] for p in then["parties"]])
    assert settlement.flow[0] == pytest.approx(then["flow"][0])
    for key, check in then["checks"].items():
        now = settlement.checks[key]
        assert (now.status, list(now.parties)) == (check["status"], check["parties"])
        assert now.deviation == pytest.approx(check["deviation"], abs=1e-9)
    assert settlement.warnings == predictions.warnings == ()


@pytest.mark.parametrize(
    ("value", "field", "other"),
    [
        (Method("knowledge", threshold=0.5), "rounds", 3),
        (Terms(Method("mwu"), payments={"A": 1}), "price", 5.0),
        (Bound(10, 10, 3, 0.1, 0.1), "delta", 0.2),
    ],
)
def test_the_classes_stay_frozen_dataclasses(value, field, other):
    changed = dataclasses.replace(value, **{field: other})
    assert dataclasses.asdict(changed) == dataclasses.asdict(value) | {field: other}
    assert pickle.loads(pickle.dumps(changed)) == changed != value
    with pytest.raises(dataclasses.FrozenInstanceError):
        setattr(value, field, other)


def test_a_deal_gives_the_terms_that_apply(released_files):
    source = typed_shares({"A": 1, "B": 3})
    with pytest.raises(InputError) as refusal:
        settle(source, Terms(payments={"A": 0.9}))
    assert refusal.value.place == "payment of 'A'" and refusal.value.cause and refusal.value.fix
    deal = new_deal("Pilot", source, Terms(payments={"A": 0.9, "Nobody": 1}))
    assert deal.terms == Terms(payments={"A": 0.5})
    assert (deal.name, deal.active) == ("Pilot", "First offer")
    assert deal.scenarios == {"First offer": deal.terms}
    assert new_deal("Pilot", read_predictions(EXAMPLES)).terms.method == Method("learned")


def test_a_deal_with_replaced_scenarios_is_saved_as_given(tmp_path):
    deal = new_deal("Pilot", typed_shares({"A": 1, "B": 3}), Terms(payments={"A": 0.9}))
    scenarios = {"First offer": Terms(price=7), "Second": Terms(budgets={"A": 0.1}, reinvest=True)}
    save_deal(dataclasses.replace(deal, scenarios=scenarios, active="Second"), tmp_path / "d")
    opened = open_deal(tmp_path / "d")
    assert (opened.scenarios, opened.active) == (scenarios, "Second")


def test_errors_keep_their_family():
    assert issubclass(InputError, BBShareError) and issubclass(RunError, BBShareError)
    error = pickle.loads(pickle.dumps(InputError("price", "it is 0.", "Give more.")))
    assert str(error) == "price: it is 0. Give more."

"""How much money the missing labels leave uncertain, and how many more would halve that.

Unlike the intervals, this leaves out the choice of cases, which no label can change.
"""

from dataclasses import dataclass, replace
from math import ceil

import numpy as np

from bbshare_core.assurance.intervals import draw_shares, labels_for, share_covariances
from bbshare_core.assurance.repricing import (
    require_ensemble,
    resettle,
    terms_if_all_paid,
)
from bbshare_core.deal.settlement import Settlement, settle
from bbshare_core.errors import counted
from bbshare_core.valuation.methods.registry import METHODS
from bbshare_core.valuation.predictions import Predictions

_DRAWS = 400


@dataclass(frozen=True)
class LabelNeed:
    """The largest effect that the missing labels could have on any party's net payoff."""

    money: float  # half the width of that payoff's 95% interval, to two digits
    party: str
    assumes_all_pay: bool  # since nobody pays yet
    labels_to_halve: int | None  # None while the labels are too few to tell


def label_need(settlement: Settlement) -> LabelNeed | None:
    """Return what is at stake under the measured shares, or None if no label could move them.

    While the labels are too few for `skill`, a method that uses none only stands in for it, and
    any split is taken to be plausible.
    """
    if settlement.is_agreed:  # payments that were chosen under those shares say nothing about these
        measured = replace(settlement.terms, shares={}, payments={})
        settlement = settle(settlement.contributions, measured)
    ensemble = require_ensemble(settlement, "labels")
    predictions, parties = ensemble.predictions, len(ensemble.shares)
    if predictions.labelled.all():
        return None
    if ensemble.method.definition.needs_labels:
        _, covariance, per_label = share_covariances(ensemble)
        if not np.trace(covariance) > 0:
            return None
        draws = draw_shares(ensemble.shares, covariance)[:_DRAWS]
        wanted = labels_for(predictions, per_label, float(np.trace(covariance)) / 4)
        more = min(
            ceil(_rounded(wanted / _worth(predictions))),
            predictions.cases - predictions.label_count,
        )
    elif "label" in (METHODS["skill"].lacks(predictions) or ""):
        draws, more = np.random.default_rng(0).dirichlet(np.ones(parties), _DRAWS), None
    else:
        return None
    assumed = terms_if_all_paid(settlement)
    terms, names = assumed or settlement.terms, settlement.parties
    payoffs = [resettle(names, shares, terms, predictions.cases).net_payoffs for shares in draws]
    low, high = np.quantile(payoffs, (0.025, 0.975), axis=0)
    widest = int((high - low).argmax())
    money = _rounded((high[widest] - low[widest]) / 2)
    return LabelNeed(money, names[widest], bool(assumed), more)


def need_sentences(settlement: Settlement, need: LabelNeed | None) -> str:
    """Return what the missing labels leave uncertain, and what more of them would do."""
    ensemble = require_ensemble(settlement, "labels")
    predictions, method = ensemble.predictions, ensemble.method.name
    if predictions.labelled.all():
        return "Every case has a label, so no money depends on missing ones."
    if need is None:
        return f"Under '{method}', labels move no share and no money. They only sharpen the scores."
    money, skill = settlement.terms.money, METHODS["skill"]
    when = "if everybody pays the most" if need.assumes_all_pay else "under the current payments"
    when += f" at a price of {money(settlement.terms.price)}"
    text = ""
    if settlement.is_agreed:
        text = "The agreed shares fix the money, so what follows is about the measured ones. "
    if need.labels_to_halve is None:
        more = "With those, you see how many more are needed."
        if predictions.cases < skill.labels_wanted(predictions):
            more = "This deal has too few cases for that."
        return (
            f"{text}Until labels show who has skill, any split is plausible. That leaves a net "
            f"payoff uncertain by about {money(need.money)} either way, {when}. 'skill' needs "
            f"{skill.lacks(predictions)}. {more}"
        )
    return (
        f"{text}Under '{method}', the missing labels leave about {money(need.money)} uncertain: "
        f"the net payoff of '{need.party}' could move that much either way, {when}. About "
        f"{counted(need.labels_to_halve, 'more label')} from sheets would halve that."
    )


def _worth(predictions: Predictions) -> float:
    """Return how many of the labels so far one more label from a sheet is worth, as measured.

    It beats a random label and, since each sheet learns from those before, an earlier chosen one.
    """
    if len(predictions.classes) > 2:
        return 1.5
    return 3 - predictions.chosen_count / predictions.label_count


def _rounded(estimate: float) -> float:
    return float(f"{estimate:.2g}")

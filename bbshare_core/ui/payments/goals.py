"""Goal seeking: what one party must pay for rows, for a test score, or to break even."""

from math import floor

import streamlit as st

from bbshare_core.deal.goals import break_even, payment_for_rows, rows_for_payment
from bbshare_core.deal.settlement import Settlement
from bbshare_core.errors import counted
from bbshare_core.retraining.curves import AGREEMENT
from bbshare_core.retraining.intervals import Interval
from bbshare_core.retraining.score_cost import rows_needed
from bbshare_core.ui import navigation, state
from bbshare_core.ui.board.sliders import Sliders
from bbshare_core.ui.gains import how_to_measure, latest_curves
from bbshare_core.ui.notices import alert
from bbshare_core.ui.retraining.activity import current_runs
from bbshare_core.ui.retraining.latest import is_outdated, report_of
from bbshare_core.ui.text import literal
from bbshare_core.ui.widgets import cells, change_button, lead, pick_party
from bbshare_core.valuation.measures import Measure


def goal_seeking(settlement: Settlement) -> None:
    """Show the three goals for a party that the user picks."""
    if settlement.nothing_to_buy:
        alert("info", settlement.nothing_to_buy)
        return
    party = pick_party("Party", "goal party", settlement.parties, settlement.max_payments.argmax())
    if settlement.terms.derives_payments:
        st.caption("Parties reinvest, so each amount is what the party adds to its income.")
    rows, even, score = cells(3, 260)
    with rows.card("What do more rows cost?", border=True):
        _rows(settlement, party)
    with even.card("Where does it break even?", border=True):
        _break_even(settlement, party)
    with score.card("What does a test score cost?", border=True):
        _score(settlement, party)


def _rows(settlement: Settlement, party: int) -> None:
    cases = settlement.contributions.cases
    wanted = st.number_input("Reward rows", 0, cases, cases, key=f"goal rows {cases}")
    if not (payment := payment_for_rows(settlement, party, wanted)):
        lead(f"Nothing: {_without_paying(settlement, party)}.")
        return
    rows, money = rows_for_payment(settlement, party, payment), settlement.terms.money
    lead(
        f"{counted(rows, 'row')} for {money(payment)}; {_without_paying(settlement, party)}."
        + (f" No amount buys exactly {wanted:,}." if rows != wanted else "")
    )
    _offer(settlement, party, payment, "rows")


def _without_paying(settlement: Settlement, party: int) -> str:
    rows = rows_for_payment(settlement, party, 0)
    if rows > settlement.free_rows[party]:
        return f"it gets {rows:,} free or with its income"
    return f"it gets {rows:,} free"


def _break_even(settlement: Settlement, party: int) -> None:
    payment, money = break_even(settlement, party), settlement.terms.money
    if payment is None:
        lead("It receives more than it can ever pay, so it stays ahead at any payment.")
    elif settlement.terms.derives_payments:
        lead("When it adds no money of its own, and spends only what it receives.")
    elif not payment:
        lead("At no payment: it receives nothing from the others, so any payment is a net cost.")
    else:
        lead(f"At {money(payment)}, which is what the others now pay it.")
        _offer(settlement, party, payment, "even")


def _score(settlement: Settlement, party: int) -> None:
    name, money = settlement.parties[party], settlement.terms.money
    if not (found := _measured_scores(name)):
        lead(f"That has to be measured under this method: {how_to_measure(state.current_deal())}.")
        navigation.link("retraining", "Go to Retraining")
        return
    scores, measure, note = found
    best = measure.sign * max(measure.sign * score.value for score in scores.values())
    needed = rows_needed(scores, measure, _target_score(measure, best))
    if note:
        st.caption(literal(note))
    if needed.likely is None:
        lead(f"No payment reached it: the best that was measured is {measure.text(best)}.")
        return
    if not needed.likely:
        lead("Nothing: it reaches that score without any rows.")
        return
    payment = payment_for_rows(settlement, party, needed.likely)
    caution = "It is an estimate: at any payment, the 95% interval includes worse scores."
    if needed.safe is not None:
        safe = money(payment_for_rows(settlement, party, needed.safe))
        caution = f"For the whole 95% interval to reach it: {safe}."
    if payment:
        rows = counted(rows_for_payment(settlement, party, payment), "row")
        lead(f"About {money(payment)}, for {rows}. {caution}")
        _offer(settlement, party, payment, "score")
    else:
        free = _without_paying(settlement, party)
        lead(f"Nothing: it takes about {needed.likely:,} rows, and {free}. {caution}")


def _target_score(measure: Measure, best: float) -> float:
    """Ask for a score. It starts at the last whole point that the `best` score reaches."""
    points = float(measure.sign * floor(100 * measure.sign * best))
    if measure.is_percentage:
        return st.number_input(f"Test {measure.noun}, %", 0.0, 100.0, points, 1.0, "%.1f") / 100
    label = f"Test {measure.noun}"
    if measure.sign < 0:
        return st.number_input(f"{label}, at most", 0.0, None, points / 100, 0.01, "%.3f")
    return st.number_input(label, 0.0, 1.0, points / 100, 0.01, "%.3f")


def _measured_scores(party: str) -> tuple[dict[int, Interval], Measure, str] | None:
    """Return the party's scores by rows, their measure and a note, if any still fit the deal.

    A sweep over its payment has more seeds than a curve, so it comes first.
    """
    for run in current_runs():
        fits = (run.state, run.question.sweep, run.question.party) == ("done", "payment", party)
        if fits and not is_outdated(run) and (sweep := report_of(run)):
            note = " ".join(filter(None, [sweep.fallback, sweep.yardstick]))
            return {m.reward_rows: m.after for m in sweep.measurements}, sweep.measure, note
    report = latest_curves()
    if not report or report.measure is AGREEMENT or report.curves.why_outdated(report.deal):
        return None
    for curve in report.parties:
        if curve.party == party:
            note = f"Without any rows it scores {report.measure.text(curve.before.value)}."
            if report.curves.model == "floor":
                note += " Its gains were measured without features, so they are only a floor."
            return {point.rows: point.after for point in curve.from_zero}, report.measure, note
    return None


def _offer(settlement: Settlement, party: int, payment: float, goal: str) -> None:
    """Offer to move the party's slider to `payment`, or as far as its budget allows."""
    sliders, money = Sliders(state.current_deal()), settlement.terms.money
    budget = float(sliders.budgets[party])
    if money.whole_units(payment) > money.whole_units(budget):
        rows = counted(rows_for_payment(settlement, party, budget), "row")
        alert("warning", f"That is above its budget of {money(budget)}, which gets it {rows}.")
    amount = min(payment, float(sliders.caps[party]))
    if money(amount) == money(sliders.amounts[party]):
        st.caption(literal(f"Its slider is at {money(amount)} now."))
        return
    verb = "Add" if settlement.terms.derives_payments else "Pay"
    change = sliders.moved({settlement.parties[party]: amount})
    change_button(f"{verb} {literal(money(amount))}", change, f"goal {goal} pay")

"""Retrain a simulated deal's parties on their rewards, under its terms or along a sweep."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from bbshare_core.deal.bound import Bound
from bbshare_core.deal.choices import fit_terms
from bbshare_core.deal.deal import Deal
from bbshare_core.deal.guarantee import ensemble_error
from bbshare_core.deal.rewards import reward_order
from bbshare_core.deal.settlement import Settlement, rows_of, settle
from bbshare_core.deal.terms import Terms
from bbshare_core.errors import InputError, check_choice, listing
from bbshare_core.retraining.curves import CurvePoint, Curves, PartyCurve, curve_sizes, ensemble_key
from bbshare_core.retraining.question import Measurement, Question, RunAnswer
from bbshare_core.retraining.trials import Publish, RewardTrial, along_alpha, run_trials
from bbshare_core.simulation.collaboration import (
    Collaboration,
    make_collaboration,
    rebuild_collaboration,
)
from bbshare_core.simulation.manifest import Simulation, simulation_of
from bbshare_core.simulation.tasks import Trainer
from bbshare_core.valuation.ensemble import combine
from bbshare_core.valuation.measures import ACCURACY
from bbshare_core.valuation.methods.choice import default_method, usable_methods
from bbshare_core.valuation.methods.registry import METHODS
from bbshare_core.valuation.predictions import Predictions

_PAYMENT_POINTS = 5
_CASE_FACTORS = (0.2, 0.5, 1, 2)  # at T = 5,000 these include the paper's 1,000 and 10,000


def retrain(
    deal: Deal,
    question: Question,
    trainer: Trainer,
    publish: Publish | None = None,
    *,
    with_curves: bool = False,
) -> RunAnswer:
    """Answer `question` under the deal's terms. `publish` is called with each partial answer.

    `with_curves` goes on to measure each party at other numbers of rows, except in a sweep.
    """
    simulation, predictions = check_question(deal, question)
    collaboration = rebuild_collaboration(
        simulation, predictions, deal.simulation, trainer.progress
    )
    notes = _label_notes(predictions, deal.terms, question)
    if question.sweep == "cases":
        question = replace(question, values=question.values or _default_counts(simulation))
        if (most := int(max(question.values))) > predictions.cases:
            setup = replace(simulation.setup, cases=most)
            collaboration = make_collaboration(setup, deal.simulation, trainer.progress)
            solos = collaboration.solo_tasks
            outcomes = trainer.train("Simulating more cases", collaboration.dataset, solos)
            predictions = collaboration.predictions(outcomes)
            notes.append(
                f"The parties were simulated again with {most:,} cases set aside, so each has "
                "fewer rows of its own than in the deal, the same at every point."
            )
    trials = list(_trials(simulation, collaboration, predictions, deal.terms, question))
    dataset, test = collaboration.dataset, collaboration.rows.test
    answer = run_trials(dataset, test, trials, question.seeds, trainer, publish, notes)
    if question.sweep or not with_curves:
        return answer
    sizes = curve_sizes(predictions.cases)
    others = list(_trials(simulation, collaboration, predictions, deal.terms, question, sizes))
    # With one seed, the curves take about as long as the answer did.
    along = run_trials(dataset, test, others, 1, trainer, None, stage="Measuring the curves")
    key = ensemble_key(predictions, deal.terms.method or default_method(predictions))
    answer = answer.edited(curves=_curves(answer, along, key))
    if publish:
        publish(answer)
    return answer


def _curves(present: RunAnswer, along: RunAnswer, ensemble: str) -> Curves:
    """Join the measurements at the present rewards with those along the curves."""

    def party_curve(now: Measurement, others: Sequence[Measurement]) -> PartyCurve:
        own = {m.reward_rows: m for m in (*others, now) if m.position == now.position}
        points = tuple(
            CurvePoint(rows=rows, after=m.after, gain=m.gain)
            for rows, m in sorted(own.items())
            if rows
        )
        return PartyCurve(party=now.party, position=now.position, before=now.before, points=points)

    then = {ACCURACY.name: along.measurements, **along.other_measures}
    by_measure = {
        name: tuple(party_curve(now, then[name]) for now in measurements)
        for name, measurements in {
            ACCURACY.name: present.measurements,
            **present.other_measures,
        }.items()
    }
    rows = present.test_rows
    return Curves(
        model="own model", ensemble=ensemble, scored=rows, labels=rows, by_measure=by_measure
    )


def check_question(deal: Deal, question: Question) -> tuple[Simulation, Predictions]:
    """Check that the deal can answer `question`, and return its simulation and predictions."""
    simulation, predictions = simulation_of(deal), deal.predictions
    if simulation is None or predictions is None:
        raise InputError(
            f"deal '{deal.name}'",
            "it holds no training data, so its parties' own models cannot be retrained.",
            "Train add-ons instead, or simulate a collaboration.",
        )
    if question.party is not None:
        check_choice("party", question.party, predictions.parties)
    if question.party is not None and question.sweep == "payment":
        position = predictions.parties.index(question.party)
        cap = settle(predictions, deal.terms).max_payments[position]
        if not cap:
            raise InputError(
                f"payment of '{question.party}'",
                "it already gets the whole ensemble for nothing.",
                "Choose a party with a smaller share.",
            )
        if wrong := [value for value in question.values if not 0 <= value <= cap * (1 + 1e-9)]:
            raise InputError(
                f"payment of '{question.party}'",
                f"it cannot pay {listing(wrong)}.",
                f"Give amounts from 0 to its maximal payment of {deal.terms.money.at_most(cap)}.",
            )
    return simulation, predictions


def same_rewards(predictions: Predictions, then: Terms, now: Terms, question: Question) -> bool:
    """Return whether an answer measured under the terms `then` also holds under the terms `now`."""
    if (then.method, then.seed) != (now.method, now.seed):
        return False
    if question.sweep == "payment":
        names = "price", "currency", "free", "shares"
        return all(getattr(then, name) == getattr(now, name) for name in names)
    if question.sweep in ("cases", "method"):
        return replace(then, currency=now.currency, host_fee=now.host_fee) == now
    asked = [question.party in (None, party) for party in predictions.parties]
    earlier, present = (settle(predictions, terms).reward_rows[asked] for terms in (then, now))
    return np.array_equal(earlier, present)


def _label_notes(predictions: Predictions, terms: Terms, question: Question) -> list[str]:
    used = (terms.method or default_method(predictions)).name
    tried = usable_methods(predictions) if question.sweep == "method" else [used]
    names = sorted(name for name in tried if METHODS[name].needs_labels)
    best_case = (
        f"Under {listing(names)} the simulated host knows the label of every shared case, so "
        "this is a best case."
    )
    return [best_case] if names else []


def _default_counts(simulation: Simulation) -> tuple[float, ...]:
    most = max(simulation.cases, 0.75 * (simulation.cases + sum(simulation.own_rows)))
    counts = (max(1, round(simulation.cases * factor)) for factor in _CASE_FACTORS)
    return tuple(count for count in counts if count <= most)


def _variants(
    predictions: Predictions, terms: Terms, question: Question
) -> Iterator[tuple[float | str | None, Predictions, Terms]]:
    """Yield each swept method or number of cases, with the predictions and terms to settle.

    A payment above its new maximum is lowered to it, as in the dashboard.
    """
    if question.sweep == "method":
        method = terms.method or default_method(predictions)
        for name in usable_methods(predictions):
            fitted, _ = fit_terms(predictions, replace(terms, method=replace(method, name=name)))
            yield name, predictions, fitted
    elif question.sweep == "cases":
        for count in sorted({int(value) for value in question.values}):
            fewer = predictions.on_cases(np.arange(count))
            yield count, fewer, fit_terms(fewer, terms)[0]
    else:
        yield None, predictions, terms


def _trials(
    simulation: Simulation,
    collaboration: Collaboration,
    deal_predictions: Predictions,
    deal_terms: Terms,
    question: Question,
    sizes: Sequence[int] = (),
) -> Iterator[RewardTrial]:
    """Yield a trial for each party in question at each point of the sweep, or else of `sizes`."""
    learners = [party for party in collaboration.learners if question.party in (None, party.name)]
    for setting, predictions, terms in _variants(deal_predictions, deal_terms, question):
        settlement = settle(predictions, terms)
        ensemble = combine(predictions, terms.method or default_method(predictions))
        order, error = reward_order(predictions.case_ids, terms.seed), ensemble_error(ensemble)
        for learner in learners:
            party = learner.position
            vc_dim, divergence = simulation.vc_dims[party], simulation.divergences[party]
            purchases = [(None, rows) for rows in sizes] or _purchases(settlement, party, question)
            for payment, rows in purchases:
                trial = RewardTrial(
                    learner,
                    collaboration.rows.shared[order[:rows]],
                    ensemble.probabilities[order[:rows]],
                    Bound(len(learner.own), rows, vc_dim, divergence, error or 0.0),
                    question.alpha,
                    setting if payment is None else payment,
                )
                yield from along_alpha(trial, question)


def _purchases(
    settlement: Settlement, party: int, question: Question
) -> list[tuple[float | None, int]]:
    """Return the payments to try, each with its reward rows. None means the agreed payment."""
    if question.sweep != "payment":
        return [(None, int(settlement.reward_rows[party]))]
    cap, base = settlement.max_payments[party], settlement.allocation.base_rewards[party]
    payments = np.unique(question.values or np.linspace(0, cap, _PAYMENT_POINTS))
    rows = rows_of(np.interp(payments, [0, cap], [base, 1]), settlement.contributions.cases)
    return list(zip(payments.tolist(), rows.tolist(), strict=True))

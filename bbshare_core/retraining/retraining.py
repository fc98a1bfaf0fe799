"""Retraining a simulated deal's parties on their rewards: under its terms, or along a sweep."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bbshare_core.arrays import Ints
from bbshare_core.deal.bound import Bound
from bbshare_core.deal.choices import fit_terms
from bbshare_core.deal.deal import Deal
from bbshare_core.deal.guarantee import ensemble_error
from bbshare_core.deal.rewards import reward_order
from bbshare_core.deal.settlement import Settlement, rows_of, settle
from bbshare_core.deal.terms import Terms
from bbshare_core.errors import InputError, listing
from bbshare_core.retraining.question import Answer, Question
from bbshare_core.retraining.trials import Publish, Trial, measure
from bbshare_core.simulation.collaboration import Collaboration, deal_out, deal_out_again
from bbshare_core.simulation.manifest import Simulation, simulation_of
from bbshare_core.simulation.tasks import Trainer
from bbshare_core.valuation.ensemble import Ensemble, combine
from bbshare_core.valuation.methods.choice import default_method, usable_methods
from bbshare_core.valuation.methods.registry import METHODS
from bbshare_core.valuation.predictions import Predictions, make_predictions

USUAL_ALPHAS = (0.0, 0.05, 0.2, 0.4, 0.6, 0.8, 1.0)
_PAYMENT_POINTS = 5
_CASE_FACTORS = (0.2, 0.5, 1, 2)  # at T = 5,000 these include the paper's 1,000 and 10,000


@dataclass(frozen=True, eq=False)
class _Offer:
    """The rewards that one set of terms gives."""

    predictions: Predictions
    terms: Terms

    @cached_property
    def settlement(self) -> Settlement:
        return settle(self.predictions, self.terms)

    @cached_property
    def ensemble(self) -> Ensemble:
        return combine(self.predictions, self.terms.method or default_method(self.predictions))

    @cached_property
    def order(self) -> Ints:
        return reward_order(self.predictions.case_ids, self.terms.seed)

    def bound(self, simulation: Simulation, party: int, own_rows: int, rows: int) -> Bound:
        vc_dim, divergence = simulation.vc_dims[party], simulation.divergences[party]
        return Bound(own_rows, rows, vc_dim, divergence, ensemble_error(self.ensemble) or 0.0)


def retrain(
    deal: Deal, question: Question, trainer: Trainer, publish: Publish = lambda answer: None
) -> Answer:
    """Answer `question` under the deal's terms. `publish` sees the answer grow."""
    simulation, predictions = check_question(deal, question)
    collaboration = deal_out_again(simulation, predictions, deal.simulation, trainer.watch)
    notes = _label_notes(predictions, deal.terms, question)
    if question.sweep == "cases":
        question = replace(question, values=question.values or _usual_cases(simulation))
        if (most := int(max(question.values))) > predictions.cases:
            setup = replace(simulation.setup, cases=most)
            collaboration = deal_out(setup, deal.simulation, trainer.watch)
            solos = collaboration.solo_tasks()
            outcomes = trainer.train("Simulating more cases", collaboration.dataset, solos)
            predictions = collaboration.predictions([outcomes[task] for task in solos])
            notes.append(
                f"The parties were simulated again with {most:,} cases set aside, so each has "
                "fewer rows of its own than in the deal, the same at every point."
            )
    trials = [
        trial
        for setting, offer in _offers(predictions, deal.terms, question)
        for trial in _trials(simulation, collaboration, offer, question, setting)
    ]
    dataset, test = collaboration.dataset, collaboration.rows.test
    return measure(dataset, test, trials, question.seeds, trainer, publish, notes)


def check_question(deal: Deal, question: Question) -> tuple[Simulation, Predictions]:
    """Refuse, before any work starts, what cannot be asked of this deal."""
    simulation, predictions = simulation_of(deal), deal.predictions
    if simulation is None or predictions is None:
        raise InputError(
            f"deal '{deal.name}'",
            "it holds no training data, so its parties cannot be retrained.",
            "Simulate a collaboration first.",
        )
    if question.party is not None and question.party not in predictions.parties:
        raise InputError(
            f"party '{question.party}'",
            "there is no such party.",
            f"The parties are {listing(predictions.parties, most=12)}.",
        )
    if question.party is not None and question.sweep == "payment":
        cap = settle(predictions, deal.terms).max_payments[
            predictions.parties.index(question.party)
        ]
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
                f"Give amounts from 0 to its maximal payment of {cap:,.12g}.",
            )
    return simulation, predictions


def same_rewards(predictions: Predictions, then: Terms, now: Terms, question: Question) -> bool:
    """Whether an answer that was measured under the terms `then` still stands."""
    if (then.method, then.seed) != (now.method, now.seed):
        return False
    if question.sweep == "payment":
        return (then.price, then.currency) == (now.price, now.currency)
    if question.sweep in ("cases", "method"):
        return replace(then, currency=None) == replace(now, currency=None)
    asked = [question.party in (None, party) for party in predictions.parties]
    earlier, present = (settle(predictions, terms).reward_rows[asked] for terms in (then, now))
    return np.array_equal(earlier, present)


def along_alpha(trial: Trial, question: Question) -> list[Trial]:
    """The trial at each α of a sweep over α, which always includes α*; else the trial alone."""
    if question.sweep != "alpha":
        return [trial]
    others = (question.values or USUAL_ALPHAS) if len(trial.reward) else ()
    alphas = sorted({*others, trial.bound.alpha_star})
    return [replace(trial, chosen_alpha=alpha, setting=alpha) for alpha in alphas]


def _label_notes(predictions: Predictions, terms: Terms, question: Question) -> list[str]:
    used = (terms.method or default_method(predictions)).name
    tried = METHODS if question.sweep == "method" else [used]
    names = sorted(name for name in tried if METHODS[name].needs_labels)
    best_case = (
        f"Under {listing(names)} the host here knows the label of every shared case, which makes "
        "this a best case."
    )
    return [best_case] if names else []


def _usual_cases(simulation: Simulation) -> tuple[float, ...]:
    most = max(simulation.cases, 0.75 * (simulation.cases + sum(simulation.own_rows)))
    counts = (max(1, round(simulation.cases * factor)) for factor in _CASE_FACTORS)
    return tuple(count for count in counts if count <= most)


def _offers(
    predictions: Predictions, terms: Terms, question: Question
) -> Iterator[tuple[float | str | None, _Offer]]:
    """A payment that no longer fits under its cap is lowered, as it is in the dashboard."""
    if question.sweep == "method":
        method = terms.method or default_method(predictions)
        for name in usable_methods(predictions):
            fitted, _ = fit_terms(predictions, replace(terms, method=replace(method, name=name)))
            yield name, _Offer(predictions, fitted)
    elif question.sweep == "cases":
        for count in sorted({int(value) for value in question.values}):
            fewer = make_predictions(
                predictions.probabilities[:, :count],
                predictions.labels[:count],
                parties=predictions.parties,
                classes=predictions.classes,
                case_ids=predictions.case_ids[:count],
            )
            yield count, _Offer(fewer, fit_terms(fewer, terms)[0])
    else:
        yield None, _Offer(predictions, terms)


def _trials(
    simulation: Simulation,
    collaboration: Collaboration,
    offer: _Offer,
    question: Question,
    setting: float | str | None,
) -> Iterator[Trial]:
    for learner in collaboration.learners:
        if question.party not in (None, learner.name):
            continue
        party = learner.position
        for paid, rows in _purchases(offer.settlement, party, question):
            cases = offer.order[:rows]
            trial = Trial(
                learner,
                collaboration.rows.shared[cases],
                offer.ensemble.probabilities[cases],
                offer.bound(simulation, party, len(learner.own), rows),
                question.alpha,
                setting if paid is None else paid,
            )
            yield from along_alpha(trial, question)


def _purchases(
    settlement: Settlement, party: int, question: Question
) -> list[tuple[float | None, int]]:
    """The payments tried (None: as the terms stand), and the reward rows of each."""
    if question.sweep != "payment":
        return [(None, int(settlement.reward_rows[party]))]
    cap, base = settlement.max_payments[party], settlement.allocation.base_rewards[party]
    payments = np.unique(question.values or np.linspace(0, cap, _PAYMENT_POINTS))
    rows = rows_of(np.interp(payments, [0, cap], [base, 1]), settlement.contributions.cases)
    return list(zip(payments.tolist(), rows.tolist(), strict=True))

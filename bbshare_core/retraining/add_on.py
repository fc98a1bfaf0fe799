"""Retrain parties of which the host has only predictions, by training an add-on for each.

An add-on needs no private data, so the host can train the very model that a party could build.
Its gain is one within the party's reach, not a forecast of any other way of retraining.

An add-on corrects a party's own answer, so it trains and is scored only on cases that have one.
"""

from collections.abc import Sequence
from math import ceil

import numpy as np

from bbshare_core.arrays import Bools, Floats, Ints
from bbshare_core.datasets.dataset import Singles
from bbshare_core.datasets.labelled_table import standardised
from bbshare_core.deal.deal import Deal
from bbshare_core.errors import InputError, check_choice, counted, listing
from bbshare_core.progress import Progress
from bbshare_core.retraining.curves import (
    NO_GAIN,
    CurvePoint,
    Curves,
    PartyCurve,
    curve_sizes,
    ensemble_key,
)
from bbshare_core.retraining.few_labels import Judge, judge_of
from bbshare_core.retraining.folds import Fold, labels_are_skewed, make_folds
from bbshare_core.retraining.partial import MIN_CASES, MIN_LABELS, can_be_scored, scored_notes
from bbshare_core.retraining.question import RunAnswer
from bbshare_core.simulation.add_on_tasks import (
    SMALLEST_PROBABILITY,
    AddOnNetwork,
    AddOnTask,
    SharedCases,
)
from bbshare_core.simulation.collaboration import rebuild_collaboration
from bbshare_core.simulation.manifest import simulation_of
from bbshare_core.simulation.tasks import Outcomes, Trainer, no_rows
from bbshare_core.valuation.measures import RANKINGS, Measure
from bbshare_core.valuation.methods.choice import Method, default_method
from bbshare_core.valuation.predictions import Predictions

_STEPS = (400, 2_000)  # the range; within it, the largest reward is seen about five times


def check_add_ons(deal: Deal, party: str | None = None) -> Predictions:
    """Check that add-ons can be trained for the deal's parties, and return their predictions."""
    place, predictions = f"deal '{deal.name}'", deal.predictions
    if predictions is None:
        cause = "its shares were typed in, so there are no predictions to improve."
        raise InputError(place, cause, "Give the parties' predictions, or simulate them.")
    if predictions.cases < MIN_CASES:
        cause = f"it has only {counted(predictions.cases, 'shared case')} to train and test on."
        raise InputError(place, cause, f"Give at least {MIN_CASES}.")
    if party is not None:
        check_choice("party", party, predictions.parties)
    if deal.features:
        deal.features.of(predictions.case_ids)
    return predictions


def train_add_ons(
    deal: Deal, rewards: Sequence[int], trainer: Trainer, party: str | None = None
) -> RunAnswer:
    """Return the curve of `party`, or of every party, with a point at its rows in `rewards`."""
    predictions = check_add_ons(deal, party)
    method = deal.terms.method or default_method(predictions)
    cases = shared_cases(predictions, _inputs(deal, predictions, trainer.progress))
    folds = make_folds(predictions, method, deal.terms.seed, trainer.progress)
    scored = np.concatenate([fold.scored for fold in folds])
    answers = _scored_answers(predictions, scored, party)
    tasks = {
        position: {
            rows: add_on_tasks(cases, folds, position, rows)
            for rows in sorted({*curve_sizes(predictions.cases), rewards[position]} - {0})
        }
        for position, own_cases in answers.items()
        if can_be_scored(predictions, own_cases)
    }
    every_task = [task for own in tasks.values() for some in own.values() for task in some]
    needed = [task for task in every_task if len(task.reward) and len(task.predicted)]
    outcomes = trainer.train("Training the add-ons", cases, needed)

    expected = np.vstack([fold.expected for fold in folds])
    by_measure: dict[str, list[PartyCurve]] = {}
    for done, (position, own) in enumerate(tasks.items()):
        trainer.progress(done / len(tasks), "Scoring the add-ons")
        name, table = predictions.parties[position], predictions.probabilities[position]
        after = {rows: _corrected(table, some, outcomes) for rows, some in own.items()}
        before = table[answers[position]]
        judge = judge_of(predictions, scored, expected, predictions.answered[position, scored])
        for measure in judge.measures:
            curve = _curve(judge, measure, name, position, before, after)
            # Recalibrating keeps the order of two classes, so any change is noise between folds.
            if not cases.inputs.size and len(cases.classes) == 2 and measure in RANKINGS:
                curve = curve.edited(
                    points=[p.edited(after=curve.before, gain=NO_GAIN) for p in curve.points]
                )
            by_measure.setdefault(measure.name, []).append(curve)
    curves = Curves(
        model="add-on" if cases.inputs.size else "floor",
        ensemble=ensemble_key(predictions, method),
        features=deal.features.digest if deal.features else None,
        scored=len(scored),
        labels=int(predictions.labelled[scored].sum()),
        skewed_labels=labels_are_skewed(predictions),
        by_measure={name: tuple(found) for name, found in by_measure.items()},
    )
    notes = (*_method_notes(folds, method), *scored_notes(predictions, answers))
    return RunAnswer(test_rows=len(scored), measurements=(), curves=curves, notes=notes)


def shared_cases(predictions: Predictions, inputs: Singles) -> SharedCases:
    """Return what add-ons are trained on, given scaled `inputs` (cases, features)."""
    logs = np.log(np.maximum(predictions.sent(), SMALLEST_PROBABILITY), dtype=np.float32)
    return SharedCases(inputs, no_rows(), predictions.classes, log_probabilities=logs)


def add_on_tasks(
    cases: SharedCases, folds: Sequence[Fold], party: int, rows: int
) -> list[AddOnTask]:
    """Return one task per fold. Each trains on the first `rows` rows that lie outside its fold.

    Rows of cases that the party did not answer count among those, and are left unused.
    """
    count, features = cases.inputs.shape
    answered = cases.answered(party)
    network = AddOnNetwork((features + len(cases.classes),), len(cases.classes))
    steps = int(np.clip(ceil(5 * count / network.batch), *_STEPS))
    return [
        AddOnTask(
            network,
            (party, number),
            (steps,),
            no_rows(),
            predicted=fold.scored[answered[fold.scored]],
            reward=fold.reward[usable],
            soft_labels=fold.soft_labels[usable],
            party=party,
        )
        for number, fold in enumerate(folds)
        for usable in [_first_answered(answered[fold.reward[:rows]])]
    ]


def _first_answered(answered: Bools) -> slice | Ints:
    """Return where `answered` is true, as a slice if that is everywhere, which saves a copy."""
    return slice(len(answered)) if answered.all() else np.flatnonzero(answered)


def _scored_answers(predictions: Predictions, scored: Ints, party: str | None) -> dict[int, Ints]:
    """Return the `scored` cases that `party` answered, or that each party did, by its position."""
    answers = {
        position: scored[predictions.answered[position, scored]]
        for position, name in enumerate(predictions.parties)
        if party in (None, name)
    }
    if not any(can_be_scored(predictions, cases) for cases in answers.values()):
        raise InputError(
            f"party {listing(predictions.parties[position] for position in answers)}",
            "too few cases have both its answer and a label to measure a gain.",
            f"A party needs {MIN_CASES} answers, and labels for {MIN_LABELS} of them.",
        )
    return answers


def _corrected(table: Floats, tasks: Sequence[AddOnTask], outcomes: Outcomes) -> Floats:
    """Return the add-ons' rows. One that had nothing to train on leaves the party's `table`."""
    parts = [outcomes[t].probabilities if t in outcomes else table[t.predicted] for t in tasks]
    return np.vstack(parts, dtype=np.float64)


def _inputs(deal: Deal, predictions: Predictions, progress: Progress) -> Singles:
    """Return the cases' scaled features (cases, features), of which there may be none."""
    if simulation := simulation_of(deal):
        made = rebuild_collaboration(simulation, predictions, deal.simulation, progress)
        stored = made.dataset.inputs[made.rows.shared].reshape(predictions.cases, -1)
        scaled = stored * np.float32(made.dataset.scale)
        return np.asarray(scaled - scaled.mean(axis=0), np.float32)
    if deal.features is None:
        return np.empty((predictions.cases, 0), np.float32)
    return standardised(deal.features.of(predictions.case_ids), np.arange(predictions.cases))


def _curve(
    judge: Judge, measure: Measure, name: str, position: int, own: Floats, after: dict[int, Floats]
) -> PartyCurve:
    before, points = judge.label_scores(measure, own), []
    for rows, probabilities in after.items():
        score, gain = judge.compare(measure, judge.label_scores(measure, probabilities), before)
        points.append(CurvePoint(rows=rows, after=score, gain=gain))
    alone = judge.score(measure, before)
    return PartyCurve(party=name, position=position, before=alone, points=tuple(points))


def _method_notes(folds: Sequence[Fold], method: Method) -> tuple[str, ...]:
    if not (others := sorted({fold.method.name for fold in folds if fold.method != method})):
        return ()
    return (
        f"Too few labels were left for '{method.name}' once some were set aside for scoring, so "
        f"add-ons were trained on rows from {listing(others)} instead.",
    )

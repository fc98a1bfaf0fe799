"""Retrain parties of which the host has only predictions, by training an add-on for each.

An add-on needs no private data, so the host can train the very model that a party could build.
Its gain is one within the party's reach, not a forecast of any other way of retraining.
"""

from collections.abc import Sequence
from math import ceil

import numpy as np

from bbshare_core.arrays import Floats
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
from bbshare_core.retraining.few_labels import Judge
from bbshare_core.retraining.folds import Fold, labels_are_skewed, make_folds
from bbshare_core.retraining.question import RunAnswer
from bbshare_core.simulation.add_on_tasks import (
    SMALLEST_PROBABILITY,
    AddOnNetwork,
    AddOnTask,
    SharedCases,
)
from bbshare_core.simulation.collaboration import rebuild_collaboration
from bbshare_core.simulation.manifest import simulation_of
from bbshare_core.simulation.tasks import Trainer, no_rows
from bbshare_core.valuation.measures import RANKINGS, Measure
from bbshare_core.valuation.methods.choice import Method, default_method
from bbshare_core.valuation.predictions import Predictions

MIN_CASES = 20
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
    tasks = {
        position: {
            rows: add_on_tasks(cases, folds, position, rows)
            for rows in sorted({*curve_sizes(predictions.cases), rewards[position]} - {0})
        }
        for position, name in enumerate(predictions.parties)
        if party in (None, name)
    }
    every_task = [task for own in tasks.values() for some in own.values() for task in some]
    outcomes = trainer.train("Training the add-ons", cases, every_task)

    scored = np.concatenate([fold.scored for fold in folds])
    judge = Judge(predictions.labels[scored], np.vstack([fold.expected for fold in folds]))
    by_measure: dict[str, list[PartyCurve]] = {measure.name: [] for measure in judge.measures}
    for done, (position, own) in enumerate(tasks.items()):
        trainer.progress(done / len(tasks), "Scoring the add-ons")
        after = {
            rows: np.vstack([outcomes[task].probabilities for task in some], dtype=np.float64)
            for rows, some in own.items()
        }
        name, before = predictions.parties[position], predictions.probabilities[position, scored]
        for measure in judge.measures:
            curve = _curve(judge, measure, name, position, before, after)
            # Recalibrating keeps the order of two classes, so any change is noise between folds.
            if not cases.inputs.size and len(cases.classes) == 2 and measure in RANKINGS:
                curve = curve.edited(
                    points=[p.edited(after=curve.before, gain=NO_GAIN) for p in curve.points]
                )
            by_measure[measure.name].append(curve)
    curves = Curves(
        model="add-on" if cases.inputs.size else "floor",
        ensemble=ensemble_key(predictions, method),
        features=deal.features.digest if deal.features else None,
        scored=len(scored),
        labels=int(predictions.labelled[scored].sum()),
        skewed_labels=labels_are_skewed(predictions),
        by_measure={name: tuple(found) for name, found in by_measure.items()},
    )
    notes = _method_notes(folds, method)
    return RunAnswer(test_rows=len(scored), measurements=(), curves=curves, notes=notes)


def shared_cases(predictions: Predictions, inputs: Singles) -> SharedCases:
    """Return what add-ons are trained on, given scaled `inputs` (cases, features)."""
    logs = np.log(np.maximum(predictions.probabilities, SMALLEST_PROBABILITY), dtype=np.float32)
    return SharedCases(inputs, no_rows(), predictions.classes, log_probabilities=logs)


def add_on_tasks(
    cases: SharedCases, folds: Sequence[Fold], party: int, rows: int
) -> list[AddOnTask]:
    """Return one task per fold. Each trains on the first `rows` rows that lie outside its fold."""
    count, features = cases.inputs.shape
    network = AddOnNetwork((features + len(cases.classes),), len(cases.classes))
    steps = int(np.clip(ceil(5 * count / network.batch), *_STEPS))
    return [
        AddOnTask(
            network,
            (party, number),
            (steps,),
            no_rows(),
            predicted=fold.scored,
            reward=fold.reward[:rows],
            soft_labels=fold.soft_labels[:rows],
            party=party,
        )
        for number, fold in enumerate(folds)
    ]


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

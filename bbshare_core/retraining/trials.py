"""Measure what a reward does for a party, by training with and without it.

Three models start from the same weights. *Before* trains on the party's own rows, *after* on those
and the reward, and the *control* on own rows for as many steps as *after*. *Before* is the control
at an earlier step, so one task gives both, for every trial of that party.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from bbshare_core.arrays import Floats, Ints
from bbshare_core.datasets.dataset import Dataset
from bbshare_core.deal.bound import Bound
from bbshare_core.retraining.intervals import gain_interval, score_interval
from bbshare_core.retraining.question import Measurement, Question, RunAnswer
from bbshare_core.retraining.yardstick import yardstick_of
from bbshare_core.simulation.scores import ModelScores
from bbshare_core.simulation.tasks import Learner, Outcomes, Task, Trainer
from bbshare_core.valuation.measures import ACCURACY, Measure

DEFAULT_ALPHAS = (0.0, 0.05, 0.2, 0.4, 0.6, 0.8, 1.0)

Publish = Callable[[RunAnswer], None]  # receives each partial answer, and the final one


@dataclass(frozen=True, eq=False)
class RewardTrial:
    """One party with one reward, to be compared with that party alone."""

    learner: Learner
    reward: Ints
    soft_labels: Floats  # (reward, classes)
    bound: Bound
    chosen_alpha: float | None = None
    setting: float | str | None = None  # the swept value

    @property
    def alpha(self) -> float:
        if self.chosen_alpha is None or not len(self.reward):
            return self.bound.alpha_star
        return float(self.chosen_alpha)

    @property
    def steps(self) -> int:
        return self.learner.network.steps(len(self.learner.own) + len(self.reward))


def along_alpha(trial: RewardTrial, question: Question) -> list[RewardTrial]:
    """Return the trial at each α of a sweep over α, which always includes α*, or else alone."""
    if question.sweep != "alpha":
        return [trial]
    others = (question.values or DEFAULT_ALPHAS) if len(trial.reward) else ()
    alphas = sorted({*others, trial.bound.alpha_star})
    return [replace(trial, chosen_alpha=alpha, setting=alpha) for alpha in alphas]


def run_trials(
    dataset: Dataset,
    test: Ints,
    trials: Sequence[RewardTrial],
    seeds: int,
    trainer: Trainer,
    publish: Publish | None,
    notes: Sequence[str] = (),
    stage: str = "Training",
) -> RunAnswer:
    """Train every trial with `seeds` seeds, and score the rows `test` in every measure.

    The tasks are ordered seed by seed, so that a rough answer to the whole question comes early.
    """
    pairs = _pairs(trials, test, seeds)
    tasks = [task for repeat in range(seeds) for trial in trials for task in pairs[trial][repeat]]
    firsts = {trial.learner: trial for trial in reversed(trials)}
    labels = dataset.labels[test]
    yardstick = yardstick_of(labels, dataset.classes)
    latest: dict[RewardTrial, dict[Measure, Measurement]] = {}

    def update_answer(outcomes: Outcomes) -> RunAnswer:
        measures = yardstick.measures_of(outcomes.values())
        for trial in trials:
            first = firsts[trial.learner]
            by_seed = zip(pairs[trial], pairs[first], strict=True)
            models = [(control, own, reference) for (control, own), (_, reference) in by_seed]
            done = [three for three in models if all(task in outcomes for task in three)]
            if len(done) > (latest[trial][ACCURACY].seeds if trial in latest else 0):
                latest[trial] = {
                    measure: _measurement(measure, trial, first, done, outcomes, labels)
                    for measure in measures
                }
        by_measure = {
            measure.name: tuple(latest[trial][measure] for trial in trials if trial in latest)
            for measure in measures
        }
        answer = RunAnswer(
            test_rows=len(test),
            yardstick=yardstick,
            measurements=by_measure.pop(ACCURACY.name),
            other_measures=by_measure,
            notes=tuple(notes),
        )
        if publish:
            publish(answer)
        return answer

    distinct = list(dict.fromkeys(tasks))
    return update_answer(trainer.train(stage, dataset, distinct, update_answer))


def _pairs(
    trials: Sequence[RewardTrial], test: Ints, seeds: int
) -> dict[RewardTrial, list[tuple[Task, Task]]]:
    """Return the tasks of the control and of the rewarded model, for each trial and seed."""
    stops = {trial.learner: {trial.learner.steps} for trial in trials}
    for trial in trials:
        stops[trial.learner].add(trial.steps)
    controls = {
        learner: [
            Task(learner.network, learner.task_seed(r), tuple(sorted(steps)), learner.own, test)
            for r in range(seeds)
        ]
        for learner, steps in stops.items()
    }
    pairs = {}
    for trial in trials:
        labels = trial.soft_labels.astype(np.float32)
        rewarded = partial(replace, reward=trial.reward, soft_labels=labels, alpha=trial.alpha)
        pairs[trial] = [
            (control, rewarded(control, stops=(trial.steps,)) if len(labels) else control)
            for control in controls[trial.learner]
        ]
    return pairs


def _measurement(
    measure: Measure,
    trial: RewardTrial,
    first: RewardTrial,
    done: Sequence[Sequence[Task]],
    outcomes: Outcomes,
    labels: Ints,
) -> Measurement:
    """Summarise a trial, and compare it with the party's `first` trial.

    For each finished seed, `done` holds the tasks of the control, of `trial` and of `first`.
    """

    def at(side: int, steps: int) -> list[ModelScores]:
        stop = done[0][side].stops.index(steps)
        return [outcomes[tasks[side]].tests[stop] for tasks in done]

    before, control, after = at(0, trial.learner.steps), at(0, trial.steps), at(1, trial.steps)
    gain_over = partial(gain_interval, measure, after, labels=labels)
    return Measurement(
        party=trial.learner.name,
        position=trial.learner.position,
        setting=trial.setting,
        alpha=trial.alpha,
        bound=trial.bound,
        seeds=len(done),
        before=score_interval(measure, before),
        control=score_interval(measure, control),
        after=score_interval(measure, after),
        change=gain_over(before),
        gain=gain_over(control),
        beyond_first=None if trial is first else gain_over(at(2, first.steps)),
        error_before=float(np.mean([model.error for model in before])),
        error_after=float(np.mean([model.error for model in after])),
    )

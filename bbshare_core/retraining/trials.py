"""Measuring what a reward does for a party.

Three models start from the same weights: *before* sees the party's own rows, *after* sees those and
the reward, and the *control* sees only own rows for as many steps as *after*. *Before* is the
control at an earlier step, so one task gives both, for every trial of that party.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from bbshare_core.arrays import Bools, Floats, Ints
from bbshare_core.datasets.dataset import Dataset
from bbshare_core.datasets.networks import Network
from bbshare_core.deal.bound import Bound
from bbshare_core.retraining.intervals import accuracy_interval, difference_interval
from bbshare_core.retraining.question import Answer, Measurement
from bbshare_core.simulation.tasks import Outcome, Task, Trainer

Publish = Callable[[Answer], None]


@dataclass(frozen=True, eq=False)
class Learner:
    name: str
    position: int
    network: Network
    own: Ints
    seed: int

    def task_seed(self, repeat: int) -> tuple[int, ...]:
        return self.seed, self.position, repeat

    @property
    def steps(self) -> int:
        return self.network.steps(len(self.own))


@dataclass(frozen=True, eq=False)
class Trial:
    learner: Learner
    reward: Ints
    soft_labels: Floats  # (reward, classes)
    bound: Bound
    chosen_alpha: float | None = None
    setting: float | str | None = None

    @property
    def alpha(self) -> float:
        if self.chosen_alpha is None or not len(self.reward):
            return self.bound.alpha_star
        return float(self.chosen_alpha)

    @property
    def steps(self) -> int:
        return self.learner.network.steps(len(self.learner.own) + len(self.reward))


def measure(
    dataset: Dataset,
    test: Ints,
    trials: Sequence[Trial],
    seeds: int,
    trainer: Trainer,
    publish: Publish,
    notes: Sequence[str] = (),
) -> Answer:
    """Tasks go seed by seed, so that a first answer to the whole question comes early."""
    pairs = _pairs(trials, test, seeds)
    tasks = [task for repeat in range(seeds) for trial in trials for task in pairs[trial][repeat]]
    firsts = {trial.learner: trial for trial in reversed(trials)}
    found: dict[Trial, Measurement] = {}

    def answer(outcomes: Mapping[Task, Outcome]) -> Answer:
        for trial in trials:
            first = firsts[trial.learner]
            models = [
                (*own, rival) for own, (_, rival) in zip(pairs[trial], pairs[first], strict=True)
            ]
            done = [three for three in models if all(task in outcomes for task in three)]
            if len(done) > (found[trial].seeds if trial in found else 0):
                found[trial] = _measurement(trial, first, done, outcomes)
        measurements = tuple(found[trial] for trial in trials if trial in found)
        return Answer(test_rows=len(test), measurements=measurements, notes=tuple(notes))

    def arrived(outcomes: Mapping[Task, Outcome]) -> None:
        publish(answer(outcomes))

    final = answer(trainer.train("Training", dataset, list(dict.fromkeys(tasks)), arrived))
    publish(final)
    return final


def _pairs(trials: Sequence[Trial], test: Ints, seeds: int) -> dict[Trial, list[tuple[Task, Task]]]:
    """For each trial and seed, the tasks of the control and of the rewarded model."""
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
    trial: Trial, first: Trial, done: Sequence[Sequence[Task]], outcomes: Mapping[Task, Outcome]
) -> Measurement:
    """For each finished seed, `done` holds the control, `trial`'s model and `first`'s."""

    def at(side: int, steps: int) -> tuple[Bools, float]:
        stop = done[0][side].stops.index(steps)
        seen = [outcomes[tasks[side]] for tasks in done]
        error = float(np.mean([outcome.errors[stop] for outcome in seen]))
        return np.array([outcome.right[stop] for outcome in seen]), error

    before, error_before = at(0, trial.learner.steps)
    control, _ = at(0, trial.steps)
    after, error_after = at(1, trial.steps)
    return Measurement(
        party=trial.learner.name,
        position=trial.learner.position,
        setting=trial.setting,
        alpha=trial.alpha,
        bound=trial.bound,
        seeds=len(done),
        before=accuracy_interval(before),
        control=accuracy_interval(control),
        after=accuracy_interval(after),
        change=difference_interval(after, before),
        gain=difference_interval(after, control),
        beyond_first=None if trial is first else difference_interval(after, at(2, first.steps)[0]),
        error_before=error_before,
        error_after=error_after,
    )

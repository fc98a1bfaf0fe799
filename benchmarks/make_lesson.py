"""Measure the retraining that comes with the lesson again: `python -m benchmarks.make_lesson`."""

from bbshare_core.jobs.runner import Runner
from bbshare_core.retraining.question import Question
from bbshare_core.retraining.simulated_deal import retrain
from bbshare_core.storage.atomic import write_atomically
from bbshare_core.ui.lesson import shipped
from bbshare_core.ui.lesson.steps import STEPS


def main() -> None:
    (step,) = (step for step in STEPS if step.has_shipped_run)
    with Runner() as runner:
        answer = retrain(step.deal(), Question(), runner, with_curves=True)
    write_atomically(shipped.PATH, answer.model_dump_json().encode() + b"\n")
    for result in answer.measurements:
        print(f"{result.party:6} {result.before.value:6.1%} to {result.after.value:6.1%}")


if __name__ == "__main__":
    main()

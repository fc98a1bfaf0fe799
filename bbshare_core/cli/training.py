"""What the commands that train have in common. They run in the foreground, without the queue."""

import hashlib
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from bbshare_core import paths
from bbshare_core.cli.data_tables import say_features
from bbshare_core.cli.output import print_columns, print_json, say, warn
from bbshare_core.cli.progress import progress_bar
from bbshare_core.deal.money import Money
from bbshare_core.jobs.availability import check_training
from bbshare_core.jobs.progress import ProgressTimer
from bbshare_core.jobs.runner import Runner
from bbshare_core.retraining import wording
from bbshare_core.retraining.curve_report import curve_records
from bbshare_core.retraining.question import Question
from bbshare_core.retraining.report import Report, report_in
from bbshare_core.retraining.yardstick import Yardstick
from bbshare_core.valuation.measures import ACCURACY, Measure

Seeds = Annotated[int, Option(help="How many times each model is trained.")]
Alpha = Annotated[
    float | None, Option(help="The weight of reward rows in the loss. Default: each party's α*.")
]


@contextmanager
def runner_in(folder: Path) -> Iterator[Runner]:
    """Yield a runner that keeps finished models in `folder`, with a progress bar in a terminal."""
    check_training()
    timer = ProgressTimer()
    with progress_bar("Starting") as show:

        def report(done: float, step: str = "") -> None:
            timer.record(done, step)
            show(done, timer.latest.text)

        with Runner(folder, report, warn=lambda note: warn([note])) as runner:
            yield runner


@contextmanager
def resumable(*identity: object) -> Iterator[Runner]:
    """Yield a runner whose finished models survive an interruption, and are deleted on success.

    A later command with the same `identity` finds them, and carries on from there.
    """
    folder = paths.home() / "unfinished" / hashlib.sha256(repr(identity).encode()).hexdigest()[:32]
    with runner_in(folder) as runner:
        yield runner
    shutil.rmtree(folder, ignore_errors=True)


def measure_to_print(
    chosen: Measure | None, usual: Measure, yardstick: Yardstick | None, *, as_json: bool
) -> Measure:
    """Return the `chosen` measure; without one, accuracy for JSON and the `usual` one for people.

    A chosen measure that the test set does not define is an error. Call this inside `resumable`,
    so that trying again with another measure trains nothing.
    """
    if chosen and yardstick:
        yardstick.require(chosen)
    return chosen or (ACCURACY if as_json else usual)


def measure_fields(measure: Measure, yardstick: Yardstick) -> dict[str, object]:
    """Return the JSON keys that say what scores are in, and what to read them against."""
    return {
        "measure": measure.name,
        "base_rate_score": yardstick.base_rate_scores[measure.name],
        "rarest_class": yardstick.rarest_class,
        "rarest_class_rows": yardstick.rarest_rows,
    }


def print_answer(
    report: Report,
    question: Question,
    money: Money,
    notes: list[str],
    *,
    as_json: bool,
    features: Sequence[str] | None = None,
) -> None:
    """Print a run's answer as text or JSON, with `notes` on its inputs as warnings.

    `features` names the columns that were used, if the run read a user's tables.
    """
    answer = report.answer
    cautions = [*notes, *filter(None, [report.fallback]), *wording.cautions(report, question)]
    remarks = [*filter(None, [wording.vacuous_note(report)]), *answer.notes]
    if as_json:
        key = "points" if question.sweep else "parties"
        records = _records(report, question)
        fields = measure_fields(report.measure, answer.yardstick) if answer.yardstick else {}
        fields["features"] = features
        print_json(
            {key: records, "test_rows": answer.test_rows, **fields, "warnings": cautions + remarks}
        )
        return
    warn(cautions)
    say_features(features)
    say(wording.summary(report, question, money))
    print_columns(wording.answer_columns(report, question, money), left=2)
    for line in (wording.how_to_read(report, question), *remarks):
        say(line)


def _records(report: Report, question: Question) -> list[dict[str, Any]]:
    """Return the JSON of each measurement. Keys that name accuracy hold it in any measure."""
    in_accuracy = wording.answer_records(report_in(report.answer, ACCURACY), question, "accuracy")
    in_measure = wording.answer_records(report, question, "score")
    records = [first | second for first, second in zip(in_accuracy, in_measure, strict=True)]
    if curves := report.answer.curves:
        by_name = {curve.party: curve for curve in curves.by_measure[report.measure.name]}
        return [record | {"curve": curve_records(by_name[record["name"]])} for record in records]
    return records

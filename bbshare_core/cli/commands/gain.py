"""`bbshare gain`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from bbshare_core.cli import options
from bbshare_core.cli.data_tables import Encoding, Ignore, Keep, read_table_file
from bbshare_core.cli.inputs import Inputs
from bbshare_core.cli.output import print_json, say, warn
from bbshare_core.cli.training import (
    Alpha,
    Seeds,
    measure_fields,
    measure_to_print,
    print_answer,
    resumable,
)
from bbshare_core.deal.terms import Terms
from bbshare_core.errors import InputError, counted, listing
from bbshare_core.importing.files.containers import read_path
from bbshare_core.retraining import wording
from bbshare_core.retraining.own_gain import (
    guess_label,
    open_reward,
    own_default_measure,
    own_gain,
    own_inputs,
)
from bbshare_core.retraining.own_predictions import compare_own
from bbshare_core.retraining.question import DEFAULT_SEEDS, Question
from bbshare_core.retraining.report import report_in
from bbshare_core.valuation.measures import Measure, default_measure, measure_named
from bbshare_core.valuation.predictions import Predictions


def _own_file(text: str) -> Any:
    return Option(metavar="FILE", help=text, rich_help_panel="Or score your own predictions")


def command(
    training: Annotated[
        Path | None, Argument(help="Your training table: features and a label.")
    ] = None,
    cases: Annotated[
        Path | None, Argument(help="The shared cases: an id and the same features.")
    ] = None,
    reward: Annotated[Path | None, Argument(help="Your package, or the reward.csv in it.")] = None,
    before: Annotated[
        Path | None, _own_file("Your model's predictions without the reward.")
    ] = None,
    after: Annotated[
        Path | None, _own_file("Its predictions after training on the reward.")
    ] = None,
    labels: Annotated[
        Path | None, _own_file("The true labels, unless those files hold them.")
    ] = None,
    label_column: Annotated[
        str | None, Option(metavar="COLUMN", help="Default: the one that the cases lack.")
    ] = None,
    test: Annotated[
        Path | None,
        Option(metavar="FILE", help="A labelled table to test on. Default: a fifth of yours."),
    ] = None,
    ignore: Ignore = None,
    keep: Keep = None,
    encoding: Encoding = None,
    seeds: Seeds = DEFAULT_SEEDS,
    alpha: Alpha = None,
    sweep: Annotated[str | None, Option(metavar="alpha", help="Try several weights α.")] = None,
    measure: options.MeasureName = None,
    as_json: options.Json = False,
) -> None:
    """Measure what one party of a real deal gains from its reward, on its own data.

    Give three tables to train a stand-in for your model, or --before and --after to score yours.
    """
    chosen = None if measure is None else measure_named(measure)
    trains = training or test or label_column or keep or sweep or alpha is not None
    if before and after and not trains:
        _compare(_read_both(before, after, labels, encoding), chosen, as_json=as_json)
        return
    if before or after or labels or not (training and cases and reward):
        raise InputError(
            "gain",
            "its inputs are incomplete, or mix its two uses.",
            "Give TRAINING, CASES and REWARD, or else only --before, --after and --labels.",
        )
    if sweep not in (None, "alpha"):
        raise InputError(f"--sweep {sweep}", "your reward is fixed.", "Only 'alpha' can vary.")
    question = Question(sweep, seeds=seeds, alpha=alpha)
    own, shared = read_table_file(training, encoding), read_table_file(cases, encoding)
    label = label_column or guess_label(own, shared)
    rewarded = open_reward(str(reward), read_path(reward), encoding)
    warn(rewarded.notes)
    tested = read_table_file(test, encoding) if test else None
    inputs = own_inputs(own, label, shared, rewarded, tested, ignore or (), keep or ())
    files, notes = inputs.files, inputs.notes
    if label_column is None:
        notes.insert(0, f"The label column is taken to be '{label}'; see --label-column.")
    with resumable(training.resolve(), reward.resolve(), question) as runner:
        answer = own_gain(files, question, runner)
        usual = own_default_measure(files)
        shown = measure_to_print(chosen, usual, answer.yardstick, as_json=as_json)
    report = report_in(answer, shown)
    print_answer(report, question, Terms().money, notes, as_json=as_json, features=inputs.columns)


def _read_both(before: Path, after: Path, labels: Path | None, encoding: str | None) -> Predictions:
    paths, encodings = [f"Before={before}", f"After={after}"], [encoding] if encoding else None
    try:
        both = Inputs(paths, [str(labels)] if labels else None, encoding=encodings).read().result()
    except InputError as error:  # its remedies are options that this command does not have
        raise InputError(error.place, error.cause, error.fix) from error
    if both.parties != ("Before", "After"):
        cause = f"they hold the predictions of {listing(both.parties)}."
        raise InputError("--before and --after", cause, "Give one model's predictions in each.")
    return both


def _compare(both: Predictions, chosen: Measure | None, *, as_json: bool) -> None:
    measure = chosen or default_measure(both)
    found = compare_own(both, measure)
    result = found.result
    if as_json:
        scores = {"score_before": found.before, "score_after": result.after, "gain": result.gain}
        party = {"name": "You", **wording.interval_fields(scores), "result": result.verdict}
        fields = measure_fields(measure, found.yardstick)
        print_json(
            {
                "parties": [party],
                "test_rows": result.rows,
                **fields,
                "warnings": list(both.warnings),
            }
        )
        return
    warn(both.warnings)
    say(
        f"{measure.title} goes from {wording.score_text(found.before, measure)} to "
        f"{wording.score_text(result.after, measure)}; the gain is "
        f"{wording.gain_text(result.gain)} points: {result.verdict}."
    )
    say(
        f"Brackets hold 95% intervals on {counted(result.rows, 'labelled case')}, which neither "
        f"model may have trained on. {found.yardstick.sentence(measure)}"
    )

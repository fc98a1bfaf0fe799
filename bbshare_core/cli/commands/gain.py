"""`bbshare gain`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from bbshare_core.cli import options
from bbshare_core.cli.output import warn
from bbshare_core.cli.training import (
    Alpha,
    Encoding,
    Ignore,
    Seeds,
    measure_to_print,
    print_answer,
    read_table_file,
    resumable,
)
from bbshare_core.deal.terms import Terms
from bbshare_core.errors import InputError
from bbshare_core.importing.files.containers import read_path
from bbshare_core.retraining.own_gain import (
    guess_label,
    open_reward,
    own_default_measure,
    own_gain,
    own_gain_files,
)
from bbshare_core.retraining.question import DEFAULT_SEEDS, Question
from bbshare_core.retraining.report import report_in
from bbshare_core.valuation.measures import measure_named


def command(
    training: Annotated[Path, Argument(help="Your training table: features and a label.")],
    cases: Annotated[Path, Argument(help="The shared cases: an id and the same features.")],
    reward: Annotated[Path, Argument(help="Your package, or the reward.csv in it.")],
    label_column: Annotated[
        str | None, Option(metavar="COLUMN", help="Default: the one that the cases lack.")
    ] = None,
    test: Annotated[
        Path | None,
        Option(metavar="FILE", help="A labelled table to test on. Default: a fifth of yours."),
    ] = None,
    ignore: Ignore = None,
    encoding: Encoding = None,
    seeds: Seeds = DEFAULT_SEEDS,
    alpha: Alpha = None,
    sweep: Annotated[str | None, Option(metavar="alpha", help="Try several weights α.")] = None,
    measure: options.MeasureName = None,
    as_json: options.Json = False,
) -> None:
    """Measure what one party of a real deal gains from its reward, on its own data."""
    if sweep not in (None, "alpha"):
        raise InputError(f"--sweep {sweep}", "your reward is fixed.", "Only 'alpha' can vary.")
    question = Question(sweep, seeds=seeds, alpha=alpha)
    chosen = None if measure is None else measure_named(measure)
    own, shared = read_table_file(training, encoding), read_table_file(cases, encoding)
    label = label_column or guess_label(own, shared)
    rewarded = open_reward(str(reward), read_path(reward))
    warn(rewarded.notes)
    tested = read_table_file(test, encoding) if test else None
    files, notes = own_gain_files(own, label, shared, rewarded, tested, ignore or ())
    if label_column is None:
        notes.insert(0, f"The label column is taken to be '{label}'; see --label-column.")
    with resumable(training.resolve(), reward.resolve(), question) as runner:
        answer = own_gain(files, question, runner)
        usual = own_default_measure(files)
        shown = measure_to_print(chosen, usual, answer.yardstick, as_json=as_json)
    print_answer(report_in(answer, shown), question, Terms().money, notes, as_json=as_json)

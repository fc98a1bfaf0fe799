"""`bbshare simulate`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option

from bbshare_core.cli import options
from bbshare_core.cli.data_tables import Encoding, Ignore, Keep, read_table_file, say_features
from bbshare_core.cli.output import print_json, print_table, say, warn
from bbshare_core.cli.training import measure_fields, measure_to_print, resumable
from bbshare_core.datasets.catalogue import CATALOGUE, TABLE
from bbshare_core.datasets.labelled_table import (
    TABLE_FILE,
    LabelledTable,
    encode_table,
    guess_label_and_party,
)
from bbshare_core.errors import InputError
from bbshare_core.retraining.intervals import Interval, score_interval
from bbshare_core.retraining.report import fallback_note
from bbshare_core.retraining.wording import interval_fields, score_text
from bbshare_core.retraining.yardstick import Yardstick, yardstick_of
from bbshare_core.simulation.collaboration import make_collaboration, simulate
from bbshare_core.simulation.manifest import Simulation, read_simulation
from bbshare_core.simulation.setup import Setup
from bbshare_core.simulation.splits import parse_classes
from bbshare_core.simulation.tasks import Outcome
from bbshare_core.storage.simulation_folder import is_simulation_folder, write_simulation_folder
from bbshare_core.valuation.measures import ACCURACY, Measure, default_measure, measure_named


def command(
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write the simulation to.")],
    dataset: Annotated[
        str,
        Option(metavar="NAME|FILE", help=f"{', '.join(CATALOGUE)}, or your own labelled table."),
    ] = "digits",
    split: Annotated[
        str | None,
        Option(
            metavar="classes|iid|dirichlet",
            help="Default: classes. For a table: by its party column, or else dirichlet.",
        ),
    ] = None,
    parties: Annotated[int | None, Option(help="The number of parties. Default: 5.")] = None,
    cases: Annotated[
        int | None, Option(metavar="T", help="Shared cases. Default: 5,000; 500 for digits.")
    ] = None,
    seed: Annotated[int, Option(help="Decides the split and the training.")] = 0,
    owns: Annotated[
        list[str] | None,
        Option(metavar="CLASSES", help="One party's classes, as in 0-3,7. Repeat it for each."),
    ] = None,
    concentration: Annotated[
        float, Option(help="For the Dirichlet split. A smaller value is more uneven.")
    ] = Setup.concentration,
    mixed_networks: Annotated[
        bool, Option("--mixed-networks", help="Give the parties the paper's five networks.")
    ] = False,
    epochs: Annotated[int | None, Option(help="Default: the data set's usual number.")] = None,
    label_column: Annotated[str | None, Option(metavar="COLUMN", help="Each row's label.")] = None,
    party_column: Annotated[str | None, Option(metavar="COLUMN", help="Each row's party.")] = None,
    ignore: Ignore = None,
    keep: Keep = None,
    encoding: Encoding = None,
    measure: options.MeasureName = None,
    as_json: options.Json = False,
) -> None:
    """Split a data set between parties, train each, and save their predictions as a deal."""
    _check_free(out)
    chosen = None if measure is None else measure_named(measure)
    table, notes = _table(dataset, label_column, party_column, ignore or [], keep or [], encoding)
    owners = table.parties if table else ()
    if not split and table and not owns:
        split = "column" if owners else "dirichlet"
    setup = Setup(
        TABLE if table else dataset,
        split or "classes",
        parties=Setup.parties if parties is None else parties,
        cases=cases,
        seed=seed,
        concentration=concentration,
        mixed_networks=mixed_networks,
        epochs=epochs,
    )
    if setup.split == "column":
        if not owners or parties not in (None, len(owners)):
            raise InputError(
                "--party-column",
                f"it names {len(owners)} parties." if owners else "none was given.",
                "Leave --parties out, or choose another --split.",
            )
        setup = replace(setup, parties=len(owners), names=owners)
    if owns:
        classes = table.classes if table else CATALOGUE[dataset].classes
        ownership = tuple(parse_classes(text, classes) for text in owns)
        setup = replace(setup, parties=parties or len(owns), ownership=ownership)
    files = {TABLE_FILE: table.to_bytes()} if table else {}
    with resumable(setup) as runner:
        collaboration = make_collaboration(setup, files, runner.progress)
        predictions, files = simulate(collaboration, files, runner)
        data, solos = collaboration.dataset, collaboration.solo_tasks
        yardstick = yardstick_of(data.labels[collaboration.rows.test], data.classes)
        shown = measure_to_print(chosen, default_measure(predictions), yardstick, as_json=as_json)
        outcomes = runner.train("Scoring", data, solos)  # it finds the models of `simulate` saved
        write_simulation_folder(out, predictions, files)
    if not table:
        (out / TABLE_FILE).unlink(missing_ok=True)  # left by an earlier simulation in this folder
    if shown not in yardstick.measures_of(outcomes.values()):
        shown, notes = ACCURACY, [*notes, fallback_note(shown, yardstick)]
    solo = {name: outcomes[task] for name, task in zip(predictions.parties, solos, strict=True)}
    columns = table.columns if table else None
    if as_json:
        fields = _fields(read_simulation(files), solo, shown, yardstick)
        print_json(fields | {"features": columns, "warnings": notes})
        return
    warn(notes)
    say_features(columns)
    scores = {name: score_interval(shown, outcome.tests) for name, outcome in solo.items()}
    _print(read_simulation(files), scores, shown, yardstick)
    say(f"Saved in {out}. Give that folder to `bbshare settle` or `bbshare retrain`.")


def _check_free(out: Path) -> None:
    taken = (out / "predictions.npz").exists() and not is_simulation_folder(out)
    if out.is_file() or taken:
        raise InputError(
            f"--out {out}",
            "it holds other predictions." if taken else "it is a file.",
            "Give a new folder, or that of a simulation to replace.",
        )


def _table(
    dataset: str,
    label: str | None,
    party: str | None,
    ignored: list[str],
    kept: list[str],
    encoding: str | None,
) -> tuple[LabelledTable | None, list[str]]:
    """Return the table that --dataset names, and notes on it, or None for a built-in data set."""
    path = Path(dataset)
    if dataset in CATALOGUE or not (path.suffix or path.is_file()):
        if label or party or ignored or kept or encoding or dataset == TABLE:
            raise InputError(f"--dataset {dataset}", "it is not a table.", "Give a table's path.")
        return None, []
    table, guesses = read_table_file(path, encoding), []
    columns = [column for column in table.frame.columns if column != party]
    likely_label, likely_party = guess_label_and_party(columns)
    if label is None:
        guesses.append(f"The label column is taken to be '{likely_label}'; see --label-column.")
    encoded, notes = encode_table(table, label or likely_label, party, ignored, kept)
    if party is None and likely_party in encoded.columns:
        guesses.append(f"'{likely_party}' is used as a feature; see --party-column.")
    return encoded, guesses + notes


def _fields(
    result: Simulation, solo: dict[str, Outcome], measure: Measure, yardstick: Yardstick
) -> dict[str, object]:
    lists = solo.items(), result.own_rows, result.divergences, result.vc_dims
    records = [
        {
            "name": name,
            "own_rows": own,
            **interval_fields(
                {
                    "test_accuracy": score_interval(ACCURACY, outcome.tests),
                    "test_score": score_interval(measure, outcome.tests),
                }
            ),
            "divergence": divergence,
            "vc_dim": vc_dim,
        }
        for (name, outcome), own, divergence, vc_dim in zip(*lists, strict=True)
    ]
    return {"parties": records, "cases": result.cases, **measure_fields(measure, yardstick)}


def _print(
    result: Simulation, scores: dict[str, Interval], measure: Measure, yardstick: Yardstick
) -> None:
    say(f"{result.description}.")
    rows = zip(scores.items(), result.own_rows, result.divergences, strict=True)
    print_table(
        ["Party", "Own rows", f"Test {measure.noun}", "Divergence"],
        (
            [name, f"{own:,}", score_text(score, measure), f"{divergence:.2f}"]
            for (name, score), own, divergence in rows
        ),
    )
    say(f"Brackets hold 95% intervals. {yardstick.sentence(measure)}")

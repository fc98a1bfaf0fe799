"""`bbshare simulate`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option

from bbshare_core.cli import options
from bbshare_core.cli.output import print_json, print_table, say, warn
from bbshare_core.cli.training import Ignore, read_sheet, resumable
from bbshare_core.datasets.catalogue import CATALOGUE, TABLE
from bbshare_core.datasets.encoding import encode_table, likely_columns
from bbshare_core.datasets.table import Table
from bbshare_core.errors import InputError
from bbshare_core.simulation.collaboration import deal_out, simulate
from bbshare_core.simulation.manifest import TABLE_FILE, read_simulation
from bbshare_core.simulation.setup import Setup
from bbshare_core.simulation.splits import parse_classes
from bbshare_core.storage.simulation_folder import is_simulation_folder, write_simulation_folder


def command(
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write the simulation to.")],
    dataset: Annotated[
        str,
        Option(metavar="NAME|FILE", help=f"{', '.join(CATALOGUE)}, or a labelled table of yours."),
    ] = "digits",
    split: Annotated[
        str | None,
        Option(
            metavar="classes|iid|dirichlet",
            help="Default: classes. For a table: by its party column, or else dirichlet.",
        ),
    ] = None,
    parties: Annotated[int | None, Option(help="How many. Default: 5.")] = None,
    cases: Annotated[
        int | None, Option(metavar="T", help="Shared cases. Default: 5,000; 500 for digits.")
    ] = None,
    seed: Annotated[int, Option(help="Decides the split and the training.")] = 0,
    owns: Annotated[
        list[str] | None,
        Option(metavar="CLASSES", help="One party's classes, as in 0-3,7. Repeat it for each."),
    ] = None,
    concentration: Annotated[
        float, Option(help="Of the Dirichlet split: smaller is more uneven.")
    ] = Setup.concentration,
    mixed_networks: Annotated[
        bool, Option("--mixed-networks", help="Give the parties the paper's five networks.")
    ] = False,
    epochs: Annotated[int | None, Option(help="Default: the data set's usual number.")] = None,
    label_column: Annotated[str | None, Option(metavar="COLUMN", help="Of a table.")] = None,
    party_column: Annotated[str | None, Option(metavar="COLUMN", help="Of a table.")] = None,
    ignore: Ignore = None,
    as_json: options.Json = False,
) -> None:
    """Deal a data set out to parties, train each, and save their predictions as a deal."""
    _check_free(out)
    table, notes = _table(dataset, label_column, party_column, ignore or [])
    owners = table.parties if table else ()
    usual = "classes" if owns or not table else "column" if owners else "dirichlet"
    setup = Setup(
        TABLE if table else dataset,
        split or usual,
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
        predictions, files = simulate(deal_out(setup, files, runner.watch), files, runner)
        write_simulation_folder(out, predictions, files)
    if not table:
        (out / TABLE_FILE).unlink(missing_ok=True)  # of an earlier simulation in this folder
    _print(predictions.parties, files, out, notes, as_json=as_json)


def _check_free(out: Path) -> None:
    taken = (out / "predictions.npz").exists() and not is_simulation_folder(out)
    if out.is_file() or taken:
        raise InputError(
            f"--out {out}",
            "it holds other predictions." if taken else "it is a file.",
            "Give a new folder, or that of a simulation to replace.",
        )


def _table(
    dataset: str, label: str | None, party: str | None, ignored: list[str]
) -> tuple[Table | None, list[str]]:
    path = Path(dataset)
    if dataset in CATALOGUE or not (path.suffix or path.is_file()):
        if label or party or ignored or dataset == TABLE:
            raise InputError(f"--dataset {dataset}", "it is not a table.", "Give a table's path.")
        return None, []
    sheet, guesses = read_sheet(path), []
    likely_label, likely_party = likely_columns([c for c in sheet.frame.columns if c != party])
    if label is None:
        guesses.append(f"The label column is taken to be '{likely_label}'; see --label-column.")
    if party is None and likely_party and likely_party not in (label, *ignored):
        guesses.append(f"'{likely_party}' is used as a feature; see --party-column.")
    table, notes = encode_table(sheet.frame, sheet.place, label or likely_label, party, ignored)
    return table, guesses + notes


def _print(
    parties: tuple[str, ...], files: dict[str, bytes], out: Path, notes: list[str], *, as_json: bool
) -> None:
    made = read_simulation(files)
    lists = parties, made.own_rows, made.test_accuracies, made.divergences, made.vc_dims
    rows = list(zip(*lists, strict=True))
    if as_json:
        keys = "name", "own_rows", "test_accuracy", "divergence", "vc_dim"
        records = [dict(zip(keys, row, strict=True)) for row in rows]
        print_json({"parties": records, "cases": made.cases, "warnings": notes})
        return
    warn(notes)
    say(f"{made.description}.")
    print_table(
        ["Party", "Own rows", "Test accuracy", "Divergence"],
        ([name, f"{own:,}", f"{right:.1%}", f"{far:.2f}"] for name, own, right, far, _ in rows),
    )
    say(f"Saved in {out}. Give that folder to `bbshare settle` or `bbshare retrain`.")

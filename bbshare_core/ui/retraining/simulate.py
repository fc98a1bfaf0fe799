"""The form that simulates a collaboration."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import streamlit as st

from bbshare_core.arrays import MAX_SEED
from bbshare_core.datasets.built_in import missing_files
from bbshare_core.datasets.catalogue import CATALOGUE, TABLE
from bbshare_core.datasets.labelled_table import (
    TABLE_FILE,
    LabelledTable,
    encode_table,
    guess_label_and_party,
    usual_features,
)
from bbshare_core.errors import listing
from bbshare_core.jobs.submit import submit_simulation
from bbshare_core.simulation.setup import MAX_EPOCHS, Setup
from bbshare_core.simulation.splits import default_cases, default_ownership, party_names
from bbshare_core.ui import state
from bbshare_core.ui.notices import errors_shown
from bbshare_core.ui.retraining.background import follow_simulations
from bbshare_core.ui.retraining.machine import show_machine, start_button
from bbshare_core.ui.retraining.uploads import choose_features, remembered, uploaded_table
from bbshare_core.ui.text import literal
from bbshare_core.valuation.predictions import MAX_PARTIES

_SPLITS = {
    "column": "By party column",
    "classes": "By class",
    "iid": "At random",
    "dirichlet": "Unevenly",
}


def simulate_panel() -> None:
    """Draw the simulation form, and the progress of the current deal's simulations."""
    st.caption(
        "Split a labelled data set between the parties and train a real model for each, in the "
        "background. The result opens as a new deal, whose parties can be retrained."
    )
    with errors_shown():
        _form()
    show_machine()
    follow_simulations()


def start_simulation(
    setup: Setup, files: Mapping[str, bytes] | None = None, title: str = ""
) -> None:
    """Queue a simulation, which this tab opens as a new deal called `title` when it ends."""
    state.check_room(sum(map(len, (files or {}).values())))
    run_id = submit_simulation(state.workspace(), state.current_draft(), setup, files, title)
    st.session_state["awaited simulation"] = run_id


def _form() -> None:
    titles = {name: entry.title for name, entry in CATALOGUE.items()} | {TABLE: "Your own table"}
    dataset = st.selectbox("Data set", titles, format_func=titles.__getitem__, width=280)
    table = None
    if dataset == TABLE:
        if (table := _own_table()) is None:
            return
        classes, rows = table.classes, len(table.labels)
    else:
        entry = CATALOGUE[dataset]
        classes, rows = entry.classes, entry.rows
        download = " It is downloaded first." if missing_files(dataset) else ""
        st.caption(entry.summary + download)
    setup = _sizes(dataset, rows, table)
    if setup.split == "classes":
        setup = _ownership(setup, classes)
    if start_button("Simulate"):
        start_simulation(setup, {TABLE_FILE: table.to_bytes()} if table else None)


def _own_table() -> LabelledTable | None:
    upload = uploaded_table(
        "A table with a label column",
        "simulated table",
        "One row per example. Features may be numbers or categories, and cells may be blank.",
    )
    if upload is None:
        return None
    columns = list(upload.frame.columns)
    label, party = guess_label_and_party(columns)
    left, right = st.columns(2)
    label = left.selectbox("Label column", columns, columns.index(label))
    party = right.selectbox(
        "Party column",
        columns,
        columns.index(party) if party else None,
        placeholder="None: split the rows",
    )
    usual = remembered("usual features", usual_features, upload, label, party)
    choice = choose_features([c for c in columns if c not in (label, party)], usual)
    table, notes = remembered("encoded", encode_table, upload, label, party, *choice)
    rows, features = table.features.shape
    size = f"{rows:,} rows, {features:,} features and {len(table.classes)} classes."
    kept = "The new deal holds this table, and so does any deal file saved from it."
    st.caption(literal(" ".join([size, *upload.notes, *notes, kept])))
    return table


def _sizes(dataset: str, rows: int, table: LabelledTable | None) -> Setup:
    owners = table.parties if table else ()
    splits = [split for split in _SPLITS if owners or split != "column"]
    split = st.segmented_control(
        "Split",
        splits,
        default="dirichlet" if table and not owners else splits[0],
        format_func=_SPLITS.__getitem__,
        required=True,
        help="At random is i.i.d. Unevenly divides each class by a Dirichlet draw.",
    )
    row = st.container(horizontal=True, vertical_alignment="bottom")
    parties = len(owners)
    if split != "column":
        parties = row.number_input("Parties", 2, MAX_PARTIES, 5, width=150)
    usual = default_cases(dataset, rows)
    cases = row.number_input("Shared cases, T", 1, rows, usual, max(1, usual // 5), width=170)
    seed = row.number_input("Seed", 0, MAX_SEED, 0, key="simulation seed", width=150)
    concentration = Setup.concentration
    if split == "dirichlet":
        meaning = "Small: each class goes to few parties. Large: nearly even."
        concentration = row.number_input(
            "Concentration", 0.01, 1_000.0, concentration, 0.1, help=meaning, width=170
        )
    with row.popover("Training"):
        epochs = st.number_input("Epochs", 1, MAX_EPOCHS, None, placeholder="The usual number")
        mixed = st.toggle("A different network for each party", help="The paper's five, in turn.")
    return Setup(
        dataset,
        split,
        parties,
        cases,
        seed,
        concentration,
        names=owners if split == "column" else None,
        mixed_networks=mixed,
        epochs=epochs,
    )


def _ownership(setup: Setup, classes: Sequence[str]) -> Setup:
    usual, labels = default_ownership(setup.parties, len(classes)), range(len(classes))
    st.caption("Tick the classes that each party owns. A class with several owners is divided.")
    edited = st.data_editor(
        {"party": list(range(1, setup.parties + 1))}
        | {str(label): [label in owned for owned in usual] for label in labels},
        column_config={"party": "Party", **{str(label): classes[label] for label in labels}},
        disabled=["party"],
        hide_index=True,
        key=f"ownership {setup.parties} {hash(tuple(classes))}",
        width="content",
    )
    ownership = tuple(
        tuple(label for label in labels if edited[str(label)][party])
        for party in range(setup.parties)
    )
    setup = replace(setup, ownership=ownership)
    names = party_names(setup, classes)
    text = f"The parties will be {listing(names, most=10)}."
    if unowned := [classes[label] for label in labels if not any(edited[str(label)])]:
        text += f" Nobody owns {listing(unowned)}, so no model will learn that."
    st.caption(literal(text))
    return setup

"""The forms that start a retraining of a simulated deal, or of one party's own files."""

import streamlit as st

from bbshare_core.errors import listing
from bbshare_core.jobs.submit import submit_own_gain, submit_retraining
from bbshare_core.retraining.own_gain import guess_label, own_features, own_inputs, unshared_columns
from bbshare_core.retraining.question import DEFAULT_SEEDS, MAX_SEEDS, Question
from bbshare_core.ui import state, widgets
from bbshare_core.ui.retraining.machine import start_button
from bbshare_core.ui.retraining.uploads import choose_features, remembered, uploaded_table
from bbshare_core.ui.text import literal

_BUTTONS = {
    None: "Retrain every party",
    "payment": "Sweep this party's payment",
    "alpha": "Sweep α",
    "cases": "Sweep the number of cases",
    "method": "Try every method",
}


def retraining_form(sweep: str | None, shown: str | None) -> str | None:
    """Draw the form, and return the id of the run that it just started, if any.

    `shown` is the party whose result is on the page, which becomes the default choice.
    """
    settlement = state.current_settlement()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        party = None
        if sweep in ("payment", "alpha"):
            parties = settlement.parties
            usual = parties.index(shown) if shown in parties else settlement.max_payments.argmax()
            party = parties[widgets.pick_party("Party", f"swept {sweep}", parties, usual)]
        clicked = start_button(_BUTTONS[sweep])
        question = _settings("deal", sweep, party)
    return (
        submit_retraining(state.workspace(), state.current_draft(), question) if clicked else None
    )


def own_gain_form() -> str | None:
    """Draw the form for one party's own files, and return the id of the run it just started."""
    st.caption(
        "This is for one party of a real deal. The files go to the computer that serves this page, "
        "so run bbshare on your own computer. A small network stands in for your model."
    )
    boxes = st.columns(2) + st.columns(2)
    with boxes[0]:
        training = uploaded_table("Your training table", "own training", "Features and a label.")
    with boxes[1]:
        cases = uploaded_table(
            "The shared cases' features", "own cases", "The same features, and a column “id”."
        )
    with boxes[2]:
        reward = uploaded_table(
            "Your reward", "own reward", "Your package, or the reward.csv in it.", reward=True
        )
    with boxes[3]:
        test = uploaded_table(
            "A test table (optional)", "own test", "Without it, a fifth of your rows are held out."
        )
    if not (training and cases and reward):
        return None
    columns = list(training.frame.columns)
    guess = columns.index(guess_label(training, cases))
    label = st.selectbox("Label column", columns, guess, width=200)
    given = training, label, cases, reward
    offered, usual = remembered("own features", own_features, *given)
    ignored, added = choose_features(offered, usual)
    kept = tuple(c for c in (*usual, *added) if c not in ignored)  # whatever the test table holds
    unshared = tuple(column for column in unshared_columns(training, cases) if column != label)
    inputs = remembered("own inputs", own_inputs, *given, test, (*ignored, *unshared), kept)
    tables = filter(None, [training, cases, reward, test])
    notes = [f"{table.name}: {note}" for table in tables for note in table.notes]
    if unshared:
        notes.append(f"Not used as features (the shared cases lack them): {listing(unshared)}.")
    notes += inputs.notes
    st.caption(literal(" ".join(notes)))
    with st.container(horizontal=True, vertical_alignment="center"):
        clicked = start_button("Measure my gain")
        question = _settings("own", "alpha" if st.toggle("Sweep α") else None, None)
    if not clicked:
        return None
    return submit_own_gain(state.workspace(), state.current_draft(), question, inputs.files, notes)


def _settings(key: str, sweep: str | None, party: str | None) -> Question:
    with st.popover("Settings", icon=":material/tune:"):
        seeds = st.number_input(
            "Seeds",
            1,
            MAX_SEEDS,
            DEFAULT_SEEDS,
            key=f"{key} seeds",
            help="How many times each model is trained. More seeds narrow the intervals.",
        )
        alpha = st.number_input(
            "α, the weight of the reward rows",
            0.0,
            1.0,
            None,
            0.05,
            key=f"{key} alpha",
            placeholder="Each party's α*",
            disabled=sweep == "alpha",
            help="If this is empty, each party uses the α* that minimises its bound, as estimated "
            "from the data. Edits on the Guarantee page do not affect it.",
        )
    return Question(sweep, party, seeds, None if sweep == "alpha" else alpha)

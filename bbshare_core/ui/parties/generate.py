"""The form that starts a deal on made-up predictions."""

from dataclasses import replace

import streamlit as st

from bbshare_core.arrays import MAX_SEED
from bbshare_core.errors import InputError
from bbshare_core.ui import state
from bbshare_core.ui.notices import errors_noted
from bbshare_core.valuation.generator import MIN_BASE_RATE, generate_features, generate_predictions
from bbshare_core.valuation.predictions import MAX_CASES, MAX_CLASSES, MAX_PARTIES, check_size

_TRAITS = {
    "Skill": "How good the best party is; the weakest has half its skill.",
    "Specialisation": "At 1, a party knows only its own classes.",
    "Confidence": "How sure the parties sound. It changes no vote.",
}


def generate_panel() -> None:
    """Ask for the generator's settings, and open a new deal on its predictions."""
    with st.form("generate", border=False):
        st.caption(
            "Made-up predictions and features, for asking “what if” before any real files exist."
        )
        sizes, traits, extras = st.columns(4), st.columns(3), st.columns(3)
        parties = sizes[0].number_input("Parties", 2, MAX_PARTIES, 5)
        cases = sizes[1].number_input("Cases", 1, MAX_CASES, 2_000, step=500)
        classes = sizes[2].number_input("Classes", 2, MAX_CLASSES, 6)
        seed = sizes[3].number_input("Seed", 0, MAX_SEED, 0)
        skill, specialisation, confidence = (
            column.slider(label, 0.0, 1.0, 0.6, 0.05, help=meaning)
            for column, (label, meaning) in zip(traits, _TRAITS.items(), strict=True)
        )
        own_skills = extras[0].text_input(
            "Each party's own skill",
            placeholder="Optional, as in 0.2, 0.4, 0.4, 0.6, 0.8",
            help="One number from 0 to 1 per party, instead of the slider. At 0 it knows nothing.",
        )
        percent = extras[1].number_input(
            "Base rate of the last class (%)",
            100 * MIN_BASE_RATE,
            100 * (1 - MIN_BASE_RATE),
            None,
            step=1.0,
            format="%g",
            placeholder="All classes equally common",
            help="For a rare outcome, try 2 classes and 5%. With a base rate, the parties act like "
            "real models: they seldom vote for a rare class, and often err on the same cases.",
        )
        labels = extras[2].number_input(
            "Labelled cases",
            0,
            MAX_CASES,
            None,
            step=100,
            placeholder="All",
            help="How many cases, picked at random, the host has a true label for.",
        )
        submitted = st.form_submit_button("Generate predictions", type="primary")
    if submitted:
        with errors_noted():
            check_size(parties, cases, classes, "generator")
            state.check_room(8 * parties * cases * classes)
            made = generate_predictions(
                parties,
                cases,
                classes,
                _skills(own_skills) or skill,
                specialisation,
                confidence,
                seed,
                base_rate=None if percent is None else round(percent / 100, 9),
                labels=labels,
            )
            deal = state.deal_on(f"Generated: {parties} parties, seed {seed}", made)
            state.open_new(replace(deal, features=generate_features(made, seed)))
        st.rerun()


def _skills(text: str) -> list[float]:
    try:
        return [float(word) for word in text.replace(",", " ").split()]
    except ValueError as error:
        fix = "Write one number per party, as in 0.3, 0.5, 0.8."
        raise InputError("each party's skill", "it is not a list of numbers.", fix) from error

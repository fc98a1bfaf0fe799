"""The choice of method, and its settings."""

from dataclasses import replace
from typing import Any

import streamlit as st

from bbshare_core.ui import state
from bbshare_core.ui.notices import alert
from bbshare_core.ui.text import literal
from bbshare_core.ui.widgets import bound
from bbshare_core.valuation.ensemble import Ensemble
from bbshare_core.valuation.methods.choice import (
    MAX_MWU_ROUNDS,
    METHODS,
    labels_for_learned,
    usable_methods,
)

# method: {setting: the arguments of its number box}
_SETTINGS: dict[str, dict[str, dict[str, Any]]] = {
    "knowledge": {
        "threshold": {
            "min_value": 0.0,
            "max_value": 1.0,
            "step": 0.05,
            "help": "A party votes on a case where its top probability is above this.",
        }
    },
    "mwu": {
        "rounds": {
            "min_value": 1,
            "max_value": MAX_MWU_ROUNDS,
            "help": "How often weight moves toward the parties nearest the ensemble.",
        }
    },
    "optimal": {
        "tolerance": {
            "min_value": 0.0,
            "max_value": 1.0,
            "step": 0.01,
            "help": "Parties this close to the best probability for the label share the case. "
            "It is not read while the regulariser is on.",
        },
        "regulariser": {
            "min_value": 0.0,
            "step": 0.01,
            "help": "Above 0, parties with similar predictions get more similar weights.",
        },
    },
}


def change_method(**changes: Any) -> None:
    """Set the name or a setting of the method in the scenario in hand."""
    terms = state.current_deal().terms
    if terms.method:
        state.set_terms(replace(terms, method=replace(terms.method, **changes)))


def method_choice(ensemble: Ensemble) -> None:
    method, predictions = ensemble.method, ensemble.predictions
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.segmented_control(
            "Method",
            usable_methods(predictions),
            required=True,
            size="large",
            **bound("method", method.name, lambda name: change_method(name=name)),
        )
        for setting in _SETTINGS.get(method.name, {}):
            _number_box(ensemble, setting)
    needy = (
        "" if predictions.label_count else " With labels, you can also choose optimal or learned."
    )
    st.caption(literal(METHODS[method.name] + needy))
    if method.name == "learned" and predictions.label_count < labels_for_learned(predictions):
        alert(
            "warning",
            f"'learned' has little to learn from: it wants {labels_for_learned(predictions):,} "
            f"labels or more, and this deal has {predictions.label_count:,}.",
        )


def _number_box(ensemble: Ensemble, setting: str) -> None:
    method = ensemble.method
    st.number_input(
        setting.capitalize(),
        width=150,
        format="%g",
        **_SETTINGS[method.name][setting],
        **bound(setting, getattr(method, setting), lambda x: change_method(**{setting: x})),
    )

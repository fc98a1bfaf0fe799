"""The choice of method, and its settings."""

from dataclasses import replace
from typing import Any

import streamlit as st

from bbshare_core.errors import listing
from bbshare_core.ui import state
from bbshare_core.ui.notices import alert
from bbshare_core.ui.text import literal
from bbshare_core.ui.widgets import bound
from bbshare_core.valuation.ensemble import Ensemble
from bbshare_core.valuation.methods.base import Setting
from bbshare_core.valuation.methods.choice import usable_methods
from bbshare_core.valuation.methods.registry import METHODS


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
        for setting in method.definition.settings:
            _setting_box(setting, method.settings[setting.name])
    advice = method.definition.advice
    if unusable := [name for name in METHODS if name not in usable_methods(predictions)]:
        advice += f" With labels, you can also choose {listing(unusable)}."
    st.caption(literal(advice))
    if predictions.label_count < (wanted := method.definition.labels_wanted(predictions)):
        alert(
            "warning",
            f"'{method.name}' has little to learn from: it needs about {wanted:,} labels to work "
            f"well, and this deal has {predictions.label_count:,}.",
        )


def _setting_box(setting: Setting, value: float) -> None:
    number = type(setting.default)
    st.number_input(
        setting.name.replace("_", " ").capitalize(),
        number(setting.minimum),
        None if setting.maximum is None else number(setting.maximum),
        step=number(setting.step),
        format="%g",
        help=setting.help,
        width=150,
        **bound(setting.name, number(value), lambda new: change_method(**{setting.name: new})),
    )

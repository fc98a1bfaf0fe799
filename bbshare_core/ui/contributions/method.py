"""The choice of method, and its settings."""

from typing import Any

import streamlit as st

from bbshare_core.deal.changes import Change
from bbshare_core.deal.term_changes import SetMethod, UseDefaultMethod
from bbshare_core.errors import listing
from bbshare_core.ui import state
from bbshare_core.ui.notices import alert
from bbshare_core.ui.text import literal
from bbshare_core.ui.widgets import bound, change_button
from bbshare_core.valuation.ensemble import Ensemble
from bbshare_core.valuation.methods.base import Setting
from bbshare_core.valuation.methods.choice import Method, usable_methods
from bbshare_core.valuation.methods.registry import METHODS


def change_method(**fields: Any) -> None:
    """Choose the method's name or a setting by hand, in the scenario being viewed."""
    state.apply(SetMethod(state.scenario_id(), fields))


def method_choice(ensemble: Ensemble) -> None:
    """Show the methods to choose from, and the current one's settings and advice."""
    method, predictions = ensemble.method, ensemble.predictions
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.segmented_control(
            "Method",
            usable_methods(predictions),
            required=True,
            size="large",
            wrap=True,
            **bound("method", method.name, lambda name: change_method(name=name)),
        )
        for setting in method.definition.settings:
            _setting_box(setting, method.settings[setting.name])
    advice = method.definition.advice
    lacks = {name: each.lacks(predictions) for name, each in METHODS.items()}
    if not predictions.label_count:
        advice += f" With labels, you can also choose {listing(n for n in lacks if lacks[n])}."
    else:
        advice += "".join(f" '{name}' needs {what}." for name, what in lacks.items() if what)
    st.caption(literal(advice))
    _origin(method)
    if predictions.label_count < (wanted := method.definition.labels_wanted(predictions)):
        alert(
            "warning",
            f"'{method.name}' has little to learn from: it needs about {wanted:,} labels to work "
            f"well, and this deal has {predictions.label_count:,}.",
        )


def _origin(method: Method) -> None:
    """Say whether the method will follow the labels, and let the user switch that."""
    chosen = state.current_deal().chosen
    text, button = "This is the default for these labels, and may change with them.", "Keep it"
    change: Change = SetMethod(chosen.id, {})
    if chosen.method and chosen.method_by_hand:
        text, button = "This method stays as chosen when the labels change.", "Use the default"
        change = UseDefaultMethod(chosen.id)
        if chosen.method.name != method.name:
            text = f"You chose '{chosen.method.name}', which applies again once it can run."
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(literal(text), width="content")
        change_button(button, change, size="small")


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

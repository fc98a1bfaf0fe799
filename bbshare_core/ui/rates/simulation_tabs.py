"""The two tabs that simulate future rows like today's."""

from dataclasses import replace
from functools import partial

import streamlit as st

from bbshare_core.charts.rates import convergence_chart, online_chart
from bbshare_core.rates.bayes.online import RULES, Schedule
from bbshare_core.rates.bayes.study import Study
from bbshare_core.rates.setup import RatesSetup
from bbshare_core.ui import widgets
from bbshare_core.ui.notices import alert, errors_noted
from bbshare_core.ui.rates import inputs

# field of Schedule: (label, maximum, help)
_SETTINGS = {
    "rounds": ("Rounds", 100, None),
    "start": ("Rows at the start", 1_000, "From each party, before the first round."),
    "step": ("Minimum rows per round", 200, "From the party that needs fewest."),
    "cap": ("Maximum rows per round", 500, "No party is asked for more."),
}


def convergence_tab(setup: RatesSetup, study: Study) -> None:
    """Draw how the gaps between the parties' values develop if all supply equal numbers of rows."""
    with st.spinner("Simulating"):
        convergence = inputs.convergence_of(setup.inputs, setup.seed)
    ends = convergence.reference[-1]
    first, last = (study.parties[int(party)] for party in (ends.argmax(), ends.argmin()))
    gap = ends.max() - ends.min()
    if not convergence.has_limit:
        widgets.lead(
            "Here the gaps need not settle, because some party's rows cannot determine the whole "
            f"model. With {convergence.counts[-1]:,} rows each, expect {first} to be {gap:.2f} "
            f"nats ahead of {last}."
        )
    elif gap < 0.005:
        widgets.lead("If all parties supply the same number of rows, their values end up equal.")
    else:
        widgets.lead(
            f"Equal numbers of rows never make the values equal: however many all supply, {first} "
            f"ends up {gap:.2f} nats ahead of {last}."
        )
    dashes = "the limit" if convergence.has_limit else "what to expect on average"
    widgets.chart(
        convergence_chart(study.parties, convergence),
        "Gaps in Shapley value as the rows grow",
        f"Simulated {len(convergence.gaps)} times with rows like today's. Solid lines are medians, "
        f"bands hold the middle 80%, and dashed lines are {dashes}.",
    )
    _again(setup)


def online_tab(setup: RatesSetup, study: Study) -> None:
    """Draw the online procedure under each of the three rules, with its settings."""
    answer, schedule = st.container(), setup.schedule
    if schedule == Schedule():  # a model with many parameters needs more rows at the start
        schedule = replace(schedule, start=max(schedule.start, len(study.parameters) + 5))

    def adjust(field: str, value: int) -> None:
        inputs.change(schedule=replace(schedule, **{field: value}))

    with st.container(horizontal=True, vertical_alignment="bottom"):
        for field, (title, most, explanation) in _SETTINGS.items():
            binding = widgets.bound(
                f"rates {field}", getattr(schedule, field), partial(adjust, field)
            )
            st.number_input(title, 1, most, help=explanation, width=160, **binding)
        _again(setup)
    with st.spinner("Simulating"):
        online = inputs.online_of(setup.inputs, schedule, setup.seed)
    rounds = len(online.histories["solver"].counts) - 1
    spreads = {rule: f"{online.histories[rule].final_spread:.2f}" for rule in RULES}
    with answer:
        widgets.lead(
            f"After {rounds} simulated rounds, the highest and lowest values are "
            f"{spreads['solver']} nats apart under our solver, {spreads['determinant']} under the "
            f"determinant rule and {spreads['equal']} with equal counts. Smaller is fairer."
        )
        for warning in online.warnings:
            alert("warning", warning)
    picture = st.container()
    last_round = st.slider("Show up to round", 0, rounds, rounds)
    with picture:
        widgets.chart(
            online_chart(study.parties, online, last_round),
            "Three ways to ask for rows",
            "Each round estimates what a row of each party is worth from the rows so far, then "
            "asks for more. The determinant rule judges each party alone, which is exact only for "
            "two; our solver also counts what they have in common. Lines that meet at 0 are fair.",
        )


def _again(setup: RatesSetup) -> None:
    redraw = errors_noted()(lambda: inputs.change(seed=setup.seed + 1))
    st.button("Simulate again", icon=":material/casino:", on_click=redraw)

"""The Plan tab: the targets, the plan's table and charts, and the buttons that open a deal."""

from typing import Any

import numpy as np
import streamlit as st

from bbshare_core.arrays import Floats
from bbshare_core.charts.rates import rows_chart, shares_chart
from bbshare_core.rates.bayes.plan import Plan, target_shares
from bbshare_core.rates.bayes.planning_game import MAX_COUNT
from bbshare_core.rates.bayes.study import Study
from bbshare_core.rates.report import plan_columns, plan_rows
from bbshare_core.rates.setup import RatesSetup
from bbshare_core.reports.spreadsheet import csv_bytes
from bbshare_core.storage.attachments import with_attachment
from bbshare_core.ui import navigation, state, widgets
from bbshare_core.ui.notices import errors_shown, notify
from bbshare_core.ui.rates import inputs
from bbshare_core.ui.rates.grid import Cells, grid, names_column, number_column
from bbshare_core.ui.widgets import download_button
from bbshare_core.valuation.contributions import typed_shares


def plan_tab(setup: RatesSetup, study: Study, plan: Plan | None) -> None:
    """Draw the tab. Without a `plan`, it shows only the choices that may lead to one."""
    with st.container():
        _choices(setup, study, plan)
    if plan:
        _table(plan)
    with errors_shown():
        _actions(setup, study, plan)
    if not plan:
        return
    left, right = widgets.cells()
    with left:
        widgets.chart(
            rows_chart(plan),
            "Rows",
            "Each further row adds less than the one before, so a small rise in share can take "
            "many rows, above all from a party whose rows are noisy or like the others'.",
        )
    with right:
        widgets.chart(
            shares_chart(plan),
            "Shares",
            f"The highest and lowest values are {np.ptp(plan.values_today):.2f} nats (units of "
            f"learning) apart today, and {np.ptp(plan.values_after):.2f} after. Percentages "
            "drift towards equal as rows grow, even while that gap stays.",
        )


def _choices(setup: RatesSetup, study: Study, plan: Plan | None) -> None:
    standing, targets = study.standing, setup.targets_for(study.parties)
    today = [round(100 * share, 1) for share in standing.shares_at(standing.counts).tolist()]
    rows = int((plan.counts_after if plan else standing.counts).sum())

    def aim(chosen: bool) -> None:
        inputs.change(targets=tuple(zip(study.parties, today, strict=True)) if chosen else ())

    def horizon(fixed: bool) -> None:
        inputs.change(total=min(2 * rows, MAX_COUNT) if fixed else None)

    def retarget(cells: Cells) -> None:
        chosen = {party: share or 0 for party, share in zip(study.parties, cells[1], strict=True)}
        target_shares(study.parties, chosen)
        inputs.change(targets=tuple(chosen.items()))

    with st.container(horizontal=True, gap="medium", vertical_alignment="bottom"):
        binding = widgets.bound("rates aim", bool(targets), aim)
        _switch("Aim for", "Equal shares", "Chosen shares", binding)
        binding = widgets.bound("rates horizon", setup.total is not None, horizon)
        _switch("Reach them with", "The fewest extra rows", "A set total", binding)
        if setup.total is not None:
            st.number_input(
                "Total rows, including today's",
                1,
                MAX_COUNT,
                step=100,
                width=200,
                **widgets.bound("rates total", setup.total, lambda n: inputs.change(total=n)),
            )
    if targets:
        shares = [targets[party] for party in study.parties]
        column = number_column("Target (edit; scaled to sum to 100%)", shares, min_value=0)
        with st.container(width=520):
            grid("Target shares", [names_column("Party", study.parties), column], retarget)


def _switch(label: str, off: str, on: str, binding: dict[str, Any]) -> None:
    titles = {False: off, True: on}
    st.segmented_control(label, titles, format_func=titles.__getitem__, required=True, **binding)


def _table(plan: Plan) -> None:
    widgets.table(plan_columns(plan))
    st.caption(
        "The ongoing rate is a party's part of each further batch of rows. The plan assumes that "
        "future rows are like today's, so plan again as they arrive."
    )


def _actions(setup: RatesSetup, study: Study, plan: Plan | None) -> None:
    explanation = "Opens a new deal with these shares. The current deal stays as it is."
    with st.container(horizontal=True):
        if st.button("Use today's shares in Payments", type="primary", help=explanation):
            _open_deal(setup, study, "today", study.standing.shares_at(study.standing.counts))
        if plan is None:
            return
        if st.button("Use the shares after the plan", help=explanation):
            _open_deal(setup, study, "after the plan", plan.shares_after)
        download_button(
            "Download the plan", lambda: csv_bytes(plan_rows(plan)), "data-rates-plan.csv"
        )


def _open_deal(setup: RatesSetup, study: Study, when: str, shares: Floats) -> None:
    """Open the shares as a new deal, with a copy of this page's inputs to show their origin."""
    source = typed_shares(dict(zip(study.parties, shares.tolist(), strict=True)))
    deal = with_attachment(state.deal_on(f"Data rates: shares {when}", source), setup)
    state.open_new(deal, [state.files().get(t.digest, t.name) for t in setup.inputs.tables])
    notify("success", "These shares are now a new deal. The earlier deal is kept.")
    navigation.go_to("payments")

"""The plan: its targets, its table, and the way on to a deal."""

import streamlit as st

from bbshare_core.arrays import Floats
from bbshare_core.charts.rates import rows_chart, shares_chart
from bbshare_core.rates.bayes.plan import Plan, target_shares
from bbshare_core.rates.bayes.planning import MAX_COUNT
from bbshare_core.rates.bayes.study import Study
from bbshare_core.rates.report import plan_columns, plan_rows
from bbshare_core.rates.setup import Setup
from bbshare_core.reports.spreadsheet import csv_bytes
from bbshare_core.ui import navigation, state, widgets
from bbshare_core.ui.notices import errors_shown, notify
from bbshare_core.ui.rates import inputs
from bbshare_core.ui.rates.grid import Cells, grid, names_column, number_column
from bbshare_core.valuation.contributions import typed_shares


def plan_tab(setup: Setup, study: Study, plan: Plan | None) -> None:
    """Without a plan, only the choices that may lead to one."""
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
            f"The highest and lowest values are {_spread(plan.values_today)} nats (units of "
            f"learning) apart today, and {_spread(plan.values_after)} after. Percentages drift "
            "towards equal as rows grow, even while that gap stays.",
        )


def _spread(values: Floats) -> str:
    return f"{values.max() - values.min():.2f}"


def _choices(setup: Setup, study: Study, plan: Plan | None) -> None:
    standing, targets = study.standing, setup.targets_for(study.parties)
    today = [round(100 * share, 1) for share in standing.shares_at(standing.counts).tolist()]
    rows = int((plan.counts_after if plan else standing.counts).sum())

    def aim(kind: str) -> None:
        chosen = zip(study.parties, today, strict=True)
        inputs.change(targets=tuple(chosen) if kind == "Chosen shares" else ())

    def horizon(kind: str) -> None:
        inputs.change(total=min(2 * rows, MAX_COUNT) if kind == "A set total" else None)

    def retarget(cells: Cells) -> None:
        chosen = {party: share or 0 for party, share in zip(study.parties, cells[1], strict=True)}
        target_shares(study.parties, chosen)
        inputs.change(targets=tuple(chosen.items()))

    with st.container(horizontal=True, gap="medium", vertical_alignment="bottom"):
        st.segmented_control(
            "Aim for",
            ["Equal shares", "Chosen shares"],
            required=True,
            **widgets.bound("rates aim", "Chosen shares" if targets else "Equal shares", aim),
        )
        kinds = ["The fewest extra rows", "A set total"]
        st.segmented_control(
            "Reach them with",
            kinds,
            required=True,
            **widgets.bound("rates horizon", kinds[setup.total is not None], horizon),
        )
        if setup.total is not None:
            st.number_input(
                "Rows in all, with today's",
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


def _table(plan: Plan) -> None:
    widgets.table(plan_columns(plan))
    st.caption(
        "The ongoing rate is a party's part of each further batch of rows. The plan takes future "
        "rows to be like today's, so plan again as they arrive."
    )


def _actions(setup: Setup, study: Study, plan: Plan | None) -> None:
    explanation = "Opens a new deal with these shares. The deal in hand stays as it is."
    with st.container(horizontal=True):
        if st.button("Use today's shares in Payments", type="primary", help=explanation):
            _open_deal(setup, study, "today", study.standing.shares_at(study.standing.counts))
        if plan is None:
            return
        if st.button("Use the shares after the plan", help=explanation):
            _open_deal(setup, study, "after the plan", plan.shares_after)
        st.download_button(
            "Download the plan",
            csv_bytes(plan_rows(plan)),
            "data-rates-plan.csv",
            "text/csv",
            icon=":material/download:",
            on_click="ignore",
        )


def _open_deal(setup: Setup, study: Study, when: str, shares: Floats) -> None:
    """This page's inputs go along, so that the new deal shows where its shares came from."""
    tables = inputs.store().contents(setup)
    state.check_room(sum(map(len, tables)))
    source = typed_shares(dict(zip(study.parties, shares.tolist(), strict=True)))
    state.start_deal(f"Data rates: shares {when}", source)
    inputs.store().save(setup, tables)
    notify("success", "These shares are now a new deal. The earlier deal is kept.")
    navigation.go_to("payments")

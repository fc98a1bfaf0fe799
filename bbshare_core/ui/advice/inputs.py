"""What the advice rests on: each party's point value and cost, and its gains."""

from functools import partial
from math import nan
from typing import Literal

import streamlit as st

from bbshare_core.jobs.deal_gains import DealGains
from bbshare_core.reports.gains_file import read_gains
from bbshare_core.storage.worth import SetStake, TypeGains, UseTypedGains
from bbshare_core.ui import navigation, state, widgets
from bbshare_core.ui.file_widgets import encoding_box, file_box
from bbshare_core.ui.text import literal

_MOST_IN_SIGHT = 6
_WIDTHS = (3, 4, 4)
# Streamlit's step buttons, and its least width of a column, leave a narrow card no room.
_ROOM_FOR_AMOUNTS = """<style>
.st-key-stakes [data-testid^=stNumberInputStep] { display: none; }
.st-key-stakes [data-testid=stColumn] { min-width: 0; }
</style>"""
_TYPED_PARTS = (0.05, 0.25, 1)  # of the cases: the numbers of rows that the empty table offers
_STAKES: dict[Literal["point_values", "costs"], str] = {
    "point_values": "Point value",
    "costs": "Cost",
}


def stake_inputs(gains: DealGains) -> None:
    """Ask for each party's point value and cost."""
    parties, currency = gains.deal.source.parties, gains.deal.terms.currency
    unit = gains.unit.replace("points", "point")
    caption = (
        f"The point value is what one {unit} is worth to a party. Its cost is that of taking part: "
        "work, risk, a lost lead."
    )
    with st.card("What is at stake for each party", caption=literal(caption), border=True):
        rows = st.container(
            height=380 if len(parties) > _MOST_IN_SIGHT else "content",
            border=False,
            gap="xsmall",
            key="stakes",
        )
        st.html(_ROOM_FOR_AMOUNTS)
        for column, title in zip(
            rows.columns(_WIDTHS, wrap=False)[1:], _STAKES.values(), strict=True
        ):
            column.caption(f"{title}, {currency}" if currency else title)
        for party, label in zip(parties, widgets.party_labels(parties), strict=True):
            name, *boxes = rows.columns(_WIDTHS, vertical_alignment="center", wrap=False)
            name.markdown(literal(label))
            for box, (kind, title) in zip(boxes, _STAKES.items(), strict=True):
                box.number_input(
                    f"{title} of {literal(party)}",
                    min_value=0.0,
                    value=None,
                    step=1.0,
                    format="%g",
                    placeholder="0",
                    label_visibility="collapsed",
                    **widgets.bound(
                        f"{kind} {party!r}",
                        getattr(gains.worth, kind).get(party),
                        partial(_set_stake, kind, party),
                        required=False,
                    ),
                )
        for party, budget in gains.worth.budgets.items():
            if party in parties:
                row = st.container(horizontal=True, vertical_alignment="center")
                text = f"{party} shared a budget of {gains.deal.terms.money(budget)} for advice."
                row.caption(literal(text), width="stretch")
                with row:
                    change = SetStake("budgets", party, None)
                    widgets.change_button("Ignore it", change, f"ignore budget {party!r}")
        st.caption(
            "These are private: no document or deal file holds them. But anyone who opens this "
            "deal in the dashboard sees them, and anyone who knows the gains may be able to work "
            "out a point value from the suggested price."
        )


def _set_stake(kind: Literal["point_values", "costs"], party: str, amount: float | None) -> None:
    state.apply(SetStake(kind, party, amount))


def gain_inputs(gains: DealGains) -> None:
    """Let the user choose between measured and typed gains, and type or load the latter."""
    with st.card("What rows gain each party", caption=literal(gains.source), border=True):
        if gains.measured:
            st.segmented_control(
                "Gains",
                ["Measured", "Typed"],
                required=True,
                label_visibility="collapsed",
                **widgets.bound(
                    "gain source",
                    "Typed" if gains.are_typed else "Measured",
                    lambda choice: state.apply(UseTypedGains(choice == "Typed")),
                ),
            )
        if gains.are_typed:
            _typed(gains)
        else:
            _measured(gains)
        if gains.deal.predictions:
            navigation.link(
                "retraining", "See the curves" if gains.measured else "Measure them instead"
            )


def _sizes(gains: DealGains) -> list[int]:
    return sorted({max(1, round(part * gains.deal.source.cases)) for part in _TYPED_PARTS})


def _measured(gains: DealGains) -> None:
    curves = gains.curves
    widgets.table(
        {"Party": list(curves)}
        | {
            f"{rows:,} rows": [f"{curve.at(rows):.1f}" for curve in curves.values()]
            for rows in _sizes(gains)
        }
    )


def _typed(gains: DealGains) -> None:
    source, typed = gains.deal.source, gains.worth.typed_gains
    used = {rows for party in source.parties for rows in typed.get(party, {})}
    sizes = {f"{rows:,} rows": rows for rows in sorted({*_sizes(gains), *used})}

    def edit(edits: widgets.Edits) -> None:
        by_party = {source.parties[row]: cells for row, cells in edits.items()}
        state.apply(
            TypeGains({p: {sizes[c]: x for c, x in own.items()} for p, own in by_party.items()})
        )

    def load(files: list[tuple[str, bytes]]) -> None:
        encoding = st.session_state.get("gains encoding")
        loaded = read_gains(*files[0], source.parties, source.cases, encoding)
        state.apply(TypeGains(loaded, afresh=True))

    widgets.editable_table(
        "typed gains",
        {"Party": widgets.party_labels(source.parties)}
        | {
            title: [typed.get(p, {}).get(rows, nan) for p in source.parties]
            for title, rows in sizes.items()
        },
        edit,
        disabled=["Party"],
        column_config={title: st.column_config.NumberColumn(format="%.2f") for title in sizes},
        placeholder="–",
    )
    st.caption(
        "Double-click a cell, and type the points that so many rows would gain. One cell per "
        "party is enough."
    )
    file_box("Or load a table with the columns party, rows and points", "gains file", load)
    encoding_box("Text encoding", key="gains encoding", width=200)

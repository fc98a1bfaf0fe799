"""The pieces that every page is built from."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, SupportsIndex

import streamlit as st

from bbshare_core.ui.html_table import cell, show_table
from bbshare_core.ui.notices import alert, errors_noted, errors_shown
from bbshare_core.ui.text import literal

if TYPE_CHECKING:
    from plotly.graph_objects import Figure
    from streamlit.delta_generator import DeltaGenerator


def lead(answer: str) -> None:
    """The page's answer in one plain sentence, straight under its title."""
    st.markdown(literal(answer), anchors=False)


def cells(count: int = 2, narrowest: int = 400) -> list["DeltaGenerator"]:
    """Equal columns, which go under each other where they would be narrower than so many pixels."""
    grid = st.grid(count, min_column_width=narrowest)
    return [grid.container(height="stretch") for _ in range(count)]


def headline(numbers: Mapping[str, str | tuple[str, str]]) -> None:
    """A row of cards: {label: value, or (value, explanation)}, all plain text."""
    for column, (label, entry) in zip(cells(len(numbers), 200), numbers.items(), strict=True):
        value, explanation = entry if isinstance(entry, tuple) else (entry, "")
        column.metric(
            literal(label),
            literal(value),
            help=literal(explanation) or None,
            border=True,
            height="stretch",
        )


def chart(figure: "Figure", title: str, caption: str = "", key: str | None = None) -> None:
    """A figure in a card, with plain text for its title and for how to read it."""
    with st.card(literal(title), caption=literal(caption) or None, border=True):
        config = {"displaylogo": False, "modeBarButtons": [["toImage", "resetScale2d"]]}
        st.plotly_chart(figure, key=f"chart {key or title}", config=config, alt=title)


def warnings_box(warnings: Iterable[str]) -> None:
    """One or two warnings in full; more of them behind a fold."""
    texts = list(warnings)
    with st.expander(f"{len(texts)} notes on the inputs") if len(texts) > 2 else st.container():
        for text in texts:
            alert("warning", text)


def bound(key: str, value: object, apply: Callable[[Any], object]) -> dict[str, Any]:
    """Arguments that tie a widget to state kept elsewhere: `st.toggle("On", **bound(...))`.

    The widget always shows `value`. An edit calls `apply` before the page is drawn; if that
    refuses it, the message is shown and the widget springs back.
    """
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return {"key": key, "on_change": errors_noted()(lambda: apply(st.session_state[key]))}


def pick_party(label: str, key: str, parties: Sequence[str], default: SupportsIndex = 0) -> int:
    """The position of a chosen party. The choice starts afresh when the parties change."""
    name = st.selectbox(
        label, parties, int(default), key=f"{key} {hash(tuple(parties))}", width=380
    )
    return parties.index(name)


def table(columns: Mapping[str, Sequence[str]], left: int = 1) -> None:
    """Plain text by column. The first `left` columns hold words; the rest align to the right."""
    kinds = ["words" if position < left else "number" for position in range(len(columns))]
    rows = (map(cell, row, kinds) for row in zip(*columns.values(), strict=True))
    show_table(list(zip(columns, kinds, strict=True)), rows)


def lazy_tabs(key: str, panels: Mapping[str, Callable[..., object]], *arguments: object) -> None:
    """Tabs by title, of which only the open one is computed. Its panel gets `arguments`."""
    tabs = st.tabs(list(panels), key=key, on_change="rerun")
    for tab, panel in zip(tabs, panels.values(), strict=True):
        if tab.open:
            with tab, errors_shown():
                panel(*arguments)


def lazy_fold(title: str, panel: Callable[..., object], *arguments: object) -> None:
    """An expander whose panel is computed only while it is open."""
    fold = st.expander(title, key=f"fold {title}", on_change="rerun")
    if fold.open:
        with fold, errors_shown():
            panel(*arguments)

"""The pieces that every page is built from."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, SupportsIndex

import streamlit as st

from bbshare_core.deal.changes import Change
from bbshare_core.ui import state
from bbshare_core.ui.html_table import cell, show_table
from bbshare_core.ui.notices import alert, errors_noted, errors_shown
from bbshare_core.ui.text import literal

if TYPE_CHECKING:
    from plotly.graph_objects import Figure
    from streamlit.delta_generator import DeltaGenerator

Edits = dict[int, dict[str, Any]]  # {row: {column: new value}}


def lead(answer: str) -> None:
    """Show plain text as a paragraph, such as the answer that a page leads with."""
    st.markdown(literal(answer), anchors=False)


def cells(count: int = 2, narrowest: int = 400) -> list["DeltaGenerator"]:
    """Return equal columns, which stack if they would be narrower than `narrowest` pixels."""
    grid = st.grid(count, min_column_width=narrowest)
    return [grid.container(height="stretch") for _ in range(count)]


def headline(numbers: Mapping[str, str | tuple[str, str]]) -> None:
    """Show a row of cards: {label: value, or (value, explanation)}, all plain text."""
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
    """Show a figure in a card, with a plain-text title and a caption on how to read it."""
    with st.card(literal(title), caption=literal(caption) or None, border=True):
        config = {"displaylogo": False, "modeBarButtons": [["toImage", "resetScale2d"]]}
        st.plotly_chart(figure, key=f"chart {key or title}", config=config, alt=title)


def warnings_box(warnings: Iterable[str]) -> None:
    """Show one or two warnings in full, and a longer list in an expander."""
    texts = list(warnings)
    with st.expander(f"{len(texts)} notes on the inputs") if len(texts) > 2 else st.container():
        for text in texts:
            alert("warning", text)


def scoped(name: str) -> str:
    """Return a widget key that belongs to the deal and the scenario being viewed.

    If the tab moves to another one, a late click or half-typed text then cannot act on it.
    """
    return f"{name} of {state.current_draft().id} {state.scenario_id()}"


def numbered(name: str) -> str:
    """Return a widget key that stays the same until `replace_widget` is called for `name`."""
    return f"{name} {st.session_state.get(f'{name} replacements', 0)}"


def replace_widget(name: str) -> None:
    counter = f"{name} replacements"
    st.session_state[counter] = st.session_state.get(counter, 0) + 1


def bound(name: str, value: object, apply: Callable[[Any], object]) -> dict[str, Any]:
    """Return arguments that tie a widget to state kept elsewhere: `st.toggle("On", **bound(...))`.

    The widget always shows `value`. An edit calls `apply` before the page is drawn; if that
    refuses it, the message is shown and the widget returns to `value`.
    """
    # A widget that must show another value is replaced. The browser could otherwise send the old
    # value back with its next click, and that would count as an edit.
    if st.session_state.get(scoped(numbered(name)), value) != value:
        replace_widget(name)
    key = scoped(numbered(name))
    st.session_state.setdefault(key, value)
    return {"key": key, "on_change": errors_noted()(lambda: apply(st.session_state[key]))}


def change_button(label: str, change: Change, key: str = "", **options: Any) -> None:
    """Show a button that applies `change` to the current deal. `options` go to `st.button`."""
    apply = errors_noted()(state.apply)
    st.button(label, scoped(key or label), on_click=apply, args=(change,), **options)


def confirmed_button(label: str, question: str, act: Callable[[], None], **options: Any) -> None:
    """Show a button that asks `question` before it calls `act`. `options` go to `st.popover`."""
    key = scoped(f"{label} {state.current_draft().status.revision}")  # any change closes it
    with st.popover(label, key=key, **options):
        lead(question)
        st.button(
            f"Yes, {label.lower()}", f"{key} yes", type="primary", on_click=errors_noted()(act)
        )


def download_button(label: str, make: Callable[[], bytes], file_name: str, **options: Any) -> None:
    """Show a button that downloads what `make` returns when it is clicked."""
    icon = ":material/download:"
    st.download_button(label, make, file_name, icon=icon, on_click="ignore", **options)


def editable_table(
    name: str, columns: dict[str, Any], apply: Callable[[Edits], object], **options: Any
) -> None:
    """Show `columns` in a data editor that is tied to state kept elsewhere, as `bound` does.

    An edit calls `apply` with the edited cells only. `options` are those of `st.data_editor`.
    """
    # An editor lays its edits over the data that it is given, so new data needs a new key.
    key = scoped(f"{numbered(name)} {hash(str(columns))}")

    @errors_noted()
    def edited() -> None:
        replace_widget(name)
        apply({int(row): cells for row, cells in st.session_state[key]["edited_rows"].items()})

    st.data_editor(columns, key=key, on_change=edited, hide_index=True, **options)


def pick_party(label: str, key: str, parties: Sequence[str], default: SupportsIndex = 0) -> int:
    """Let the user pick a party, and return its position. New parties reset the choice."""
    name = st.selectbox(
        label, parties, int(default), key=f"{key} {hash(tuple(parties))}", width=380
    )
    return parties.index(name)


def table(columns: Mapping[str, Sequence[str]], left: int = 1) -> None:
    """Show columns of plain text. The first `left` align to the left, and the rest to the right."""
    kinds = ["words" if position < left else "number" for position in range(len(columns))]
    rows = (map(cell, row, kinds) for row in zip(*columns.values(), strict=True))
    show_table(list(zip(columns, kinds, strict=True)), rows)


def lazy_tabs(key: str, panels: Mapping[str, Callable[..., object]], *arguments: object) -> None:
    """Show tabs by title, and call only the open tab's panel, with `arguments`."""
    tabs = st.tabs(list(panels), key=key, on_change="rerun")
    for tab, panel in zip(tabs, panels.values(), strict=True):
        if tab.open:
            with tab, errors_shown():
                panel(*arguments)


def lazy_fold(title: str, panel: Callable[..., object], *arguments: object) -> None:
    """Show an expander, and call its panel with `arguments` only while it is open."""
    fold = st.expander(title, key=f"fold {title}", on_change="rerun")
    if fold.open:
        with fold, errors_shown():
            panel(*arguments)

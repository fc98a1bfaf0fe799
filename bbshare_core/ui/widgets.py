"""The pieces that every page is built from."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from math import isnan
from numbers import Real
from typing import TYPE_CHECKING, Any, SupportsIndex

import streamlit as st

from bbshare_core.charts.names import short_names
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
    from bbshare_core.charts.style import config

    with st.card(literal(title), caption=literal(caption) or None, border=True):
        st.plotly_chart(figure, key=f"chart {key or title}", config=config(figure), alt=title)


def warnings_box(warnings: Iterable[str], what: str = "notes on the inputs") -> None:
    """Show one or two warnings in full, and a longer list in an expander."""
    texts = list(warnings)
    with st.expander(f"{len(texts)} {what}") if len(texts) > 2 else st.container():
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
    """Give the widget whose key is `numbered(name)` a new key, so that it starts afresh."""
    counter = f"{name} replacements"
    st.session_state[counter] = st.session_state.get(counter, 0) + 1


def bound(
    name: str,
    value: object,
    apply: Callable[[Any], object],
    *,
    required: bool = True,
    default: dict[str, Any] | None = None,
) -> dict[str, Any]:
    """Return arguments that tie a widget to state kept elsewhere: `st.toggle("On", **bound(...))`.

    The widget always shows `value`. An edit calls `apply` before the page is drawn; if that
    refuses it, the message is shown and the widget returns to `value`.

    A widget that is emptied changes nothing; for a number field, Streamlit would send its minimum.
    Give `required=False` for one that may be empty, and for a number in a widget that is no field.

    A widget that is drawn inside a closed popover needs `default`: its own arguments for starting
    at `value`. Streamlit sends a value from the session only once, and such a widget misses it.
    """
    # A widget that must show another value is replaced. The browser could otherwise send the old
    # value back with its next click, and that would count as an edit.
    if st.session_state.get(scoped(numbered(name)), value) != value:
        replace_widget(name)
    key = scoped(numbered(name))
    if default is None:
        st.session_state.setdefault(key, value)

    @errors_noted()
    def edited() -> None:
        if (new := st.session_state[key]) is not None or not required:
            apply(new)

    tie = {"key": key, "on_change": edited}
    if default is not None:
        return tie | default
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    return tie | ({"value": None, "required": True} if required and is_number else {})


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
    # An editor lays all its edits so far over the data that it is given. Replacing it would lose
    # the cell being typed, so that waits until the rows are others or an edit no longer holds.
    first = [text if isinstance(text, str) else None for text in next(iter(columns.values()))]
    rows = hash((*columns, *first))
    earlier = _edits_in(scoped(f"{numbered(name)} {rows}"))
    if not all(_same(x, columns[title][row]) for (row, title), x in earlier.items()):
        replace_widget(name)
        earlier = {}
    key = scoped(f"{numbered(name)} {rows}")

    @errors_noted()
    def edited() -> None:
        edits: Edits = {}
        for (row, title), value in _edits_in(key).items():
            if (row, title) not in earlier or value != earlier[row, title]:
                edits.setdefault(row, {})[title] = value
        if edits:
            apply(edits)

    st.data_editor(columns, key=key, on_change=edited, hide_index=True, **options)


def _edits_in(key: str) -> dict[tuple[int, str], Any]:
    """Return the values that were typed into the data editor with this key, by row and column."""
    rows = st.session_state.get(key, {}).get("edited_rows", {})
    return {(int(row), title): x for row, cells in rows.items() for title, x in cells.items()}


def _same(typed: object, shown: object) -> bool:
    """A cleared cell holds None, where the data has NaN or an empty text."""
    is_empty = shown in (None, "") or (isinstance(shown, float) and isnan(shown))
    return typed == shown or (typed is None and is_empty)


def party_labels(parties: Sequence[str], width: int = 24) -> list[str]:
    """Return the parties' names, shortened so that they leave room for what is beside them."""
    return list(short_names(tuple(parties), width).values())


def pick_party(label: str, key: str, parties: Sequence[str], default: SupportsIndex = 0) -> int:
    """Let the user pick a party, and return its position. New parties reset the choice."""
    shown, key = short_names(tuple(parties), 40), f"{key} {hash(tuple(parties))}"
    name = st.selectbox(label, parties, int(default), shown.__getitem__, key, width=380)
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

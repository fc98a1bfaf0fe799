"""Tables as plain HTML, which draw at once, suit screen readers, and can be copied."""

from collections.abc import Iterable, Sequence
from html import escape

import streamlit as st

# Greys are translucent, so that they suit both themes.
_STYLE = """<style>
.bb-table { max-height: 460px; overflow: auto; font-size: 0.93rem; }
.bb-table table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
.bb-table :is(th, td) { padding: 6px 10px; border-bottom: 1px solid #8a8f9833; }
.bb-table thead { position: sticky; top: 0; backdrop-filter: blur(40px); }
.bb-table th { font-weight: 600; opacity: 0.75; vertical-align: bottom; border-color: #8a8f9888; }
.bb-table .words { text-align: left; overflow-wrap: anywhere; }
.bb-table .number { text-align: right; }
.bb-table td.number { white-space: nowrap; }
.bb-table .heat { text-align: center; padding-inline: 4px; white-space: nowrap; }
.bb-table .tile { text-align: center; }
.bb-table td.tile { white-space: pre; }
.bb-table .bar { display: inline-block; height: 0.85em; margin-right: 6px; border-radius: 2px; }
/* A scroll bar that is always drawn shows that there are more columns. */
.bb-table::-webkit-scrollbar { width: 6px; height: 6px; }
.bb-table::-webkit-scrollbar-thumb { border-radius: 3px; background: #8a8f9888; }
@media (max-width: 640px) {
  .bb-table { font-size: 0.8rem; }
  .bb-table :is(th, td) { padding-inline: 4px; }
  /* A name goes above its tiles, which then have the whole width. */
  .bb-table tr:has(.tile) { display: flex; flex-wrap: wrap; }
  .bb-table tr:has(.tile) .words { flex: 100%; border: 0; padding-bottom: 2px; }
  .bb-table tr:has(.tile) th.words { display: none; }
  .bb-table tr .tile { flex: 1px; min-width: 0; padding-inline: 0; font-size: 0.75rem; }
  .bb-table tr th.tile { font-size: 0.62rem; }
}
</style>"""


def cell(text: str, kind: str, style: str = "", tag: str = "td") -> str:
    """Return the HTML of one cell. `kind` is "words", "number", "heat" or "tile".

    Only `text` is escaped, so no other argument may come from a user.
    """
    if kind == "words":
        style = f"min-width: {min(len(text), 18) + 3}ch; {style}"  # so that it wraps only if long
    return f'<{tag} class="{kind}" style="{style}">{escape(text)}</{tag}>'


def heat_table(
    title: str,
    rows: Sequence[str],
    columns: Sequence[str],
    texts: Iterable[Iterable[str]],
    colours: Iterable[Iterable[str]],
) -> None:
    """Show `texts` on `colours`, both by row and column. `title` heads the names of the `rows`.

    Unlike a chart's labels, its texts cannot collide, and it fits a phone.
    """
    lines = (
        [cell(name, "words")]
        + [cell(text, "tile", f"background: {colour}") for text, colour in zip(*line, strict=True)]
        for name, *line in zip(rows, texts, colours, strict=True)
    )
    show_table([(title, "words"), *((column, "tile") for column in columns)], lines)


def show_table(headers: Sequence[tuple[str, str]], rows: Iterable[Iterable[str]]) -> None:
    """Show a table. `headers` holds each column's title and kind; `rows` holds `cell` results."""
    head = "".join(cell(title, kind, tag="th") for title, kind in headers)
    body = "".join(f"<tr>{''.join(row)}</tr>" for row in rows)
    table = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    st.html(f'<div class="bb-table" tabindex="0">{_STYLE}{table}</div>')

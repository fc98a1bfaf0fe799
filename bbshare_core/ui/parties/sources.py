"""The ways to start a new deal. The current deal stays in the workspace as it is."""

from io import BytesIO

import streamlit as st

from bbshare_core.deal.changes import ReplaceSource
from bbshare_core.storage.deal_file import read_deal
from bbshare_core.storage.samples import SAMPLES
from bbshare_core.ui import state
from bbshare_core.ui.arrival import open_sample
from bbshare_core.ui.file_widgets import file_box
from bbshare_core.ui.notices import errors_noted, notify
from bbshare_core.ui.parties.generate import generate_panel
from bbshare_core.ui.text import literal
from bbshare_core.ui.widgets import lazy_tabs
from bbshare_core.valuation.contributions import DEFAULT_CASES, Contributions, typed_shares
from bbshare_core.valuation.predictions import MAX_CASES, checked_names


def new_deal_tabs() -> None:
    """Show a tab for each way to start a deal."""
    panels = {
        "Upload": _upload,
        "Invite parties": _invite,
        "Samples": sample_cards,
        "Generate": generate_panel,
        "Simulate": _simulate,
        "Type shares": _type_shares,
        "Open a deal file": _open_file,
    }
    lazy_tabs("source", panels)


def _upload() -> None:
    from bbshare_core.ui.upload.panel import upload_panel

    upload_panel()


def _invite() -> None:
    from bbshare_core.ui.seats.names import names_form

    names_form()


def _simulate() -> None:
    from bbshare_core.ui.retraining.simulate import simulate_panel

    simulate_panel()


@errors_noted()
def _open_sample(key: str) -> None:
    open_sample(key)
    notify("success", f"Opened {SAMPLES[key].name}.")


def sample_cards(*, figures_only: bool = False) -> None:
    """Show a card for each sample, or only for the paper's figures."""
    with st.grid(min_column_width=280):
        for key, sample in SAMPLES.items():
            if figures_only and not sample.view:
                continue
            with st.card(sample.name, caption=literal(sample.about), border=True):
                row = st.container(horizontal=True, vertical_alignment="center")
            row.button(f"Open {sample.name}", on_click=_open_sample, args=(key,), size="small")
            row.markdown(f"[Link](?preset={key})", help="Share it: it opens a fresh copy.")


def _type_shares() -> None:
    source = state.current_deal().source
    typed = isinstance(source, Contributions)
    shares = state.current_settlement().shares.tolist()
    with st.form("typed shares", border=False):
        st.caption(
            "Use any measure of contribution that the parties agree on. Numbers that do not sum "
            "to 1 are scaled so that they do."
        )
        # The hidden third column keeps each row's old name, so that a renaming can be told apart.
        given = {"Party": list(source.parties), "Share": shares, "Was": list(source.parties)}
        table = st.data_editor(
            given,
            num_rows="dynamic",
            key=f"typed shares {state.current_draft().id} {hash(str(given))}",
            column_config={"Share": st.column_config.NumberColumn(min_value=0.0), "Was": None},
            width=520,
        )
        cases = st.number_input(
            "Shared cases", 1, MAX_CASES, source.cases if typed else DEFAULT_CASES, width=200
        )
        with st.container(horizontal=True):
            start = st.form_submit_button("Start a deal with these shares", type="primary")
            update = typed and st.form_submit_button("Update this deal")
    if start or update:
        with errors_noted():
            rows = [(_text(name), x, was) for name, x, was in zip(*table.values(), strict=True)]
            rows = [(name, share, was) for name, share, was in rows if name or not _blank(share)]
            names = checked_names((name for name, _, _ in rows), len(rows), "parties")
            values = (float("nan") if _blank(share) else float(str(share)) for _, share, _ in rows)
            entered = typed_shares(dict(zip(names, values, strict=True)), cases)
            if update:
                renames = {str(was): name for name, _, was in rows if not _blank(was)}
                state.apply(ReplaceSource(entered, renames, description="Edit the typed shares"))
            else:
                state.start_deal("Typed shares", entered)
        st.rerun()


def _blank(cell: object) -> bool:
    return cell is None or cell != cell


def _text(cell: object) -> str:
    return "" if _blank(cell) else str(cell).strip()


def _open_file() -> None:
    def opened(files: list[tuple[str, bytes]]) -> None:
        ((name, content),) = files
        state.open_new(read_deal(BytesIO(content), name))
        notify("success", f"Opened {state.current_deal().name}.")

    file_box(
        "A .bbshare file, as saved by the Scenarios page or the bbshare command",
        "deal file",
        opened,
    )

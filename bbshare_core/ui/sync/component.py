"""The Undo and Redo buttons on every page. Their script also watches the deal for changes."""

import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import streamlit as st

from bbshare_core.ui import state
from bbshare_core.ui.notices import notify


def live_component(name: str, *scripts: str) -> Callable[..., None]:
    """Register a component that talks to the server directly, and return the function to show it.

    Its HTML, CSS and `scripts` are in the package `bbshare_core.ui.<name>`. It gets the given data
    with the current deal's id and status, and its callbacks as keywords.
    """
    folder = Path(__file__).parents[1] / name
    html, css, *js = (
        (folder / file).read_text("utf-8")
        for file in (f"{name}.html", f"{name}.css", "../sync/connection.js", *scripts)
    )
    mount = st.components.v2.component(f"bbshare_{name}", html=html, css=css, js="\n".join(js))

    def show(data: dict[str, Any], **callbacks: Any) -> None:
        draft = state.current_draft()
        context = {"deal": draft.id, "author": state.author(), "status": asdict(draft.status)}
        mount(key=name, data=json.dumps(data | context), **callbacks)

    return show


_show = live_component("sync", "address.js", "sync.js")


def history_buttons() -> None:
    """Show Undo and Redo. The browser asks for a new page whenever the stored deal has changed."""
    _show({}, on_refresh_change=_report_problem)


def _report_problem() -> None:
    if problem := (st.session_state["sync"].get("refresh") or {}).get("problem"):
        notify("news", str(problem))

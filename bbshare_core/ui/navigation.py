"""The pages, and the links between them. A page's name is its script's and its URL's."""

import streamlit as st

from bbshare_core.paths import APP_ROOT

# section: {name: (title, icon)}
SECTIONS = {
    "Plan": {
        "parties": ("Parties", "groups"),
        "contributions": ("Contributions", "pie_chart"),
        "audit": ("Audit", "policy"),
        "payments": ("Payments", "tune"),
    },
    "Check": {
        "guarantee": ("Guarantee", "functions"),
        "retraining": ("Retraining", "model_training"),
        "advice": ("Advice", "balance"),
    },
    "Agree": {
        "scenarios": ("Scenarios", "compare_arrows"),
        "seats": ("Seats", "event_seat"),
        "handover": ("Hand-over", "contract"),
    },
    "More": {
        "data_rates": ("Data rates", "speed"),
        "lesson": ("Lesson", "school"),
        "exercise": ("Exercise", "table_restaurant"),
    },
}
PAGES = {name: entry for section in SECTIONS.values() for name, entry in section.items()}
# The titles of the pages that show one scenario, and so show an agreed one as it was frozen.
ABOUT_ONE_SCENARIO = (
    *(title for title, _ in SECTIONS["Check"].values()),
    *(PAGES[name][0] for name in ("contributions", "audit", "payments", "handover")),
)


def page(name: str) -> st.Page:
    """Return the page with this name."""
    return st.Page(
        APP_ROOT / "pages" / f"{name}.py",
        title=title(name),
        icon=f":material/{PAGES[name][1]}:",
        url_path=name,
        default=name == "parties",
    )


def title(name: str) -> str:
    """Return the title of the page with this name."""
    return PAGES[name][0]


def link(name: str, label: str) -> None:
    """Show a link to another page. Every page ends with one to the next step."""
    st.page_link(page(name), label=label, icon=":material/arrow_forward:", icon_position="right")


def go_to(name: str) -> None:
    """Leave for another page now. Call it from a page's body, not from a callback."""
    st.switch_page(page(name))


def send_to(name: str, view: str | None = None) -> None:
    """Leave for another page at the start of the next run, which a callback may ask for.

    `view` names the tab to open there.
    """
    st.session_state["destination"] = name
    open_at(view)


def open_at(view: str | None) -> None:
    """Name the tab to open on the next page that has tabs, or None for its usual one."""
    st.session_state["first view"] = view


def leave_if_sent() -> None:
    """Switch to the page that `send_to` asked for, if any."""
    if name := st.session_state.pop("destination", None):
        st.switch_page(page(name), query_params=st.query_params.to_dict())


def first_view(key: str) -> None:
    """Open the tabs with this widget key at the view that `send_to` asked for, if any."""
    if view := st.session_state.pop("first view", None):
        st.session_state[key] = view

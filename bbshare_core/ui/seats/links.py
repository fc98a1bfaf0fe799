"""The addresses of the parties' links."""

from urllib.parse import urljoin, urlsplit

import streamlit as st

from bbshare_core.ui.notices import alert

_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def server_address() -> str:
    """Ask for the address at which the parties reach this server, and return it."""
    own = urljoin(st.context.url or "http://localhost:8501/", ".").rstrip("/")
    # In a form, the click that ends the typing cannot also download links to the old address.
    with st.form("server's address", border=False):
        row = st.container(horizontal=True, vertical_alignment="bottom")
        label = "Address at which the parties reach this server"
        typed = row.text_input(label, st.session_state.get("server address", own), width=480)
        row.form_submit_button("Use this address")
    address = st.session_state["server address"] = typed.strip().rstrip("/") or own
    address = address if "://" in address else f"http://{address}"
    try:
        parts = urlsplit(address)
    except ValueError:
        alert("error", f"'{typed}' is not an address, so the links use {own}.")
        return own
    if parts.hostname in _LOOPBACK:
        alert(
            "warning",
            "This address works on this computer only. For other devices, type the server's name "
            "or network address above, with its port.",
        )
    elif parts.scheme == "http":
        st.caption("Without HTTPS, others on the network can read the links and the files.")
    return address


def seat_url(address: str, token: str) -> str:
    """Return the link of the seat with this token."""
    return f"{address}/seat/{token}"


def needs_shared_server() -> None:
    """Say that links need a shared server, and how to start one."""
    st.info(
        "Private links need a shared server, because this one shows every visitor all of its "
        "deals. Start one with `bbshare --shared`. To take a deal along, download it under "
        "Scenarios, and open the file there.",
        icon=":material/info:",
    )

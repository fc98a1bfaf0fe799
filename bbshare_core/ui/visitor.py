"""Who is looking at this tab."""

import streamlit as st

from bbshare_core import paths
from bbshare_core.storage.allowance import is_shared
from bbshare_core.storage.file_store import sha256
from bbshare_core.storage.visitors import Visitor
from bbshare_core.storage.workspace import is_id, new_id
from bbshare_core.ui.sync.cookie import COOKIE


def visitor() -> Visitor:
    """Return this tab's visitor. On a shared server, a tab without the cookie is its own one."""
    if not is_shared():
        return Visitor(paths.home(), "local")
    if "visitor" not in st.session_state:
        key = str(st.context.cookies.get(COOKIE, ""))
        # The workspace holds only a digest of the key, which cannot be used as a cookie.
        st.session_state["visitor"] = sha256(key.encode())[:32] if is_id(key) else new_id()
    return Visitor(paths.home(), st.session_state["visitor"])

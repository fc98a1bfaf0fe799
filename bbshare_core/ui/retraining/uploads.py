"""An upload box for a table, which is read only once."""

import streamlit as st

from bbshare_core.retraining.own_gain import open_reward
from bbshare_core.tables.features import UserTable, open_user_table
from bbshare_core.ui.file_widgets import encoding_box


def uploaded_table(label: str, key: str, hint: str, *, reward: bool = False) -> UserTable | None:
    """Draw an upload box, and return its table if it has one. A `reward` may be in a package."""
    file, cache = st.file_uploader(label, key=key, help=hint), f"{key} read"
    if file is None:
        st.session_state.pop(cache, None)
        return None
    encoding = None if reward else encoding_box("Text encoding", key=f"{key} encoding")
    if st.session_state.get(cache, (None,))[0] != (file.file_id, encoding):
        named = file.name, file.getvalue()
        read = open_reward(*named) if reward else open_user_table(*named, encoding)
        st.session_state[cache] = (file.file_id, encoding), read
    table: UserTable = st.session_state[cache][1]
    return table

"""An upload box for a table, which is read only once."""

import streamlit as st

from bbshare_core.retraining.own_gain import open_reward
from bbshare_core.tables.features import UserTable, open_user_table


def uploaded_table(label: str, key: str, hint: str, *, reward: bool = False) -> UserTable | None:
    """Draw an upload box, and return its table if it has one. A `reward` may be in a package."""
    file, cache = st.file_uploader(label, key=key, help=hint), f"{key} read"
    if file is None:
        st.session_state.pop(cache, None)
        return None
    if st.session_state.get(cache, (None,))[0] != file.file_id:
        read = open_reward if reward else open_user_table
        st.session_state[cache] = file.file_id, read(file.name, file.getvalue())
    table: UserTable = st.session_state[cache][1]
    return table

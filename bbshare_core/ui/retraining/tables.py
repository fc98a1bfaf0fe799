"""Uploaded tables, read once."""

from typing import TYPE_CHECKING

import streamlit as st

from bbshare_core.retraining.own_gain import Sheet, reward_table
from bbshare_core.tables.frames import read_table

if TYPE_CHECKING:
    from streamlit.runtime.uploaded_file_manager import UploadedFile


def uploaded_sheet(label: str, key: str, meaning: str, *, reward: bool = False) -> Sheet | None:
    """An upload box, and the table in it. A `reward` may also come inside its package."""
    file: UploadedFile | None = st.file_uploader(label, key=key, help=meaning)
    kept = f"{key} read"
    if file is None:
        st.session_state.pop(kept, None)
        return None
    if st.session_state.get(kept, (None,))[0] != file.file_id:
        named = file.name, file.getvalue()
        frame = read_table(*(reward_table(*named) if reward else named))
        st.session_state[kept] = file.file_id, Sheet(file.name, frame)
    sheet: Sheet = st.session_state[kept][1]
    return sheet

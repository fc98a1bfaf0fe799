"""An upload box for a table, which is read only once, and the choice of its features."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import streamlit as st

from bbshare_core.retraining.own_gain import open_reward
from bbshare_core.tables.features import UserTable, open_user_table
from bbshare_core.ui.file_widgets import encoding_box

Result = TypeVar("Result")

FEATURES_HINT = (
    "The columns that the model learns from. Remove one with its ×, or add one from the list."
)


def uploaded_table(label: str, key: str, hint: str, *, reward: bool = False) -> UserTable | None:
    """Draw an upload box, and return its table if it has one. A `reward` may be in a package."""
    file, cache = st.file_uploader(label, key=key, help=hint), f"{key} read"
    if file is None:
        st.session_state.pop(cache, None)
        return None
    encoding = encoding_box("Text encoding", key=f"{key} encoding")
    if st.session_state.get(cache, (None,))[0] != (file.file_id, encoding):
        named = file.name, file.getvalue()
        read = (open_reward if reward else open_user_table)(*named, encoding)
        st.session_state[cache] = (file.file_id, encoding), read
    table: UserTable = st.session_state[cache][1]
    return table


def choose_features(
    offered: Sequence[str], usual: Sequence[str]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Show the features by name. Return the `usual` ones that were removed, and those added."""
    key = f"features {hash((tuple(offered), tuple(usual)))}"  # other columns reset the choice
    chosen = st.multiselect("Features", offered, usual, key=key, help=FEATURES_HINT)
    return tuple(c for c in usual if c not in chosen), tuple(c for c in chosen if c not in usual)


def remembered(key: str, compute: Callable[..., Result], *arguments: Any) -> Result:
    """Return `compute(*arguments)`, which this tab keeps under `key` until the arguments change."""
    if st.session_state.get(key, (None,))[0] != arguments:
        st.session_state[key] = arguments, compute(*arguments)
    result: Result = st.session_state[key][1]
    return result

"""The widgets through which files arrive."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from bbshare_core.importing.files.names import check_file_name
from bbshare_core.ui.notices import errors_noted
from bbshare_core.ui.widgets import numbered, replace_widget

_ENCODINGS = ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "cp932", "gb18030", "cp949", "big5")


def file_box(
    label: str, purpose: str, take: Callable[[list[tuple[str, bytes]]], None], **options: Any
) -> None:
    """Show a box that hands names and contents to `take`, empties itself, and shows any error."""
    key = numbered(purpose)

    @errors_noted()
    def taken() -> None:
        chosen = st.session_state[key]
        if files := chosen if isinstance(chosen, list) else [chosen] if chosen else []:
            replace_widget(purpose)
            for file in files:
                check_file_name(file.name)
            take([(file.name, file.getvalue()) for file in files])

    st.file_uploader(label, key=key, on_change=taken, **options)


def encoding_box(label: str, current: str | None = None, **options: Any) -> str | None:
    """Let the user state the encoding of a text file, and return it, or None to detect it."""
    names = dict.fromkeys(filter(None, [*_ENCODINGS, current]))
    hint = "Choose one, or type the name of any other."
    return st.selectbox(
        label, names, None, placeholder="detect", help=hint, accept_new_options=True, **options
    )

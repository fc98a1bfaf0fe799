"""Corrections to the whole upload. Each shows only where it is needed or in force."""

from functools import partial

import streamlit as st

from bbshare_core.importing.corrections import CorrectableError
from bbshare_core.ui.notices import errors_noted
from bbshare_core.ui.text import literal
from bbshare_core.ui.upload.session import View
from bbshare_core.ui.widgets import bound

_SWITCHES = {
    "renormalize": "Renormalise rows that are far off 1",
    "common_cases": "Keep only the cases that every party has",
    "hard_labels": "Use the top label, without its confidence",
}
_NO_LABEL = "(no label)"
_MOST_LABELS = 24


def remedies(view: View) -> None:
    problem, corrections = view.reading.problem, view.upload.corrections
    asked = problem if isinstance(problem, CorrectableError) else None

    def switch(field: str, on: bool) -> None:
        view.correct(**{field: on})

    for field, label in _SWITCHES.items():
        if (on := getattr(corrections, field)) or (asked and asked.remedy == field):
            st.toggle(label, **bound(f"upload {field}", on, partial(switch, field)))
    if asked and asked.remedy == "label_map":
        _ask_for_classes(view, asked)
    if corrections.label_map:
        pairs = ", ".join(f"{a} → {b or _NO_LABEL}" for a, b in corrections.label_map.items())
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(literal(f"Labels are mapped as you said: {pairs}"), width="content")
            forget = errors_noted()(lambda: view.correct(label_map={}))
            st.button("Forget this mapping", on_click=forget, type="tertiary")


def dropped_parties(view: View) -> None:
    dropped = view.upload.corrections.drop

    @errors_noted()
    def restore(name: str) -> None:
        view.correct(drop=tuple(other for other in dropped if other != name))

    with st.container(horizontal=True):
        for name in dropped:
            shown = literal(view.upload.corrections.rename.get(name, name))
            st.button(
                f"Bring back {shown}",
                key=f"upload restore {name}",
                icon=":material/undo:",
                on_click=restore,
                args=(name,),
            )


def _ask_for_classes(view: View, asked: CorrectableError) -> None:
    """With as many labels as classes, the form starts from pairing them in order."""
    labels, classes = asked.labels[:_MOST_LABELS], asked.classes
    paired = len(asked.labels) == len(classes)
    with st.form("upload label map"):
        st.markdown("Which class does each label mean?")
        with st.container(horizontal=True):
            chosen = {
                label: st.selectbox(
                    f"Label {literal(label[:40])}",
                    [*classes, ""],
                    position if paired else None,
                    format_func=lambda name: name or _NO_LABEL,
                    key=f"upload map {label}",
                    width=170,
                )
                for position, label in enumerate(labels)
            }
        submitted = st.form_submit_button("Use this mapping")
    if submitted:
        answers = {label: name for label, name in chosen.items() if name is not None}
        view.correct(label_map={**view.upload.corrections.label_map, **answers})
        st.rerun()

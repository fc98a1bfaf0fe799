"""Controls for corrections to the whole upload. Each is shown only if it is needed or in force."""

from functools import partial

import streamlit as st

from bbshare_core.errors import listing
from bbshare_core.importing.changes import (
    ListCorrection,
    SetCorrections,
    TakeProposal,
    UploadChange,
)
from bbshare_core.importing.corrections import LabelMapRemedy
from bbshare_core.importing.proposals import RIVALS, SWITCHES, Proposal, proposals_in, switched
from bbshare_core.ui.notices import errors_noted
from bbshare_core.ui.text import literal
from bbshare_core.ui.upload.review import submit, submit_button
from bbshare_core.ui.upload.session import View
from bbshare_core.ui.widgets import bound

# The controls on a file's card that carry out the other remedies.
_CARD_CONTROLS = {
    "column": "“Read as” or “Class” in its table of columns",
    "classes": "“Class” in its table of columns",
    "scale": "“Scale”",
    "encoding": "“Text encoding”",
}
_NO_LABEL = "(no label)"
_MOST_LABELS = 24


def remedies(view: View) -> None:
    """Draw the controls that would resolve the reading's problem, and the corrections in force."""
    problem, corrections = view.reading.problem, view.upload.corrections
    offered = {remedy.option: remedy for remedy in problem.remedies} if problem else {}

    def switch(field: str, on: bool) -> None:
        description = f"Switch {'on' if on else 'off'} “{SWITCHES[field]}”"
        submit(view.change(SetCorrections, switched(field, on), description=description))

    proposals = proposals_in(problem)
    for position, proposal in enumerate([*proposals, *view.reading.proposals]):
        _proposal(
            view, proposal, is_likeliest=bool(problem) and not position and not proposal.keeps
        )
    for field, label in SWITCHES.items():
        is_offered = (field in offered and not proposals) or (
            field in RIVALS and corrections.allows_gaps
        )
        if (on := getattr(corrections, field)) or is_offered:
            st.toggle(label, **bound(f"upload {field}", on, partial(switch, field)))
    if isinstance(remedy := offered.get("label_map"), LabelMapRemedy):
        with st.expander("Choose the classes yourself") if proposals else st.container():
            _ask_for_classes(view, remedy)
    if controls := [text for option, text in _CARD_CONTROLS.items() if option in offered]:
        start = "For another reading, on the" if proposals else "On the"
        st.caption(f"{start} file's card below, use {', or '.join(controls)}.")
    if corrections.label_map:
        pairs = ", ".join(f"{a} → {b or _NO_LABEL}" for a, b in corrections.label_map.items())
        forget = view.change(SetCorrections, {"label_map": {}}, description="Forget the mapping")
        _in_force(f"Labels are mapped as follows: {pairs}", "Forget this mapping", forget)
    if len(corrections.files) > 1:
        label = "Remove them all"
        forget = view.change(SetCorrections, {"files": {}}, description="Remove all corrections")
        _in_force(f"{listing(corrections.files)} are read with corrections.", label, forget)
    for group in corrections.merge:
        names = listing(corrections.rename.get(name, name) for name in group)
        change = view.change(ListCorrection, "merge", group, False, description=f"Separate {names}")
        _in_force(f"{names} are merged into one party.", "Separate them", change)


def _proposal(view: View, proposal: Proposal, *, is_likeliest: bool) -> None:
    """Draw one way to read the files, with what it would give and a button that takes it."""
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        with st.container(gap="xxsmall"):
            st.markdown(
                f"**{literal(proposal.title)}.** {literal(proposal.outcome)}", anchors=False
            )
            details = list(proposal.details())
            more = f" And {len(details) - 3} more files." if len(details) > 4 else ""
            if details:
                st.caption(literal(" ".join(details[:3] if more else details) + more))
        submit_button(
            "Read it this way",
            view.change(TakeProposal, proposal),
            key=f"upload take {proposal.title} {details}",
            type="primary" if is_likeliest else "secondary",
        )


def _in_force(text: str, label: str, withdrawal: UploadChange) -> None:
    """Draw a correction that is in force, with a button that withdraws it."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(literal(text), width="content")
        submit_button(label, withdrawal, key=f"upload withdraw {text}", type="tertiary")


def dropped_parties(view: View) -> None:
    """Draw a button to bring back each party or file that was dropped."""
    with st.container(horizontal=True):
        for name in view.upload.corrections.drop:
            label = f"Bring back {view.upload.corrections.rename.get(name, name)}"
            change = view.change(ListCorrection, "drop", name, False, description=label)
            submit_button(literal(label), change, key=f"upload restore {name}")


def _ask_for_classes(view: View, remedy: LabelMapRemedy) -> None:
    """Draw the form that maps labels to classes. Equally many of each start paired in order."""
    labels, classes = remedy.labels[:_MOST_LABELS], remedy.classes
    paired = len(remedy.labels) == len(classes)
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
        values = {"label_map": {**view.upload.corrections.label_map, **answers}}
        with errors_noted():
            submit(view.change(SetCorrections, values, description="Map labels to classes"))
        st.rerun()

"""Taking files from the upload boxes, and asking what they are for when that is in doubt."""

from collections.abc import Mapping, Sequence
from functools import partial

from bbshare_core.errors import listing
from bbshare_core.importing.changes import AddFiles, ReplaceFile, UploadChange
from bbshare_core.importing.uploads import Arrival, Sent, Upload, Uploads, arrivals
from bbshare_core.ui import state
from bbshare_core.ui.questions import ask
from bbshare_core.ui.upload.review import submit


def take_for_new_deal(kept: Uploads, sent: Sequence[Sent]) -> None:
    """Let files wait to become a deal, unless they may be meant for the current one."""
    for_new = AddFiles(state.files(), False, sent)
    if kept.waiting:
        take_more(kept.waiting, False, sent)
        return
    arrived = arrivals(kept.own, sent) if kept.own else []
    versions = [each.earlier for each in arrived if each.earlier]
    are_few = sum(each.file.holds == "predictions" for each in arrived) < 2
    if not (kept.own and (versions or are_few)):
        submit(for_new)
        return
    text, label = f"The current deal is '{state.current_deal().name}'.", "Add to this deal"
    if versions:
        text += f" It already has a file for {_shown(kept.own, versions)}."
        label = "Update this deal"
    for_this = AddFiles(state.files(), True, sent, replacing=True)
    title = f"Which deal is {_names(sent)} for?" if len(sent) == 1 else "Which deal are these for?"
    _ask(title, text, {label: for_this, "Start a new deal": for_new})


def take_more(upload: Upload, is_own: bool, sent: Sequence[Sent]) -> None:
    """Add files to `upload`, after asking about any that is named like one of its files."""
    adding = AddFiles(state.files(), is_own, sent)
    versions = [each for each in arrivals(upload, sent) if each.earlier and not each.is_known]
    if not versions:
        submit(adding)
        return
    shown = _shown(upload, [each.earlier for each in versions if each.earlier])
    text = f"There is already a file for {shown}, with other content."
    if any(each.file.holds == "predictions" for each in versions):
        text += " If you keep both, each counts as a party of its own, and is paid as one."
    replacing = AddFiles(state.files(), is_own, sent, replacing=True)
    _ask(f"Replace the file of {shown}?", text, {"Replace": replacing, "Keep both": adding})


def take_replacement(upload: Upload, is_own: bool, name: str, sent: Sequence[Sent]) -> None:
    """Replace the file called `name`, after asking if the new one seems to be something else."""
    as_selected = ReplaceFile(state.files(), is_own, name, sent[0])
    first, *others = arrivals(upload, sent)
    if others or not (doubt := _doubt(upload, name, first)):
        submit(as_selected)
        return
    selected = _shown(upload, [name])
    as_named = AddFiles(state.files(), is_own, sent, replacing=True)
    _ask(
        f"What is {_names(sent)} for?",
        f"You are replacing the file of {selected}, but this one is named like {doubt}.",
        {f"Use it as {doubt}": as_named, f"Use it for {selected}": as_selected},
    )


def _doubt(upload: Upload, name: str, arrival: Arrival) -> str | None:
    """Return what a replacement for the file called `name` seems to be, if that is not it."""
    if arrival.earlier:
        return (
            None if arrival.earlier == name else f"the file of {_shown(upload, [arrival.earlier])}"
        )
    is_a_party = any(file.name == name and file.holds == "predictions" for file in upload.files)
    others = {"labels": "true labels", "classes": "class names"}
    return others.get(arrival.file.holds) if is_a_party else None


def _ask(title: str, text: str, changes: Mapping[str, UploadChange]) -> None:
    ask(title, text, {label: partial(submit, change) for label, change in changes.items()})


def _shown(upload: Upload, files: Sequence[str]) -> str:
    return listing(dict.fromkeys(upload.corrections.rename.get(name, name) for name in files), 3)


def _names(sent: Sequence[Sent]) -> str:
    return listing((name for name, _ in sent), 3)

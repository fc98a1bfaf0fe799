"""Making a new deal of the files that wait beside another."""

import json
from collections.abc import Mapping
from dataclasses import replace
from textwrap import shorten

from bbshare_core.deal.deal import MAX_NAME_LENGTH, Deal
from bbshare_core.importing.changes import DiscardFiles
from bbshare_core.importing.files.sorting import UNNAMED_DEAL
from bbshare_core.importing.report import Reading
from bbshare_core.importing.uploads import Upload, uploads_of
from bbshare_core.storage.history import Revision
from bbshare_core.storage.workspace import Workspace

_MOST_STEPS = 100  # that are searched for the upload


def suggested_name(upload: Upload, reading: Reading) -> str:
    """Name a deal after the zip or the file that holds its parties, or else after the parties."""
    names = list(dict.fromkeys(reading.deal_names.values()))
    small_files = [file.name for file in reading.files if len(file.parties) < 2]
    if len(names) < 2 or upload.name not in (UNNAMED_DEAL, *small_files):
        return upload.name
    if len(names) > 3:
        names = [*names[:2], f"{len(names) - 2} others"]
    return shorten(f"{', '.join(names[:-1])} and {names[-1]}", MAX_NAME_LENGTH, placeholder="…")


def withdraw_files(workspace: Workspace, deal_id: str, author: str) -> None:
    """Remove the waiting files from a deal by undoing their upload, so that Undo is as it was.

    If the deal itself has been edited since, their removal has to be a step of its own.
    """
    steps = {step.number: step for step in workspace.revisions(deal_id, _MOST_STEPS)}
    deal, state, undone = workspace.load(deal_id).deal, steps[max(steps)], []
    while uploads_of(_with_attachments(deal, state)).waiting:
        number = state.undo or 0
        if number - 1 not in steps or _rest(deal, steps[number - 1]) != _rest(deal, state):
            change = DiscardFiles(
                description="Move the uploaded files to a new deal", author=author
            )
            workspace.apply(deal_id, change)
            return
        undone.append(steps[number].description)
        state = steps[number - 1]
    for description in undone:
        workspace.step(deal_id, "undo", author, description)


def _with_attachments(deal: Deal, state: Revision) -> Deal:
    return replace(deal, attachments=json.loads(state.attachments))


def _rest(deal: Deal, state: Revision) -> tuple[str, Mapping[str, str]]:
    """Return everything that a revision holds, apart from the waiting files."""
    return state.deal, DiscardFiles().apply(_with_attachments(deal, state)).attachments

"""Reading a prediction file that a party sends from its seat.

It is read on its own, so that nothing its sender is told depends on the labels or on another file.
"""

import time
from dataclasses import replace

from bbshare_core.errors import InputError, listing
from bbshare_core.importing.corrections import Corrections
from bbshare_core.importing.files.containers import find_in_upload
from bbshare_core.importing.files.names import check_file_name
from bbshare_core.importing.files.sorting import InputFile, classify_files
from bbshare_core.importing.uploads import (
    Sent,
)
from bbshare_core.importing.wording import class_mapping
from bbshare_core.storage.file_store import sha256
from bbshare_core.storage.negotiation import SeatFile

MAX_FILE_BYTES = 50_000_000

_MOST_NOTES = 10
_ONE_CLASS = "It names only one class, so it may not be a file of predictions."


def too_large(name: str) -> InputError:
    """Return the error for a file above `MAX_FILE_BYTES`."""
    cause = f"it is larger than {MAX_FILE_BYTES // 10**6} MB."
    return InputError(name, cause, "Save it as Parquet, or give it to the host in another way.")


def one_file(sent: Sent) -> InputFile:
    """Return the file that was sent, or the only one in its zip."""
    name, content = sent
    check_file_name(name)
    files = classify_files(find_in_upload(name, content))[0]
    if len(files) != 1:
        cause = f"it holds {len(files)} tables." if files else "it holds no table."
        raise InputError(name, cause, "Send one CSV, xlsx, Parquet, JSON or NumPy file.")
    return replace(files[0], stated=True, incidental=False, folder="")


def read_alone(party: str, sent: Sent) -> tuple[SeatFile, bytes]:
    """Return what was understood of a party's file, and the content to store.

    A file that a setting would make readable is kept with its doubt, for the host to resolve. Any
    other fault raises an `InputError`.
    """
    from bbshare_core.importing.pipeline import read_files

    file = replace(one_file(sent), name=party, holds="predictions", ignores_labels=True)
    if file.size > MAX_FILE_BYTES:
        raise too_large(file.place)
    reading = read_files([file], Corrections(), alone=True)
    if len(parties := [party.name for party in reading.parties]) > 1:
        cause = f"it holds the predictions of {listing(parties)}."
        raise InputError(file.place, cause, "Send a file with those of your own model only.")
    if reading.problem and not (reading.problem.remedies and reading.files):
        raise reading.problem
    content, report = file.load(), reading.files[0]
    facts = {"Format": report.form, "Ids": report.id_text or "none, so rows count in their order"}
    if not reading.problem:
        facts |= {
            "Cases": f"{reading.cases:,}",
            "Classes": class_mapping(report) or listing(reading.classes, 12),
            "Scores": reading.parties[0].scale,
        }
    understood = SeatFile(
        name=file.place,
        digest=sha256(content),
        size=len(content),
        time=time.time(),
        facts={heading: text for heading, text in facts.items() if text and report.columns},
        notes=(*report.notes, *reading.notes)[:_MOST_NOTES],
        doubt=str(reading.problem or ("" if len(reading.classes) > 1 else _ONE_CLASS)),
    )
    return understood, content

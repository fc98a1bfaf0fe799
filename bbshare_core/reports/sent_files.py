"""Comparing a party's own copy of its file with the digests that a statement or a deal holds."""

from collections.abc import Sequence
from pathlib import Path

from bbshare_core.errors import listing
from bbshare_core.importing.files.containers import find_in_path
from bbshare_core.reports.export_verification import Finding
from bbshare_core.storage.file_store import sha256

_NO_DIGEST = (
    "It CANNOT be checked, since no digest of a sent file was recorded. A deal has none if it was "
    "generated, simulated or typed, or if an earlier bbshare read its files."
)
_LIKELY_CAUSE = (
    "Any change to its bytes gives another digest. The likely cause is that you or the host saved "
    "it again, as a spreadsheet program does, or that the host has another version. Give the very "
    "file that you sent, or ask the host which one was used."
)


def check_sent(path: Path, recorded: Sequence[tuple[str, tuple[str, ...]]]) -> Finding:
    """Return whether the file at `path`, or one in that zip or folder, has a recorded digest.

    `recorded` holds pairs of a party's name and the digests of the files that it was read from.
    """
    found = {sha256(file.load()): file.place for file in find_in_path(path) if file.size}
    if not any(digests for _, digests in recorded):
        return Finding(str(path), False, _NO_DIGEST)
    for digest, place in found.items():
        if owners := {party: digests for party, digests in recorded if digest in digests}:
            subject = "It" if place == str(path) else f"Its file {place}"
            is_merged = any(len(digests) > 1 for digests in owners.values())
            which = "one of the files" if is_merged else "the file"
            sentence = f"{subject} is {which} on record for {listing(owners)} (SHA-256 {digest})."
            return Finding(str(path), True, sentence)
    parties = listing(dict.fromkeys(party for party, _ in recorded))
    verb = "is NOT" if str(path) in found.values() else "does NOT hold"
    return Finding(str(path), False, f"It {verb} the file on record for {parties}. {_LIKELY_CAUSE}")

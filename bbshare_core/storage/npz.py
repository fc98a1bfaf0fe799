"""Predictions as bbshare itself stores them: the NPZ layout of docs/files.md, with every key."""

import zipfile
import zlib
from pathlib import Path
from typing import IO

import numpy as np

from bbshare_core.errors import InputError
from bbshare_core.storage.versioned import damaged
from bbshare_core.valuation.predictions import MAX_PROBABILITIES, Predictions, make_predictions

MAX_UNPACKED_BYTES = 8 * MAX_PROBABILITIES + 400_000_000  # the probabilities, and room for ids
ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


def write_npz(file: IO[bytes], predictions: Predictions, *, compress: bool = False) -> None:
    """Write `predictions`, without their warnings, to an open file."""
    (np.savez_compressed if compress else np.savez)(
        file,
        probabilities=predictions.probabilities,
        labels=predictions.labels,
        parties=np.array(predictions.parties),
        classes=np.array(predictions.classes),
        case_ids=np.array(predictions.case_ids),
    )


def read_npz(file: IO[bytes] | Path, place: str) -> Predictions:
    """Read what `write_npz` wrote. Errors refer to the file as `place`."""
    try:
        with zipfile.ZipFile(file) as archive:
            check_unpacked_size(archive, place)

            def array(name: str) -> np.ndarray:
                with archive.open(f"{name}.npy") as member:
                    return np.lib.format.read_array(member, allow_pickle=False)

            return make_predictions(
                array("probabilities"),
                array("labels"),
                parties=array("parties").tolist(),
                classes=array("classes").tolist(),
                case_ids=array("case_ids").tolist(),
            )
    except (*ZIP_FAULTS, KeyError, TypeError, MemoryError) as error:
        raise damaged(place, "its predictions cannot be read") from error


def check_unpacked_size(archive: zipfile.ZipFile, place: str) -> None:
    """Refuse an archive that would unpack to more than the largest possible deal."""
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise InputError(
            place,
            f"it unpacks to more than {MAX_UNPACKED_BYTES / 1e9:g} GB, which no deal does.",
            "Ask for the file again.",
        )

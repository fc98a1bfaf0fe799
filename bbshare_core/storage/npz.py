"""The zip and NPZ files that bbshare writes. Predictions use the NPZ layout of docs/files.md."""

import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np

from bbshare_core.arrays import read_only
from bbshare_core.errors import damaged
from bbshare_core.valuation.features import Features
from bbshare_core.valuation.predictions import MAX_PROBABILITIES, Predictions, make_predictions

MAX_UNPACKED_BYTES = 8 * MAX_PROBABILITIES + 400_000_000  # the probabilities, and room for ids
ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def write_npz(file: IO[bytes], predictions: Predictions, *, compress: bool = False) -> None:
    """Write `predictions`, without their warnings, to an open file.

    An unanswered case is a row of NaN. The array `chance` is there only if labels were chosen.
    """
    chosen: dict[str, Any] = {} if predictions.chances is None else {"chance": predictions.chances}
    (np.savez_compressed if compress else np.savez)(
        file,
        probabilities=predictions.sent(),
        labels=predictions.labels,
        parties=np.array(predictions.parties),
        classes=np.array(predictions.classes),
        case_ids=np.array(predictions.case_ids),
        **chosen,
    )


def read_npz(
    file: IO[bytes] | Path, place: str, most_bytes: int = MAX_UNPACKED_BYTES
) -> Predictions:
    """Read what `write_npz` wrote. Errors refer to the file as `place`."""
    names = "probabilities", "labels", "parties", "classes", "case_ids"
    with open_zip(file, place, "an NPZ file", most_bytes) as archive:
        values, labels, *texts = (_array(archive, name) for name in names)
        chances = _array(archive, "chance") if "chance.npy" in archive.namelist() else None
    if any(array.ndim != 1 for array in texts):
        raise damaged(place, "its names are not lists")
    parties, classes, ids = (array.tolist() for array in texts)
    answered = (
        ~np.isnan(values[..., 0])
        if values.dtype.kind == "f" and values.ndim == 3 and values.size
        else None
    )
    return make_predictions(
        values,
        labels,
        parties=parties,
        classes=classes,
        case_ids=ids,
        answered=answered,
        chances=chances,
    )


def write_features(file: IO[bytes], features: Features, *, compress: bool = False) -> None:
    """Write `features` to an open file."""
    (np.savez_compressed if compress else np.savez)(
        file, name=np.array(features.name), values=features.values, case_ids=features.case_ids
    )


def read_features(file: IO[bytes] | Path, place: str) -> Features:
    """Read what `write_features` wrote. Errors refer to the file as `place`."""
    name, values, ids = read_arrays(file, place, ("name", "values", "case_ids"))
    is_table = values.dtype == np.float32 and values.ndim == 2 and values.size > 0
    if not is_table or ids.shape != values.shape[:1] or np.isinf(values).any():
        raise damaged(place, "its features do not fit their cases")
    return Features(str(name), read_only(values), tuple(map(str, ids.tolist())))


def read_arrays(
    file: IO[bytes] | Path, place: str, names: Iterable[str], most_bytes: int = MAX_UNPACKED_BYTES
) -> list[np.ndarray]:
    """Return the named arrays of an NPZ file that bbshare wrote, without unpickling anything."""
    with open_zip(file, place, "an NPZ file", most_bytes) as archive:
        return [_array(archive, name) for name in names]


def _array(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    return np.lib.format.read_array(archive.open(f"{name}.npy"), allow_pickle=False)


@contextmanager
def open_zip(
    file: IO[bytes] | Path, place: str, kind: str, most_bytes: int = MAX_UNPACKED_BYTES
) -> Iterator[zipfile.ZipFile]:
    """Open a zip that bbshare wrote as `kind`, and report any fault in reading it as damage."""
    try:
        with zipfile.ZipFile(file) as archive:
            if sum(member.file_size for member in archive.infolist()) > most_bytes:
                raise damaged(place, f"it unpacks to more than {_megabytes(most_bytes)}")
            # Other methods unpack a whole block at once, however little of it is asked for.
            if any(member.compress_type not in _METHODS for member in archive.infolist()):
                raise damaged(place, "it was packed again, by another method than Deflate")
            yield archive
    except KeyError as error:
        raise damaged(place, "a part of it is missing") from error
    except (*ZIP_FAULTS, MemoryError) as error:
        raise damaged(place, f"it is truncated, altered, or not {kind} at all") from error


def read_member(archive: zipfile.ZipFile, name: str, most_bytes: int, place: str) -> bytes:
    """Return a file in the archive `place`, unless it is larger than such a file can need to be."""
    check_member_size(name, size := archive.getinfo(name).file_size, most_bytes, place)
    with archive.open(name) as member:
        return member.read(size + 1)  # reading without a count would trust the stated size


def check_member_size(name: str, size: int, most_bytes: int, place: str) -> None:
    """Report `place` as damaged if its file `name` has more than `most_bytes`."""
    if size > most_bytes:
        sizes = f"{_megabytes(size)}, and can need at most {_megabytes(most_bytes)}"
        raise damaged(place, f"its {name} has {sizes}")


def _megabytes(size: int) -> str:
    return f"{size / 1e6:,.1f} MB"

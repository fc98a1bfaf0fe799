"""A simulation's folder: predictions.npz, beside files whose names start with `simulation`.

Those files belong to `bbshare_core.simulation`, which versions them. This module only copies them.
"""

from collections.abc import Mapping
from pathlib import Path

from bbshare_core.deal.deal import Deal, new_deal
from bbshare_core.deal.terms import Terms
from bbshare_core.errors import InputError
from bbshare_core.storage.atomic import replacing, write_atomically
from bbshare_core.storage.npz import read_npz, write_npz
from bbshare_core.valuation.predictions import Predictions

MANIFEST = "simulation.json"
_PREDICTIONS = "predictions.npz"


def is_simulation_folder(path: Path) -> bool:
    """Return whether `path` is a folder that holds a complete simulation."""
    return (path / MANIFEST).is_file()


def write_simulation_folder(
    folder: Path, predictions: Predictions, files: Mapping[str, bytes]
) -> None:
    """Write a simulation, its manifest last, so that a half-written folder is not taken for one."""
    with replacing(folder / _PREDICTIONS) as file:
        write_npz(file, predictions, compress=True)
    for name in sorted(files, key=lambda name: name == MANIFEST):
        write_atomically(folder / name, files[name])


def read_simulation_folder(
    folder: Path, name: str | None = None, terms: Terms | None = None
) -> Deal:
    """Return a new deal on the simulation in `folder`, by default named after the folder."""
    if not is_simulation_folder(folder):
        raise InputError(
            str(folder),
            f"it holds no {MANIFEST}, so it is not a simulation.",
            "Give a folder that `bbshare simulate` wrote.",
        )
    predictions, files = read_folder(folder)
    return new_deal(name or folder.resolve().name, predictions, terms, files)


def read_folder(folder: Path) -> tuple[Predictions, dict[str, bytes]]:
    """Return what `write_simulation_folder` wrote, which may be predictions alone."""
    predictions = read_npz(folder / _PREDICTIONS, str(folder / _PREDICTIONS))
    return predictions, {
        path.name: path.read_bytes() for path in sorted(folder.glob("simulation*.*"))
    }

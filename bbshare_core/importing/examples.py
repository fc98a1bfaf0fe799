"""Small made-up prediction files in bbshare's own layouts, as templates and for the manual."""

import io
import zipfile
from collections.abc import Iterable
from functools import cache

import numpy as np

from bbshare_core.storage.npz import write_npz
from bbshare_core.valuation.generator import generate_predictions
from bbshare_core.valuation.predictions import Predictions, make_predictions

_PARTIES = ("North", "South", "West")
_CLASSES = ("bird", "cat", "dog")
_CASES = 60


@cache
def example_predictions() -> Predictions:
    """Return the examples' predictions, in thousandths so that the files print them exactly."""
    made = generate_predictions(len(_PARTIES), _CASES, len(_CLASSES), 0.7, 0.5, 0.6, 1)
    edges = np.rint(1000 * made.probabilities.cumsum(axis=2))
    return make_predictions(
        np.diff(edges, axis=2, prepend=0) / 1000,
        made.labels,
        parties=_PARTIES,
        classes=_CLASSES,
        case_ids=(f"case-{number:02}" for number in range(1, _CASES + 1)),
    )


def example_files() -> dict[str, bytes]:
    """Return {file name: content} for one table per party, and the labels."""
    files = {f"{party}.csv": _csv([("id", *_CLASSES), *_rows(party)]) for party in _PARTIES}
    labels = zip(example_predictions().case_ids, _labels(), strict=True)
    return files | {"labels.csv": _csv([("id", "label"), *labels])}


def templates() -> dict[str, tuple[str, bytes]]:
    """Return {file name: (description, content)}. Each holds the same predictions and labels."""
    zipped, arrays = io.BytesIO(), io.BytesIO()
    with zipfile.ZipFile(zipped, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in example_files().items():
            archive.writestr(name, content)
    write_npz(arrays, example_predictions())
    long = [
        (party, case, label, *scores)
        for party in _PARTIES
        for (case, *scores), label in zip(_rows(party), _labels(), strict=True)
    ]
    table = _csv([("party", "id", "label", *_CLASSES), *long])
    return {
        "one-file-per-party.zip": ("One CSV per party, and the labels", zipped.getvalue()),
        "all-parties.csv": ("One long CSV for all parties", table),
        "all-parties.npz": ("NumPy arrays (NPZ)", arrays.getvalue()),
    }


def _rows(party: str) -> list[tuple[str, ...]]:
    example = example_predictions()
    table = example.probabilities[_PARTIES.index(party)]
    return [
        (case, *(f"{value:.3f}" for value in row))
        for case, row in zip(example.case_ids, table, strict=True)
    ]


def _labels() -> list[str]:
    return [_CLASSES[label] for label in example_predictions().labels]


def _csv(rows: Iterable[Iterable[str]]) -> bytes:
    return "".join(",".join(row) + "\n" for row in rows).encode()

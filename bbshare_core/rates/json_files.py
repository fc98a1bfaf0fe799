"""The two JSON files that users write: Fisher information, and a prior."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from bbshare_core.errors import InputError, listing
from bbshare_core.rates.assumptions import check_prior_size
from bbshare_core.rates.bayes.matrices import check_size, checked_fisher
from bbshare_core.rates.bayes.normal import Normal, make_prior, standard_prior
from bbshare_core.rates.bayes.plan import Standing
from bbshare_core.rates.bayes.planning import MAX_COUNT
from bbshare_core.valuation.predictions import checked_names

_FISHER_KEYS = ("fisher", "parties", "counts", "prior_mean", "prior_cov")


@dataclass(frozen=True, eq=False)
class FisherFile:
    standing: Standing
    parameters: tuple[str, ...]
    notes: tuple[str, ...]


def holds_fisher(name: str, content: bytes, *, columns_chosen: bool) -> bool:
    """Whether this is meant as a Fisher file, however faulty. JSON can be a table as well."""
    start = content.lstrip(b"\xef\xbb\xbf \t\r\n")[:1]
    if start == b"{" and b'"fisher"' in content:
        return True
    return name.lower().endswith(".json") and start != b"[" and not columns_chosen


def read_fisher(name: str, content: bytes) -> FisherFile:
    fields = _object(name, content, "fisher", '{"fisher": [[[2, 0], [0, 1]], [[1, 0], [0, 3]]]}')
    matrices = _list(fields, "fisher", name)
    check_size(len(matrices), 1, name)
    default_names = [f"Party {number}" for number in range(1, len(matrices) + 1)]
    names = _list(fields, "parties", name) if "parties" in fields else default_names
    parties = checked_names(names, len(matrices), f"{name}, parties")
    fisher = [checked_fisher(matrix, f"{name}, matrix {i}") for i, matrix in enumerate(matrices, 1)]
    if len(sizes := dict.fromkeys(map(len, fisher))) > 1:
        raise InputError(
            name, f"its matrices have {listing(sizes)} rows.", "Give all parties the same size."
        )
    check_size(len(parties), len(fisher[0]), name)
    parameters = tuple(f"parameter {number}" for number in range(1, len(fisher[0]) + 1))
    prior = standard_prior(len(parameters))
    if "prior_cov" in fields or "prior_mean" in fields:
        prior = _prior({"prior_cov": prior.covariance} | fields, f"{name}, prior")
        check_prior_size(prior, parameters, name)
    counts = _list(fields, "counts", name) if "counts" in fields else [0] * len(parties)
    if len(counts) != len(parties) or not all(map(_is_count, counts)):
        raise InputError(
            f"{name}, counts",
            f"they are not {len(parties)} whole numbers from 0 to {MAX_COUNT:,}.",
            "Give the rows that each party has supplied.",
        )
    unknown = [key for key in fields if key not in _FISHER_KEYS]
    return FisherFile(
        Standing(parties, np.array(fisher), prior, np.array(counts, dtype=np.int64)),
        parameters,
        (f"{name}: {listing(unknown)} is not read, only {listing(_FISHER_KEYS)}.",) * bool(unknown),
    )


def read_prior(name: str, content: bytes) -> Normal:
    example = '{"prior_mean": [0, 0], "prior_cov": [[1, 0], [0, 1]]}'
    return _prior(_object(name, content, "prior_cov", example), name)


def _prior(fields: dict[str, Any], place: str) -> Normal:
    return make_prior(fields.get("prior_mean"), fields["prior_cov"], place)


def _object(name: str, content: bytes, key: str, example: str) -> dict[str, Any]:
    try:
        fields = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(name, f"it is not valid JSON ({error}).", f"Write {example}.") from error
    if not isinstance(fields, dict) or key not in fields:
        raise InputError(name, f'it has no "{key}".', f"Write {example}.")
    return fields


def _list(fields: dict[str, Any], key: str, name: str) -> list[Any]:
    if not isinstance(entries := fields[key], list):
        raise InputError(f"{name}, {key}", "it is not a list.", "Give one entry a party, in [ ].")
    return entries


def _is_count(value: object) -> bool:
    return isinstance(value, int | float) and 0 <= value <= MAX_COUNT and value == int(value)

"""The two JSON files that users write by hand: Fisher information, and a prior."""

import json
from typing import Any

import numpy as np

from bbshare_core.errors import InputError, listing
from bbshare_core.rates.assumptions import check_prior_size
from bbshare_core.rates.bayes.matrices import check_parameters, check_parties, checked_fisher
from bbshare_core.rates.bayes.normal import Normal, make_prior
from bbshare_core.rates.bayes.plan import Standing
from bbshare_core.rates.bayes.planning_game import MAX_COUNT
from bbshare_core.rates.bayes.study import singular_warnings
from bbshare_core.valuation.predictions import checked_names, default_party_names

_FISHER_KEYS = ("fisher", "parties", "counts", "prior_mean", "prior_cov")


def holds_fisher(name: str, content: bytes, *, columns_chosen: bool) -> bool:
    """Return whether a file is meant as Fisher information, and not as a table in JSON."""
    start = content.lstrip(b"\xef\xbb\xbf \t\r\n")[:1]
    if start == b"{" and b'"fisher"' in content:
        return True
    return name.lower().endswith(".json") and start != b"[" and not columns_chosen


def read_fisher(name: str, content: bytes, prior: Normal | None) -> tuple[Standing, list[str]]:
    """Return the standing that a Fisher file describes, and warnings about it.

    A `prior` replaces the file's own, which defaults to a standard normal.
    """
    fields = _object(name, content, "fisher", '{"fisher": [[[2, 0], [0, 1]], [[1, 0], [0, 3]]]}')
    matrices = _list(fields, "fisher", name)
    check_parties(len(matrices), name)
    defaults = {"parties": default_party_names(len(matrices)), "counts": [0] * len(matrices)}
    fields = defaults | fields
    parties = checked_names(_list(fields, "parties", name), len(matrices), f"{name}, parties")
    fisher = [checked_fisher(matrix, f"{name}, matrix {i}") for i, matrix in enumerate(matrices, 1)]
    if len(sizes := dict.fromkeys(map(len, fisher))) > 1:
        raise InputError(
            name, f"its matrices have {listing(sizes)} rows.", "Give all parties the same size."
        )
    check_parameters(len(fisher[0]), name)
    parameters = tuple(f"parameter {number}" for number in range(1, len(fisher[0]) + 1))
    covariance = fields.get("prior_cov", np.eye(len(parameters)))
    own_prior = make_prior(fields.get("prior_mean"), covariance, f"{name}, prior")
    check_prior_size(own_prior, parameters, name)
    check_prior_size(prior or own_prior, parameters, "prior")
    counts = _list(fields, "counts", name)
    if len(counts) != len(parties) or not all(map(_is_count, counts)):
        raise InputError(
            f"{name}, counts",
            f"they are not {len(parties)} whole numbers from 0 to {MAX_COUNT:,}.",
            "Give the rows that each party has supplied.",
        )
    standing = Standing(parties, np.array(fisher), prior or own_prior, np.array(counts, np.int64))
    warnings = singular_warnings(standing, parameters)
    if unknown := [key for key in fields if key not in _FISHER_KEYS]:
        warnings.insert(0, f"{name}: {listing(unknown)} is not read, only {listing(_FISHER_KEYS)}.")
    return standing, warnings


def read_prior(name: str, content: bytes) -> Normal:
    """Return the prior in a JSON file. Its mean defaults to zero."""
    example = '{"prior_mean": [0, 0], "prior_cov": [[1, 0], [0, 1]]}'
    fields = _object(name, content, "prior_cov", example)
    return make_prior(fields.get("prior_mean"), fields["prior_cov"], name)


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
        raise InputError(f"{name}, {key}", "it is not a list.", "Give one entry per party, in [ ].")
    return entries


def _is_count(value: object) -> bool:
    return isinstance(value, int | float) and 0 <= value <= MAX_COUNT and value == int(value)

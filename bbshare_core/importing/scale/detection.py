"""The scale stage: one party's scores as probabilities, or the reason why they are not."""

import re
from dataclasses import dataclass

import numpy as np

from bbshare_core.arrays import Bools, Floats, Ints
from bbshare_core.errors import InputError, listing
from bbshare_core.importing.columns.outputs import Group
from bbshare_core.importing.corrections import CorrectableError, Scale
from bbshare_core.tables.words import words

_SLACK = 0.01 + 1e-9
_NOISE = 1e-6  # what arithmetic in single precision leaves
_CONVERSIONS = {
    "percent": "The scores were read as percentages.",
    "log-probabilities": "The scores were read as log-probabilities, and converted.",
    "logits": "The scores were read as logits, and converted to probabilities.",
}


@dataclass(frozen=True)
class Scores:
    """One party's score cells, with what it takes to point at one."""

    place: str
    columns: Group
    positions: Ints  # of the party's rows in the columns
    rows: Ints  # their numbers in the file

    def refuse(self, bad: Bools, cause: str, fix: str) -> None:
        """Name the first cell of `bad` (rows, columns), if there is one."""
        if bad.any():
            row, position = np.unravel_index(bad.argmax(), bad.shape)
            column, more = self.columns[position], int(bad.sum()) - 1
            cell = column.cell(int(self.positions[row]))
            finding = f"'{cell[:40]}' {cause}" if cell else "the cell is empty"
            raise InputError(
                f"{self.place}, row {self.rows[row]}, column '{column.name}'",
                f"{finding}{f' (wrong cells in all: {more + 1:,})' if more else ''}.",
                fix,
            )


def as_probabilities(
    scores: Scores, scale: Scale | None, renormalize: bool
) -> tuple[Floats, Scale, list[str]]:
    """(rows, columns) probabilities, the scale that they were on, and notes.

    Several columns sum to 1 in each row. A lone column is left as it is.
    """
    values = np.empty((len(scores.positions), len(scores.columns)), order="F")
    for position, column in enumerate(scores.columns):
        values[:, position] = column.numbers[scores.positions]
    fix = "Give a number in every cell of a class column."
    scores.refuse(np.isnan(values), "is not a number", fix)
    scores.refuse(values == np.inf, "is not a finite number", fix)
    with np.errstate(over="ignore", invalid="ignore"):
        found = scale or _recognise(scores, values)
        notes = [_CONVERSIONS[found]] if found in _CONVERSIONS and not scale else []
        if found == "log-probabilities":
            scores.refuse(values > _SLACK, "is above 0, as no log-probability is", "Correct it.")
            values = np.exp(values * _log_base(values))
        elif found == "logits":
            endless = np.isinf(values) & np.isinf(values.max(axis=1, keepdims=True))
            scores.refuse(endless, "is not a finite number", fix)
            values = _softmax(values)
        else:
            scores.refuse(values < -_NOISE, "is negative", "Give probabilities from 0 to 1.")
            values = values.clip(0) / (100 if found == "percent" else 1)
        if values.shape[1] == 1:
            scores.refuse(values > 1 + _SLACK, "is above 1", "Give probabilities from 0 to 1.")
            return values.clip(0, 1), found, notes
        step = _printed_step(scores, values, found)
        return values, found, notes + _normalise(scores, values, step, renormalize)


def _recognise(scores: Scores, values: Floats) -> Scale:
    said = {word for column in scores.columns[:1] for word in words(column.header)}
    sample = values[:: max(1, len(values) // 2000)]
    if values.shape[1] == 1:
        return _recognise_lone(values[:, 0], said)
    sums = sample.sum(axis=1)
    if _most(np.abs(sums - 1) < 0.06) and not said & {"logit", "logits"}:
        return "probabilities"
    if _most(np.abs(sums - 100) < 6) and _most(sample.min(axis=1) >= 0):
        return "percent"
    if values.max() <= _SLACK and _most(_log_miss(sample, _log_base(sample)) < 0.02):
        return "log-probabilities" if values.min() < 0 else "probabilities"
    negative = values.min(axis=1) < -_NOISE
    outside = negative.any() and _most(sample.max(axis=1) > 1, 0.2)
    if (negative.mean() > 0.2 and (values < 0).sum() > 1) or outside or said & {"logit", "logits"}:
        return "logits"
    return "probabilities"


def _recognise_lone(values: Floats, said: set[str]) -> Scale:
    inside = (values >= -_NOISE) & (values <= 1 + _NOISE)
    if said & {"logit", "logits"}:
        return "logits"
    if _most(inside, 0.74) or (~inside).sum() < 2:
        return "percent" if said & {"percent", "pct"} and values.max() > 1 else "probabilities"
    if values.max() <= 0:
        return "logits" if values.max() < -0.7 and "log" not in said else "log-probabilities"
    if values.min() < 0:
        return "logits"
    return "percent" if 10 < values.max() <= 100 else "probabilities"


def _most(rows: Bools, part: float = 0.49) -> bool:
    return bool(rows.mean() > part)


def _log_miss(values: Floats, base: float) -> Floats:
    miss: Floats = np.abs(np.exp(values * base).sum(axis=1) - 1)
    return miss


def _log_base(values: Floats) -> float:
    """The natural logarithm of the base, e, 2 or 10, in which the rows add up best."""
    if values.shape[1] == 1:
        return 1.0
    bases = (1.0, float(np.log(2)), float(np.log(10)))
    return min(bases, key=lambda base: float(np.median(_log_miss(values[:2000], base))))


def _softmax(logits: Floats) -> Floats:
    if logits.shape[1] == 1:
        return _softmax(np.column_stack([np.zeros(len(logits)), logits]))[:, 1:]
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    probabilities: Floats = weights / weights.sum(axis=1, keepdims=True)
    return probabilities


def _printed_step(scores: Scores, values: Floats, scale: Scale) -> float:
    """The last printed digit's worth in probability; 0 where rounding explains nothing."""
    if scale not in ("probabilities", "percent"):
        return 0.0
    cells = [cell for column in scores.columns[:10] for cell in column.sample[:10]]
    printed = [re.fullmatch(r"\*?\d*[.,](\d+)", cell) for cell in cells]
    least = max((len(match[1]) for match in printed if match), default=0)
    for decimals in range(max(1, least + 2 * (scale == "percent")), 6):
        scaled = values * 10**decimals
        if np.abs(scaled - np.rint(scaled)).max() < 1e-2:
            return 0.0 if np.isin(values, (0, 1)).all() else 10.0**-decimals
    return 0.0


def _normalise(scores: Scores, values: Floats, step: float, on_request: bool) -> list[str]:
    """Make the rows sum to 1, in place."""
    sums = values.sum(axis=1)
    miss = np.abs(sums - 1)
    off = miss > _SLACK
    if step and off.any() and abs(np.median(sums) - 1) < 0.11:
        # A zero can only have been rounded down.
        cells = np.where(sums > 1, np.count_nonzero(values, axis=1), values.shape[1])
        off &= (miss >= cells * step / 2 - 1e-9) | (sums == 0)
    notes = []
    if off.any():
        _refuse_other_scores(scores, values, sums, off)
        rows = f"row{'s' if off.sum() > 1 else ''} {listing(scores.rows[off].tolist(), most=10)}"
        if not on_request:
            raise CorrectableError(
                f"{scores.place}, {rows}",
                f"the probabilities sum to {listing(float(f'{s:.4g}') for s in sums[off][:4])}"
                f"{' and so on' if off.sum() > 4 else ''}, not 1.",
                "Correct them, or have them renormalised (--renormalize).",
                "renormalize",
            )
        notes.append(f"As asked, {rows} had the probabilities renormalised to sum to 1.")
    elif miss.max() > 1e-4:
        notes.append("Rows that were off 1 by rounding were renormalised.")
    values /= np.where(miss > 1e-12, sums, 1.0)[:, None]
    return notes


def _refuse_other_scores(scores: Scores, values: Floats, sums: Floats, off: Bools) -> None:
    """Refuse what renormalising would turn into nonsense."""
    many = (off.mean() > 0.5 and off.sum() > 1) or (off.mean() > 0.2 and off.sum() > 10)
    even = np.ptp(sums) <= 0.02 * sums.max() and len(sums) > 2 and (values % 1 != 0).any()
    votes = np.ptp(sums) == 0 and values.max() > 1
    span = f"from {sums.min():.3g} to {sums.max():.3g}"
    if many and len(values) > 1 and np.abs(values.sum(axis=0) - 1).max() <= _SLACK:
        raise InputError(
            scores.place,
            "its columns sum to 1, not its rows.",
            "Transpose it, to one row a case and one column a class.",
        )
    if many and not (even or votes) and _most(values.max(axis=1) > 1 + _SLACK, 0.2):
        raise InputError(
            scores.place,
            f"the scores in {listing(c.name for c in scores.columns)} are not probabilities: "
            f"a row's sum runs {span}.",
            "Export probabilities; or say that they are logits (--scale logits), or which "
            "columns are no classes (--column NAME=ignore).",
        )
    if many and not (even or votes):
        lacking = " (or a class's column is missing)" if sums.max() <= 1 + _SLACK else ""
        raise InputError(
            scores.place,
            f"these are multi-label scores{lacking}: {off.sum():,} of {len(off):,} rows do not "
            f"sum to 1, and the sums run {span}.",
            "bbshare needs exactly one class a case, so give probabilities that sum to 1, or "
            "make a deal for each label on its own.",
        )
    if (empty := (sums == 0) | np.isinf(sums)).any():
        raise InputError(
            f"{scores.place}, row {listing(scores.rows[empty].tolist())}",
            f"the probabilities sum to {sums[empty][0]:g}, so they cannot be renormalised.",
            "Give the case a prediction.",
        )

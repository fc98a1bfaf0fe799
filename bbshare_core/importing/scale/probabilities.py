"""Converting one party's scores to probabilities, or explaining why that is impossible."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from bbshare_core.arrays import Bools, Floats, Ints
from bbshare_core.errors import InputError, Remedy, listing
from bbshare_core.importing.columns.headers import split_unit
from bbshare_core.importing.columns.scores import Group, transposed_error
from bbshare_core.importing.corrections import IGNORE_COLUMN, Corrections, Scale
from bbshare_core.importing.proposals import Proposal, propose, propose_for_gaps
from bbshare_core.tables.cells import is_missing
from bbshare_core.tables.table import RawColumn
from bbshare_core.tables.vocabulary import words
from bbshare_core.valuation.votes import softmax

_SUM_TOLERANCE = 0.01 + 1e-9
_NOISE = 1e-6  # what single-precision arithmetic leaves
_LARGEST_LOGIT = 50
_AS_PERCENT = propose("Read the scores as percentages", scale="percent")
_AS_LOGITS = propose("Read the scores as logits", scale="logits")
_CONVERSION_NOTES = {
    "percent": "The scores were read as percentages.",
    "log-probabilities": "The scores were read as log-probabilities, and converted.",
    "logits": "The scores were read as logits, and converted to probabilities.",
}


@dataclass(frozen=True)
class ScoreCells:
    """One party's score cells, and what is needed to point at one of them in a message."""

    place: str
    columns: Group
    positions: Ints  # of the party's rows in the columns
    rows: Ints  # their numbers in the file
    other_columns: Callable[[], str]  # gives a sentence on their roles, for a refusal

    def refuse_any(self, bad: Bools, fault: str, fix: str, *remedies: Remedy) -> None:
        """Raise `InputError` for the first cell that is `bad` (rows, columns), if there is one."""
        if not bad.any():
            return
        row, position = np.unravel_index(bad.argmax(), bad.shape)
        column = self.columns[position]
        cell = column.cell(int(self.positions[row]))
        cause = f"'{cell[:40]}' {fault}" if cell else "the cell is empty"
        if bad.sum() > 1:
            cause += f" ({bad.sum():,} cells have this fault)"
        place = f"{self.place}, row {self.rows[row]}, column '{column.name}'"
        raise InputError(place, f"{cause}.", fix, *remedies)

    def blank_rows(self) -> Bools:
        """Return which rows have a missing value in every column: (rows,)."""
        blank = np.isnan(self.columns[0].numbers[self.positions])
        for column in self.columns if blank.any() else ():
            cells = replace(column, cells=column.cells.take(self.positions[blank])).values
            blank[blank] = np.array(list(map(is_missing, cells.names)), dtype=bool)[cells.codes]
        return blank


def to_probabilities(
    cells: ScoreCells, stated: Scale | None, corrections: Corrections
) -> tuple[Floats, Scale, list[str]]:
    """Return the probabilities (rows, columns), the scale that the scores were on, and notes.

    Each row of several columns sums to 1. A single column is only converted. A blank row is NaN,
    if the `corrections` allow it.
    """
    blank = cells.blank_rows()
    if blank.all() or not blank.any():
        return _converted(cells, stated, corrections.renormalize)
    if not corrections.allows_gaps:
        bad = np.repeat(blank[:, None], len(cells.columns), axis=1)
        fix = "Give a number in every cell of a class column, or say what becomes of blank rows."
        cells.refuse_any(bad, "is not a number", fix, *propose_for_gaps(blank.mean()))
    answered = replace(cells, positions=cells.positions[~blank], rows=cells.rows[~blank])
    values, scale, notes = _converted(answered, stated, corrections.renormalize)
    whole = np.full((len(blank), values.shape[1]), np.nan)
    whole[~blank] = values
    return whole, scale, notes


def _converted(
    cells: ScoreCells, stated: Scale | None, renormalize: bool
) -> tuple[Floats, Scale, list[str]]:
    values = np.empty((len(cells.positions), len(cells.columns)), order="F")
    for position, column in enumerate(cells.columns):
        values[:, position] = column.numbers[cells.positions]
    fix = "Give a number in every cell of a class column."
    cells.refuse_any(np.isnan(values), "is not a number", fix)
    cells.refuse_any(values == np.inf, "is not a finite number", fix)
    with np.errstate(over="ignore", invalid="ignore"):
        notes, whole = [], split_unit(cells.columns[0].header)[1]
        if whole > 100 and not stated and (values.shape[1] == 1 or values.max() > 1):
            values, stated = values / whole, "probabilities"
            notes.append(f"As their header says, the scores were read as parts of {whole:,}.")
        scale = stated or _detect_scale(values, _unit_words(cells.columns[0]))
        notes += [_CONVERSION_NOTES[scale]] if scale in _CONVERSION_NOTES and not stated else []
        if scale == "log-probabilities":
            fault = "is above 0, so it is not a log-probability"
            cells.refuse_any(values > _SUM_TOLERANCE, fault, "Correct the cell or the scale.")
            values = np.exp(values * _log_base(values))
        elif scale == "logits":
            all_infinite = np.isinf(values) & np.isinf(values.max(axis=1, keepdims=True))
            cells.refuse_any(all_infinite, "is not a finite number", fix)
            if values.shape[1] == 1:  # the log-odds of one class against the other
                values = softmax(np.column_stack([np.zeros(len(values)), values]))[:, 1:]
            else:
                values = softmax(values)
        else:
            cells.refuse_any(values < -_NOISE, "is negative", "Give probabilities from 0 to 1.")
            values.clip(0, out=values)
            if scale == "percent":
                values /= 100
        if values.shape[1] == 1:
            too_large = values > 1 + _SUM_TOLERANCE
            other_scales = _other_scales(values) if too_large.sum() > 1 and not stated else ()
            fix = "Give probabilities from 0 to 1."
            cells.refuse_any(too_large, "is above 1", fix, *other_scales)
            return values.clip(0, 1), scale, notes
        step = _rounding_step(cells, values, scale)
        return values, scale, notes + _normalise(cells, values, step, renormalize)


def _other_scales(values: Floats) -> list[Proposal]:
    """Return the scales that scores above 1 may be on. Counts and large scores are no logits."""
    logits = [_AS_LOGITS] if values.max() < _LARGEST_LOGIT and (values % 1 != 0).any() else []
    return [_AS_PERCENT, *logits] if values.shape[1] == 1 else logits


def _unit_words(column: RawColumn) -> set[str]:
    """Return the words of a header, with one spelling for each unit that it states."""
    found = set(words(column.header)) - {"percent"}
    is_converted = any(cell.endswith("%") for cell in [*filter(None, column.sample)][:20])
    if split_unit(column.header)[1] == 100 and not is_converted:
        found.add("percent")
    if found & {"logits", "logodds"} or found >= {"log", "odds"}:
        found.add("logit")
    return found


def _detect_scale(values: Floats, header_words: set[str]) -> Scale:
    says_logits = "logit" in header_words
    if values.shape[1] == 1:
        return "logits" if says_logits else _detect_single_scale(values[:, 0], header_words)
    sample = values[:: max(1, len(values) // 2000)]
    sums = sample.sum(axis=1)
    if _most(np.abs(sums - 1) < 0.06) and not says_logits:
        return "probabilities"
    if _most(np.abs(sums - 100) < 6) and _most(sample.min(axis=1) >= 0):
        return "percent"
    if values.max() <= _SUM_TOLERANCE and _most(_log_sum_error(sample, _log_base(sample)) < 0.02):
        return "log-probabilities" if values.min() < 0 else "probabilities"
    negative = values.min(axis=1) < -_NOISE
    often_negative = negative.mean() > 0.2 and (values < 0).sum() > 1
    outside_both_ends = negative.any() and _most(sample.max(axis=1) > 1, 0.2)
    return "logits" if often_negative or outside_both_ends or says_logits else "probabilities"


def _detect_single_scale(values: Floats, header_words: set[str]) -> Scale:
    inside = (values >= -_NOISE) & (values <= 1 + _NOISE)
    low, high = values.min(), values.max()
    if "percent" in header_words and low >= 0:
        return "percent"
    if _most(inside, 0.74) or (~inside).sum() < 2:
        return "probabilities"
    if high <= 0:
        return "logits" if high < -0.7 and "log" not in header_words else "log-probabilities"
    if low < 0:
        return "logits"
    return "percent" if 10 < high <= 100 else "probabilities"


def _most(rows: Bools, fraction: float = 0.49) -> bool:
    return bool(rows.mean() > fraction)


def _log_sum_error(values: Floats, base: float) -> Floats:
    """Return how far each row's sum is from 1, if the values are logarithms to this base."""
    error: Floats = np.abs(np.exp(values * base).sum(axis=1) - 1)
    return error


def _log_base(values: Floats) -> float:
    """Return the natural logarithm of the base (e, 2 or 10) in which the rows sum to 1 best."""
    if values.shape[1] == 1:
        return 1.0
    bases = (1.0, float(np.log(2)), float(np.log(10)))
    return min(bases, key=lambda base: float(np.median(_log_sum_error(values[:2000], base))))


def _rounding_step(cells: ScoreCells, values: Floats, scale: Scale) -> float:
    """Return the value of the last printed digit, or 0 if rounding explains nothing."""
    if scale not in ("probabilities", "percent"):
        return 0.0
    texts = [cell for column in cells.columns[:10] for cell in [*filter(None, column.sample)][:10]]
    printed = [re.fullmatch(r"\*?\d*[.,](\d+)", text) for text in texts]
    fewest = max((len(match[1]) for match in printed if match), default=0)
    for decimals in range(fewest + 2 if scale == "percent" else max(1, fewest), 6):
        scaled = values * 10**decimals
        if np.abs(scaled - np.rint(scaled)).max() < 1e-2:
            return 0.0 if np.isin(values, (0, 1)).all() else 10.0**-decimals
    return 0.0


def _normalise(cells: ScoreCells, values: Floats, step: float, requested: bool) -> list[str]:
    """Make the rows sum to 1, in place, and return notes. Rows far off need to be `requested`."""
    sums = values.sum(axis=1)
    error = np.abs(sums - 1)
    off = error > _SUM_TOLERANCE
    if step and off.any() and abs(np.median(sums) - 1) < 0.11:
        # A zero can only have been rounded down.
        rounded = np.where(sums > 1, np.count_nonzero(values, axis=1), values.shape[1])
        off &= (error >= rounded * step / 2 - 1e-9) | (sums == 0)
    notes = []
    if off.any():
        _refuse_non_probabilities(cells, values, sums, off)
        rows = f"{'rows' if off.sum() > 1 else 'row'} {listing(cells.rows[off].tolist(), most=10)}"
        if not requested:
            totals = listing((float(f"{total:.4g}") for total in sums[off]), most=4)
            cause = f"the probabilities sum to {totals}, not to 1."
            fix = "Correct them, or have them renormalised."
            raise InputError(f"{cells.place}, {rows}", cause, fix, Remedy("renormalize"))
        notes.append(f"As requested, the probabilities in {rows} were renormalised to sum to 1.")
    elif error.max() > 1e-4:
        notes.append("Rows that missed a sum of 1 through rounding were renormalised.")
    if error.max() > 1e-12:
        values /= np.where(error > 1e-12, sums, 1.0)[:, None]
    return notes


def _refuse_non_probabilities(cells: ScoreCells, values: Floats, sums: Floats, off: Bools) -> None:
    """Refuse scores that renormalising would turn into nonsense."""
    many_off = (off.mean() > 0.5 and off.sum() > 1) or (off.mean() > 0.2 and off.sum() > 10)
    if many_off and np.abs(values.sum(axis=0) - 1).max() <= _SUM_TOLERANCE:
        raise transposed_error(cells.place)
    are_rescaled = np.ptp(sums) <= 0.02 * sums.max() and len(sums) > 2 and (values % 1 != 0).any()
    are_votes = np.ptp(sums) <= 0.1 * sums.max() and values.max() > 1 and (values % 1 == 0).all()
    if many_off and not (are_rescaled or are_votes):
        cause = (
            f"{listing(column.name for column in cells.columns)} were taken for one model's "
            f"classes, but {off.sum():,} of {len(off):,} rows do not sum to 1: the sums range "
            f"from {sums.min():.3g} to {sums.max():.3g}. {cells.other_columns()}"
        ).strip()
        if _most(values.max(axis=1) > 1 + _SUM_TOLERANCE, 0.2):
            fix = "Export probabilities, or say that they are logits or which columns to ignore."
            remedies = *_other_scales(values), Remedy("scale", "logits"), IGNORE_COLUMN
            raise InputError(cells.place, cause, fix, *remedies)
        doubt = "Is a class's column missing? " if sums.max() <= 1 + _SUM_TOLERANCE else ""
        fix = (
            f"{doubt}Say what the columns are. If they are multi-label scores, make a separate "
            "deal for each label, since bbshare needs exactly one class per case."
        )
        raise InputError(cells.place, cause, fix, IGNORE_COLUMN)
    if (hopeless := (sums == 0) | np.isinf(sums)).any():
        place = f"{cells.place}, row {listing(cells.rows[hopeless].tolist())}"
        cause = f"the probabilities sum to {sums[hopeless][0]:g}, so they cannot be renormalised."
        raise InputError(place, cause, "Give the case a prediction.")

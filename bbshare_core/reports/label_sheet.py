"""The sheet that a host fills in. Filled in, it is an ordinary file of labels."""

from collections.abc import Iterable
from math import isnan

import numpy as np

from bbshare_core.reports.spreadsheet import Row, csv_bytes
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.sheet import Sheet


def sheet_bytes(predictions: Predictions, sheet: Sheet) -> bytes:
    """Return a CSV file of the labels so far, followed by the sheet's cases without a label."""
    asked = zip(sheet.cases.tolist(), sheet.chances.tolist(), strict=True)
    empty = ((predictions.case_ids[case], "", chance) for case, chance in asked)
    return label_rows_bytes([*label_rows(predictions), *empty])


def label_rows(predictions: Predictions) -> list[Row]:
    """Return the id, the label and the chance of each labelled case."""
    ids, known = predictions.case_ids, np.flatnonzero(predictions.labelled).tolist()
    chances = np.full(len(ids), np.nan) if predictions.chances is None else predictions.chances
    return [
        (ids[case], predictions.classes[predictions.labels[case]], "" if isnan(chance) else chance)
        for case, chance in zip(known, chances[known].tolist(), strict=True)
    ]


def label_rows_bytes(rows: Iterable[Row]) -> bytes:
    """Return a CSV file of labels. Each row holds a case's id, its label and its chance."""
    return csv_bytes([("id", "label", "chance"), *rows])

"""The sheet that a host fills in. Filled in, it is an ordinary file of labels."""

from collections.abc import Iterable
from math import isnan

import numpy as np

from bbshare_core.reports.spreadsheet import Row, csv_bytes
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.sheet import Sheet


def sheet_bytes(predictions: Predictions, sheet: Sheet) -> bytes:
    """Return a CSV file of the labels so far, followed by the sheet's cases without a label."""
    ids, known = predictions.case_ids, np.flatnonzero(predictions.labelled).tolist()
    chances = np.full(len(ids), np.nan) if predictions.chances is None else predictions.chances
    rows: list[Row] = [
        (ids[case], predictions.classes[predictions.labels[case]], "" if isnan(chance) else chance)
        for case, chance in zip(known, chances[known].tolist(), strict=True)
    ]
    asked = zip(sheet.cases.tolist(), sheet.chances.tolist(), strict=True)
    return label_rows_bytes([*rows, *((ids[case], "", chance) for case, chance in asked)])


def label_rows_bytes(rows: Iterable[Row]) -> bytes:
    """Return a CSV file of labels. Each row holds a case's id, its label and its chance."""
    return csv_bytes([("id", "label", "chance"), *rows])

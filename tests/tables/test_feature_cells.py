"""How the cells of a table of features are read: names, missing values, quantities, counters."""

import numpy as np
import pandas as pd
import pytest

from bbshare_core.datasets.labelled_table import NETWORK_ENCODER, encode_table
from bbshare_core.errors import InputError
from bbshare_core.rates.columns import RATES_ENCODER
from bbshare_core.tables.features import open_user_table, read_column

ENCODERS = pytest.mark.parametrize(
    "encoder", [NETWORK_ENCODER, RATES_ENCODER], ids=["net", "rates"]
)
RANDOM = np.random.default_rng(0)


def table(cells, name="x", separator=",", **others):
    frame = pd.DataFrame({name: cells, "z": np.arange(len(cells)) % 5, **others})
    return open_user_table("t.csv", frame.to_csv(index=False, sep=separator).encode())


def names(*columns):
    found, notes = read_column([table(cells) for cells in columns], "x").names()
    return found.tolist(), " ".join(notes)


@pytest.mark.parametrize(
    "odd",
    ["ST ANN", "St  Ann", "St\xa0Ann", "Ｓｔ\u3000Ａｎｎ", "St Ann.", "St Ann。", "St\u200b Ann"],
)
def test_spellings_are_joined_under_the_commonest_and_that_is_said(odd):
    found, notes = names([odd, "Birch", "St Ann"], ["St Ann", "Birch"])
    assert found == ["St Ann", "Birch", "St Ann", "St Ann", "Birch"]
    assert "spellings were joined" in notes and "'St Ann'" in notes


def test_different_values_stay_apart():
    cells = ["1.5", "15", "007", "07", "7", "A.B", "AB", "A+", "A-", "x"]
    assert names(cells) == (cells, "")
    features, notes = NETWORK_ENCODER.encode([table(["007", "07", "7"])], ["x"])
    assert len(features) == 3 and "read as codes" in notes[0]


@pytest.mark.parametrize("mark", ["?", "NA", "n/a", "Null", "None", "-", "–", ".", "#N/A", "ＮＡ"])
def test_one_list_of_missing_values_serves_labels_categories_and_numbers(mark):
    cells = ["sick", "well"] * 15 + [mark] * 2
    encoded, notes = encode_table(table(cells), "x")
    assert encoded.classes == ("sick", "well") and len(encoded.labels) == 30
    assert f"2 cells with '{mark}' counted as blank" in notes[0] and "2 rows" in notes[1]
    for encoder in (NETWORK_ENCODER, RATES_ENCODER):
        for number in ("1.5", "1.5 kg"):
            numbers, _ = encoder.numbers([table([number, mark, number])], "x")
            np.testing.assert_array_equal(numbers, [1.5, np.nan, 1.5])


@pytest.mark.parametrize(
    "cells",
    [
        ["None", "Rash", "Fever"] * 10,
        ["None", *["Mild", "Severe"] * 15],
        ["None", *["Fraud"] * 30],
        ["-", "+", "++"] * 10,
        ["-", "x"] * 15,
    ],
)
def test_none_and_a_dash_can_be_real_values(cells):
    found, notes = names(cells)
    assert found == cells and "counted as a real value" in notes


def test_none_beside_yes_and_no_is_missing_however_common():
    assert names(["yes", "no", "None"] * 5)[0] == ["yes", "no", ""] * 5


@ENCODERS
@pytest.mark.parametrize(
    "written",
    [
        {"54 y": 54, "7 y": 7, "61y": 61, "1 year": 1, "30 Years": 30},
        {"$1,200": 1200, "$950": 950, "-$5.50": -5.5, "($1,000,000)": -1e6, "$(3)": -3},
        {"1.200,50 €": 1200.5, "1.200 €": 1200, "3,5\xa0€": 3.5, "1 000 EUR": 1000},
        {"1.200 €": 1200, "950 €": 950, "875 €": 875},
        {"1.200": 1200, "950": 950, "875": 875},
        {"$5K": 5000, "$1.2M": 1.2e6, "$950": 950},
        {f"{age}Y": age for age in range(20, 60)},
        {"1.250 kg": 1.25, "2.125 kg": 2.125},
        {"12%": 0.12, "7.5 %": 0.075, "(2%)": -0.02},
        {"12%": 0.12, "0.1": 0.1, "0.15": 0.15},
        {"(0.4)": -0.4, "0.3": 0.3, "−2": -2},
        {"CHF 1'200.50": 1200.5, "CHF 3": 3},
        {"₹1,20,000": 120000, "₹500": 500},
        {"R$ 1.234,56": 1234.56, "R$ 7,00": 7},
        {"24.9 kg/m²": 24.9, "31 kg/m2": 31},
        {"-3.5°C": -3.5, "12 °C": 12},
        {"５４歳": 54, "７歳": 7},
        {"3 rooms": 3, "1 room": 1},
        {"54 y": 54, "61 y": 61, "58": 58},
        {"$1,200": 1200, "7": 7},
    ],
    ids=lambda written: ascii(list(written)[:3]),
)
def test_numbers_with_a_unit_are_numbers(encoder, written):
    tables = [table(list(written) * 4)]
    assert "x" in encoder.default_columns(tables, ())[0]
    ((_, numbers),), notes = encoder.encode(tables, ["x"])
    assert numbers == pytest.approx(list(written.values()) * 4)
    assert "'x' was read as numbers" in notes[0]


def test_decimal_commas_are_read_beside_a_stray_word_and_across_tables():
    stray = table([*["1,5", "2,25"] * 15, "oops"], separator=";")
    assert NETWORK_ENCODER.numbers([stray], "x")[0][:2].tolist() == [1.5, 2.25]
    tables = [table(["1.200 €", "2.400 €"]), table(["9,50 €", "8 €"])]
    assert RATES_ENCODER.numbers(tables, "x")[0].tolist() == [1200, 2400, 9.5, 8]


@pytest.mark.parametrize(
    "cells",
    [
        ["A12", "A13", "A14"],
        ["3B", "4B", "7B"],
        ["3a", "3b", "3d", "4g"],
        ["1st", "2nd", "3rd"],
        ["1 low", "2 medium", "3 high"],
        ["12 A", "14 A", "12 B", "15 B"],
        ["10 to 24", "25 to 39"],
        ["1.2.2020", "3.11.2021"],
        ["2020-01-02", "2021-03-04"],
        ["10:30", "11:45"],
        ["INV 1001", "INV 1002"],
    ],
    ids=str,
)
def test_codes_are_not_quantities(cells):
    features, notes = NETWORK_ENCODER.encode([table(cells * 4)], ["x"])
    assert (len(features), notes) == (len(cells), [])


@ENCODERS
@pytest.mark.parametrize(
    ("first", "second"), [("{} kg", "{} lb"), ("${}", "{} €"), ("{}%", "{}"), ("{}", "{}k")]
)
def test_mixed_units_are_never_read_as_one_number(encoder, first, second):
    one, other = ([form.format(n) for n in RANDOM.integers(50, 99, 30)] for form in (first, second))
    for tables in ([table(one + other)], [table(one), table(other)]):
        columns, notes = encoder.default_columns(tables, ())
        assert columns == ("z",) and "mixed units" in notes[0]
        with pytest.raises(InputError, match=r"column 'x', row \d+ .*mixed units"):
            encoder.encode(tables, ["x"])


def test_a_few_values_in_mixed_units_are_categories_and_a_rare_unit_is_blank():
    features, notes = NETWORK_ENCODER.encode([table(["6 months", "1 year", "2 years"] * 9)], ["x"])
    assert len(features) == 3 and "mixed units, 'y' and 'mo'" in notes[0]
    numbers, notes = NETWORK_ENCODER.numbers([table([*["70 kg"] * 30, "154 lb"])], "x")
    assert np.isnan(numbers[-1]) and "mixed units, 'kg' and 'lb'" in notes[-1]


ROWS = np.arange(1, 121)


@ENCODERS
@pytest.mark.parametrize(
    "parts",
    [
        [ROWS],
        [RANDOM.permutation(ROWS) + 5000],
        [np.delete(ROWS, slice(None, None, 4))],
        [np.append(ROWS, 7)],
        np.split(RANDOM.permutation(ROWS), 3),
        [ROWS[:30], ROWS[:50], ROWS[:40]],
        [ROWS + 1000, ROWS + 9000],
        [[f"{row:04}" for row in ROWS]],
    ],
    ids=["plain", "shuffled", "gaps", "a copy", "split", "restarted", "blocks", "padded"],
)
def test_a_running_number_is_left_out_unless_it_is_chosen(encoder, parts):
    tables = [table(part, "Lfd") for part in parts]
    note = "Not used as features (a running number): 'Lfd'."
    assert encoder.default_columns(tables, ()) == (("z",), [note])
    assert encoder.default_columns(tables, (), kept=["Lfd"]) == (("Lfd", "z"), [])


def test_a_running_number_may_start_again_for_each_party():
    order = RANDOM.permutation(120)
    tables = [table(np.tile(ROWS[:40], 3)[order], site=np.repeat(list("abc"), 40)[order])]
    assert RATES_ENCODER.default_columns(tables, ["site"], "site")[0] == ("z",)


@ENCODERS
@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("Jahr", np.arange(1980, 2021)),
        ("dose_mg", ROWS),
        ("x", ROWS * 5),
        ("x", np.tile(ROWS[:20], 4)),
        ("x", RANDOM.integers(18, 90, 120)),
        ("x", np.sort(RANDOM.choice(50_000, 300, replace=False))),
        ("x", [f"{row} kg" for row in ROWS]),
        ("x", ROWS[:8]),
    ],
    ids=["years", "doses", "steps", "repeats", "ages", "incomes", "a unit", "few"],
)
def test_a_measurement_is_no_running_number(encoder, name, cells):
    assert encoder.default_columns([table(cells, name)], ()) == ((name, "z"), [])

"""Amounts as people type them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bbshare_core.errors import InputError
from bbshare_core.negotiation.typed_number import field_text, typed_number


@pytest.mark.parametrize(
    "text",
    [
        "1500.5",
        "1500,50",
        "1,500.50",
        "1.500,50",
        " 1 500,5",
        "$1,500.50",
        "1'500.50 €",
        "１５００.５",
    ],
)
def test_each_way_to_write_an_amount_gives_that_amount(text):
    assert typed_number("price", text) == 1500.5


@pytest.mark.parametrize(
    ("text", "number"),
    [("12,5", 12.5), ("0,125", 0.125), ("1,000,000", 1e6), ("30%", 30), (",5", 0.5)],
)
def test_a_comma_is_read_where_it_can_mean_only_one_thing(text, number):
    assert typed_number("price", text) == number


@pytest.mark.parametrize("text", ["1,500", "1.500"])
def test_an_ambiguous_amount_is_refused_with_both_readings(text):
    with pytest.raises(InputError, match=r"Type 1500 or 1\.5\."):
        typed_number("price", text)


@pytest.mark.parametrize(
    "text", ["", "abc", "1,2,3", "NaN", "sNaN", "inf", "1e999", "5k", "1,0e999999"]
)
def test_anything_else_is_refused(text):
    with pytest.raises(InputError):
        typed_number("price", text)


@given(st.integers(0, 10**7), st.integers(0, 4), st.booleans())
def test_a_field_is_read_back_as_it_was_filled(units, decimals, is_fixed):
    number = units / 10**decimals
    assert typed_number("price", field_text(number, decimals if is_fixed else None)) == number

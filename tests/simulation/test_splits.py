import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bbshare_core.datasets.built_in import load_built_in
from bbshare_core.datasets.catalogue import CATALOGUE, DIGIT_NAMES
from bbshare_core.errors import InputError
from bbshare_core.simulation.setup import Setup
from bbshare_core.simulation.splits import parse_classes, partition, party_names

DIGITS = load_built_in("digits")


def counts(setup):
    """Return the row counts (parties, classes)."""
    own = partition(setup, DIGITS).own
    return np.array([np.bincount(DIGITS.labels[rows], minlength=10) for rows in own])


@given(
    st.sampled_from(["classes", "iid", "dirichlet"]),
    st.integers(2, 100),
    st.integers(1, 700),
    st.integers(0, 2**32 - 1),
    st.sampled_from([0.001, 0.1, 1000]),
)
def test_every_row_is_assigned_exactly_once(split, parties, cases, seed, concentration):
    setup = Setup("digits", split, parties, cases, seed, concentration)
    rows = partition(setup, DIGITS)
    assert sorted(np.concatenate([*rows.own, rows.shared, rows.test])) == list(range(1797))
    assert (len(rows.shared), len(rows.test)) == (cases, 400)
    assert all(map(len, rows.own))
    assert len(set(party_names(setup, DIGIT_NAMES))) == parties


def test_the_papers_split():
    held = counts(Setup())
    assert party_names(Setup(), DIGIT_NAMES) == ("[0]", "[1-2]", "[0-3]", "[3-5]", "[6-9]")
    owned = [np.flatnonzero(row).tolist() for row in held]
    assert owned == [[0], [1, 2], [0, 1, 2, 3], [3, 4, 5], [6, 7, 8, 9]]
    assert abs(held[0, 0] - held[2, 0]) <= 1
    assert abs(held[2, 3] - held[3, 3]) <= 1


def test_other_numbers_of_parties_get_consecutive_ranges():
    assert party_names(Setup(parties=3), DIGIT_NAMES) == ("[0-2]", "[3-5]", "[6-9]")
    assert party_names(Setup(parties=12), DIGIT_NAMES)[-3:] == ("[9]", "[0] 2", "[1] 2")


def test_ownership_can_be_edited():
    setup = Setup(parties=2, ownership=(parse_classes("[7, 0-1]", DIGIT_NAMES), (1,)))
    assert [np.flatnonzero(row).tolist() for row in counts(setup)] == [[0, 1, 7], [1]]
    assert party_names(setup, DIGIT_NAMES) == ("[0-1,7]", "[1]")
    assert parse_classes("T-shirt,coat-shirt,9", CATALOGUE["fashion-mnist"].classes) == (
        0,
        4,
        5,
        6,
        9,
    )


@pytest.mark.parametrize("text", ["", "10", "3-1", "1-2-3", "cat", "-1"])
def test_unknown_classes_are_refused(text):
    with pytest.raises(InputError, match="neither a class nor a range"):
        parse_classes(text, DIGIT_NAMES)


def test_a_small_concentration_is_more_uneven():
    def largest_part(concentration):
        held = counts(Setup(split="dirichlet", concentration=concentration))
        return (held.max(axis=0) / held.sum(axis=0)).mean()

    assert largest_part(0.1) > 0.65
    assert largest_part(1000) < 0.25


def test_mixed_networks_are_the_papers():
    networks = Setup("mnist", mixed_networks=True).networks(CATALOGUE["mnist"].network)
    assert [one.hidden for one in networks] == [
        (),
        (1024,),
        (512, 256),
        (1024, 256),
        (1024, 512, 256),
    ]
    assert {(one.rate, one.batch, one.epochs) for one in networks} == {(0.0001, 128, 5)}


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"dataset": "../mnist"}, "none called"),
        ({"split": "column"}, "none called"),
        ({"parties": 1}, "from 2 to 100"),
        ({"cases": 0}, "cases"),
        ({"cases": 1395}, "leave too few"),
        ({"parties": 100, "cases": 1290}, "no rows of its own"),
        ({"concentration": float("nan")}, "concentration"),
        ({"epochs": 10**6}, "epochs"),
        ({"seed": -1}, "seed"),
        ({"parties": 2, "ownership": ((0,), ())}, "owns no class"),
        ({"parties": 2, "ownership": ((0,), (10,))}, "no class number 10"),
        ({"parties": 2, "names": ("a", "a")}, "repeated"),
    ],
)
def test_impossible_setups_are_refused(fields, words):
    with pytest.raises(InputError, match=words):
        partition(Setup(**fields), DIGITS)

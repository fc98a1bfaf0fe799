"""Warnings of copies while reading, and merging copies as a correction."""

from dataclasses import replace

import numpy as np
import pytest

from bbshare_core.assurance.copies import merged
from bbshare_core.assurance.flags import flags
from bbshare_core.importing.wording import summary
from bbshare_core.valuation.votes import normalised
from tests.importing.samples import THREE, clean, npy, parties, read, reading, refusal

WITH_COPY = clean() | {"dan.csv": clean()["ann.csv"]}


def arrays(**tables):
    return {f"{name}.npy": npy(table) for name, table in tables.items()}


def copy_warnings(predictions):
    return [text for text in predictions.warnings if "copies" in text]


def with_near_copy(cases):
    tables = {name: party.p for name, party in parties(cases=cases).items()}
    noise = 0.01 * np.random.default_rng(0).random((cases, 3))
    return arrays(**tables, dan=normalised(tables["ann"] + noise, axis=1))


@pytest.mark.parametrize("files", [WITH_COPY, with_near_copy(30_000)], ids=["exact", "near"])
def test_the_reader_and_the_audit_use_the_same_sentence(files):
    predictions = read(files)
    audit = [flag.sentence for flag in flags(predictions) if flag.kind == "copy"]
    assert len(audit) == 1 and copy_warnings(predictions) == audit


@pytest.mark.parametrize("table", [np.array([[0.2, 0.8]]), np.full((500, 2), 0.5)])
def test_exact_copies_are_found_in_one_case_or_in_constant_predictions(table):
    assert "'a' and 'b' are copies" in copy_warnings(read(arrays(a=table, b=table)))[0]


def test_near_copies_need_a_hundred_cases():
    assert not copy_warnings(read(with_near_copy(99)))
    assert copy_warnings(read(with_near_copy(100)))


def test_equal_votes_alone_give_no_warning():
    table = parties(cases=500)["ann"].p
    assert not copy_warnings(read(arrays(a=table, b=normalised(table**3, axis=1))))


def test_merging_gives_what_merged_gives_and_warns_only_of_the_merge():
    rename = {"dan": "Dan"}
    found = reading(WITH_COPY, merge=(("ann", "dan"),), rename=rename)
    wanted, joint = merged(read(WITH_COPY, rename=rename), ["ann", "Dan"])
    assert (found.result().digest, found.warnings) == (wanted.digest, wanted.warnings)
    assert [text[:27] for text in found.warnings] == ["'ann' and 'Dan' were merged"]
    assert found.deal_names == {"ann": joint, "bob": "bob", "cyd": "cyd", "dan": joint}
    assert summary(found).startswith("3 parties")


def test_a_merged_party_can_be_merged_again():
    predictions = read(WITH_COPY, merge=(("ann", "dan"), ("dan", "cyd")))
    assert predictions.parties == ("ann + dan + cyd", "bob")
    np.testing.assert_allclose(predictions.probabilities[0], (THREE["ann"].p + THREE["cyd"].p) / 2)


def test_members_that_are_dropped_or_missing_are_passed_over():
    found = reading(WITH_COPY, merge=(("dan", "ann"), ("zed", "bob", "cyd")), drop=("dan",))
    assert found.result().parties == ("ann", "bob + cyd")


def test_merging_everybody_is_refused():
    assert "only one party would be left" in refusal(clean(), merge=(tuple(THREE),))


def test_merged_drops_only_the_warnings_that_call_its_parties_copies():
    dropped = (
        "'ann' and 'dan' have identical predictions. Is one file there twice?",
        "'dan' nearly copies 'ann'.",
        "'dan' and 'ann' are near copies: they vote alike on 99.0% of the cases, so one model...",
    )
    kept = (
        "'bob' nearly copies 'ann'.",
        "'bob' and 'cyd' have identical predictions. Is one file there twice?",
        "'ann' and 'dan': The scores were read as percentages.",
    )
    predictions = replace(read(WITH_COPY), warnings=(*dropped, *kept))
    assert merged(predictions, ["ann", "dan"])[0].warnings[:-1] == kept

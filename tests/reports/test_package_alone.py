"""What a party can check in its package without the deal file."""

import csv
import io
import json
import zipfile
from dataclasses import replace
from decimal import Decimal
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings

from bbshare_core import Method, Terms, make_predictions, new_deal
from bbshare_core.reports.package import (
    Statement,
    checksums,
    package_bytes,
    readable_statement,
    zip_bytes,
)
from bbshare_core.reports.package_verification import verify_alone
from bbshare_core.valuation.contributions import typed_shares
from bbshare_core.valuation.generator import generate_predictions
from bbshare_core.valuation.methods.registry import METHODS
from tests.strategies import HOSTILE_NAMES, seeds

TESTS = Path(__file__).parents[1]


def unpacked(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def finding_on(content):
    (finding,) = verify_alone(io.BytesIO(content), "package")
    return finding


def with_fresh_checksums(files):
    kept = {name: x for name, x in files.items() if name != "SHA256SUMS" and x is not None}
    return finding_on(zip_bytes(kept | {"SHA256SUMS": checksums(kept)}))


@pytest.fixture(scope="module")
def files():
    """A has 80 free rows of 200, buys 50 for €200 of a budget of €300, and receives €20."""
    source = make_predictions(generate_predictions(3, 200, 3).probabilities, parties="ABC")
    shares, payments = {"A": 0.2, "B": 0.3, "C": 0.5}, {"A": 200, "B": 70}
    terms = Terms(Method("average"), 1000, "EUR", payments, {"A": 300}, shares=shares)
    return unpacked(package_bytes(new_deal("Pilot", source, terms), 0))


def random_deal(seed):
    rng = np.random.default_rng(seed)

    def one_of(*values):
        return values[rng.integers(len(values))]

    def shares():
        drawn = rng.dirichlet(np.full(len(names), 0.5)), rng.integers(0, 3, len(names))
        weights = one_of(*drawn).astype(float)
        weights[0] += not weights.any()
        return dict(zip(names, weights.tolist(), strict=True))

    def amounts():
        drawn = {name: one_of("max", 0, price * rng.random() ** 3) for name in names}
        return {name: amount for name, amount in drawn.items() if rng.random() < 0.7}

    names, price = HOSTILE_NAMES[: rng.integers(2, 8)], one_of(1e-6, 1, 7, 999.99, 1e4, 1e9, 1e13)
    terms = Terms(
        price=price,
        currency=one_of(None, "EUR", "JPY", "KWD", "HUF"),
        budgets=amounts(),
        seed=int(rng.integers(1000)),
        host_fee=one_of(0, price / 7),
    )
    choosing = {"payments": amounts(), "free": one_of(1, 0, rng.random())}
    terms = replace(terms, **one_of(choosing, choosing, {"reinvest": True}, {"scheme": "baseline"}))
    if rng.random() < 0.5:
        return new_deal("d", typed_shares(shares(), one_of(1, 7, 5_000, 1_000_000)), terms)
    made = generate_predictions(len(names), 60, one_of(2, 5), seed=seed % 1000)
    ids = [one_of("", "", "=", "'", 'a,"b"\n', "東") + str(case) for case in range(60)]
    source = make_predictions(made.probabilities, made.labels, parties=names, case_ids=ids)
    method = Method(one_of(*METHODS))
    return new_deal("d", source, replace(terms, method=method, shares=one_of({}, shares())))


@settings(max_examples=150)
@given(seeds)
def test_every_honest_package_passes(seed):
    deal = random_deal(seed)
    for party in range(len(deal.source.parties)):
        finding = finding_on(package_bytes(deal, party))
        assert finding.passes, finding.sentence


@pytest.mark.parametrize(
    "path",
    [
        "storage/stored_v1/package.zip",
        "storage/stored_v1_forints/export",
        "storage/stored_v4/package.zip",
        "storage/stored_v5/export.zip",
        "storage/stored_v6/export.zip",
        "release/stored_v1/inputs/export",
    ],
)
def test_the_packages_of_earlier_formats_pass(path):
    findings = verify_alone(TESTS / path, path)
    assert "arithmetic holds" in findings[0].sentence
    assert [each.sentence for each in findings if not each.passes] == []


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"share": 1.2}, "not between 0 and 1"),
        ({"free_rows": 131}, "No deal gives"),
        ({"cases": 10**400}, "No deal gives"),
        ({"host_fee": "-5.00"}, "is negative"),
        ({"host_fee": "5.001"}, "fraction of the smallest unit"),
        ({"receives": "20.01"}, "does not net"),
        ({"transfers": {"C": "-180.01"}}, "transfers add up to −€180.01"),
        ({"transfers": {"B": "10.00", "C": "-190.00"}}, "does not call for"),
        ({"transfers": {"A": "-180.00"}}, "does not call for"),
        ({"unspent": "99.00"}, "does not leave €99.00"),
        ({"unspent": "120.00", "free": 0.9}, "does not leave €120.00"),
        ({"budget": "150.00", "unspent": "0.00"}, "does not leave €0.00"),
        ({"unspent": None}, "only one of its budget"),
        ({"share": 0.45}, "cannot earn 80 free rows"),
        ({"free": 0.3}, "cannot earn 80 free rows"),
        ({"share": 0.1}, "they cost about €225.00"),
        ({"price": 900}, "they cost about €180.00"),
        ({"free_rows": 82}, "for 48 bought rows"),
        ({"free_rows": 79, "reward_rows": 129}, "has 130 rows, but the statement gives 129"),
        ({"seed": 1}, "not in the order that the seed 1 gives"),
        ({"has_rows": False}, "says that it has no rows"),
    ],
)
def test_a_statement_that_contradicts_itself_fails(files, changes, problem):
    fields = json.loads(files["statement.json"])
    assert Decimal(fields["net_payoff"]) == -180 and with_fresh_checksums(files).passes
    statement = Statement(**fields | changes)
    forged = {
        "statement.json": statement.to_bytes(),
        "statement.html": readable_statement(statement),
    }
    finding = with_fresh_checksums(files | forged)
    assert not finding.passes and problem in finding.sentence


def with_line(number, text):
    def forge(content):
        lines = content.splitlines(keepends=True)
        lines[number - 1] = text(lines) if callable(text) else text
        return b"".join(lines)

    return forge


@pytest.mark.parametrize(
    ("name", "forge", "problem"),
    [
        ("reward.csv", lambda _: None, "lacks reward.csv"),
        ("reward.csv", lambda _: b"", "has 0 rows"),
        ("reward.csv", with_line(131, b""), "has 129 rows"),
        ("reward.csv", with_line(3, lambda lines: lines[1]), "repeats a case"),
        ("reward.csv", with_line(3, b"x,0.5,0.4,0.2\n"), "Line 3 of"),
        ("reward.csv", with_line(3, b"x,1.5,-0.5,0\n"), "Line 3 of"),
        ("reward.csv", with_line(3, b"x,nan,1,0\n"), "Line 3 of"),
        ("reward.csv", with_line(3, b"x,one,0,0\n"), "Line 3 of"),
        ("reward.csv", with_line(3, b"x,1,0\n"), "Line 3 of"),
        ("reward.csv", with_line(3, b"x" * 200_000), "is not a table"),
        ("statement.html", lambda c: c.replace(b"You send", b"You get"), "does not say"),
        ("statement.html", lambda _: None, "does not say"),
        ("train_sklearn.py", lambda c: c + b"print()", "did not write"),
        ("extra.txt", lambda _: b"", "'extra.txt'"),
    ],
)
def test_a_changed_file_fails_even_with_fresh_checksums(files, name, forge, problem, request):
    # The limit is the whole process's, and a library that another test uses raises it.
    request.addfinalizer(partial(csv.field_size_limit, csv.field_size_limit(131_072)))
    finding = with_fresh_checksums(files | {name: forge(files.get(name))})
    assert not finding.passes and problem in finding.sentence


def test_a_damaged_file_fails_its_checksum(files):
    finding = finding_on(zip_bytes(files | {"reward.csv": files["reward.csv"].upper()}))
    assert not finding.passes and "do not match their checksums" in finding.sentence
    assert "changed or saved again in 'reward.csv'." in finding.sentence


def test_the_page_of_another_release_is_named_as_unchecked(files):
    older = files["statement.json"].replace(b'"written_by": "', b'"written_by": "0.0.')
    finding = with_fresh_checksums(files | {"statement.json": older})
    assert finding.passes and "statement.html were not checked" in finding.sentence

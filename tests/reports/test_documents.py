import csv
import io
import json
import re
import zipfile
from dataclasses import replace
from decimal import Decimal

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bbshare_core import InputError, Method, Terms, make_predictions, new_deal, settle
from bbshare_core.deal.changes import RenameScenario, SetMeasure
from bbshare_core.reports.disclosure import disclosures
from bbshare_core.reports.documents import documents
from bbshare_core.reports.file_names import safe_file_name
from bbshare_core.reports.package import checksums, package_bytes, zip_bytes
from bbshare_core.reports.term_sheet import term_sheet
from bbshare_core.reports.verification import verify_package
from bbshare_core.storage.samples import SAMPLES, sample_deal
from bbshare_core.valuation.ensemble import combine
from bbshare_core.valuation.generator import generate_predictions
from tests.strategies import HOSTILE_NAMES, coarse_predictions, seeds
from tests.support.deals import with_terms
from tests.support.rare_deals import linear_models, rare_deal


@pytest.fixture(scope="module")
def deal():
    generated = generate_predictions(7, 60, 3)
    predictions = make_predictions(
        generated.probabilities,
        generated.labels,
        parties=HOSTILE_NAMES,
        classes=["=cmd()", "b", "c"],
        case_ids=[f"@{i}" for i in range(60)],
    )
    terms = Terms(Method("optimal"), 10_000, "EUR", dict.fromkeys(HOSTILE_NAMES[:3], "max"))
    return new_deal("<script>alert(1)</script>", predictions, terms)


def unpacked(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rows_of(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))


def verdict(deal, files):
    return verify_package(deal, io.BytesIO(zip_bytes(files)), "package")


def test_the_term_sheet_is_self_contained_and_escapes_users_text(deal):
    html = term_sheet(deal).decode()
    assert "&lt;b&gt;x&lt;/b&gt;" in html
    assert not re.search(r"<b>x|<script|src=|href=|url\(", html)
    for expected in (deal.source.digest, "Seed 0", "€10,000.00", "verbatim", "upper bound"):
        assert expected in html


@pytest.mark.parametrize("key", SAMPLES)
def test_every_sample_exports_and_verifies(key):
    deal = sample_deal(key)
    files = {name: make() for name, make in documents(deal).items()}
    packages = [content for name, content in files.items() if name.endswith(".zip")]
    assert [verdict(deal, unpacked(p)).problems for p in packages] == [()] * len(
        deal.source.parties
    )


def test_the_ledger_files_balance_and_hold_no_formula(deal):
    files = documents(deal)
    _, *rows = rows_of(files["ledger.csv"]())
    assert [row[0] for row in rows] == [n.replace("=", "'=") for n in HOSTILE_NAMES]
    assert sum(Decimal(row[5]) for row in rows) == 0 < sum(Decimal(row[3]) for row in rows)
    book = openpyxl.load_workbook(io.BytesIO(files["ledger.xlsx"]()))
    assert [cell.value for cell in book["Ledger"]["A"]][1:] == HOSTILE_NAMES
    assert [cell.value for cell in book["Ledger"]["F"]][1:] == [float(row[5]) for row in rows]
    assert {cell.data_type for sheet in book for row in sheet for cell in row} == {"s", "n"}


@given(st.text())
def test_file_names_are_safe(text):
    assert re.fullmatch(r"\w([\w-]|[^\x00-\xff\s]){0,50}", safe_file_name(text))


def test_names_that_collide_as_files_get_packages_of_their_own():
    predictions = make_predictions([[[1, 0]]] * 4, parties=["a/b", "A B", "a.b", "CON"])
    names = [name.lower() for name in documents(new_deal("d", predictions)) if "/" in name]
    assert len(set(names)) == 4 and {name.count("/") for name in names} == {1}


@given(seeds)
def test_reward_sets_are_nested_and_of_the_stated_size(seed):
    deal = new_deal("d", coarse_predictions(seed, cases=30), Terms(Method("majority"), seed=seed))
    settlement = settle(deal.source, deal.terms)
    rewards = [rows_of(unpacked(package_bytes(deal, i))["reward.csv"])[1:] for i in range(4)]
    assert [len({row[0] for row in rows}) for rows in rewards] == settlement.reward_rows.tolist()
    whole = max(rewards, key=len)
    assert all(rows == whole[: len(rows)] for rows in rewards)
    soft = settlement.contributions.ensemble.probabilities[[int(row[0]) for row in whole]]
    np.testing.assert_array_equal(np.array([row[1:] for row in whole], float), soft)


def test_a_package_holds_only_its_own_rows_and_statement(deal):
    files = unpacked(package_bytes(deal, 0))
    guide = {"how-to-train.txt", "train_pytorch.py", "train_sklearn.py"}
    assert set(files) == {"reward.csv", "statement.json", "statement.html", "SHA256SUMS", *guide}
    header, first, *_ = rows_of(files["reward.csv"])
    assert header == ["id", "'=cmd()", "b", "c"] and first[0].startswith("'@")
    others = settle(deal.source, deal.terms).shares[1:]
    assert not any(str(share) in files["statement.json"].decode() for share in others)
    assert package_bytes(deal, 0) == package_bytes(deal, 0)


def restated(content, **changes):
    return json.dumps(json.loads(content) | changes).encode()


@pytest.mark.parametrize(
    ("name", "forge", "problem"),
    [
        ("reward.csv", lambda c: c[: c.rindex(b"'@")], "reward.csv differs"),
        ("reward.csv", lambda c: c.replace(b",0.", b",0.1", 1), "at line 2"),
        ("reward.csv", lambda c: c + b"x,1,0,0\r\n", "reward.csv differs"),
        ("statement.json", lambda c: restated(c, pays="1.00"), "Its pays is 1.00"),
        ("statement.json", lambda c: restated(c, share=0.9), "Its share is 0.9"),
        ("statement.json", lambda c: restated(c, party="z"), "no such party"),
        ("statement.html", lambda c: c.replace(b"You send", b"You get"), "does not say"),
        ("extra.txt", lambda c: b"", "'extra.txt'"),
    ],
)
def test_a_forged_package_is_detected_even_with_fresh_checksums(deal, name, forge, problem):
    files = unpacked(package_bytes(deal, 0))
    assert verdict(deal, files).problems == ()
    files[name] = forge(files.get(name))
    assert "checksums" in verdict(deal, files).problems[0]
    del files["SHA256SUMS"]
    assert problem in verdict(deal, files | {"SHA256SUMS": checksums(files)}).sentence


def test_a_package_is_matched_to_its_scenario_and_refused_by_other_deals(deal):
    files = unpacked(package_bytes(deal, 0))
    reseeded = replace(deal.terms, seed=1)
    assert verdict(with_terms(deal, reseeded), files).problems
    both = with_terms(RenameScenario(deal.chosen.id, "Signed").apply(deal), reseeded, "Later")
    assert (verdict(both, files).scenario, verdict(both, files).problems) == ("Signed", ())
    other = make_predictions(deal.source.probabilities[::-1], parties=HOSTILE_NAMES)
    assert "other predictions" in verdict(new_deal("d", other), files).sentence
    with pytest.raises(InputError, match="not a package"):
        verify_package(deal, io.BytesIO(b"text"), "package")


def test_the_host_is_warned_of_what_reward_rows_reveal():
    predictions = make_predictions([[[0.9, 0.1], [0.8, 0.2]], [[0.4, 0.6], [0.3, 0.7]]], [0, -1])
    verbatim, labels = disclosures(combine(predictions, Method("optimal")))
    assert verbatim.startswith("2 of the 2 reward rows") and "'Party 1'" in verbatim
    assert "in 1 of the 1 " in labels
    assert disclosures(combine(predictions, Method("average"))) == []


@pytest.fixture(scope="module")
def rare():
    return rare_deal(linear_models(), rate=0.08, signal=1.5, rows=400, seed=0, cases=1_000)


def test_the_warning_about_labels_allows_for_the_base_rate(rare):
    def about_labels(predictions, method):
        return [
            text
            for text in disclosures(combine(predictions, Method(method, tolerance=0)))
            if "give" in text
        ]

    (warning,) = about_labels(rare, "optimal")
    assert f"of the {rare.labels.sum()} outside the common class '0'" in warning
    assert about_labels(rare, "skill") == []
    # Nobody ever votes for the rare class, so weights that follow right votes say nothing.
    odds = rare.probabilities * [1, 0.01]
    cautious = make_predictions(odds / odds.sum(axis=2, keepdims=True), rare.labels)
    assert about_labels(cautious, "learned") == []
    assert about_labels(cautious, "optimal")


def test_the_term_sheet_explains_skill_and_scores_in_the_deals_measure(rare):
    deal = new_deal("Rare", rare, Terms(Method("skill")))
    html = term_sheet(deal).decode()
    assert "average weight" not in html and "explain together" in html
    assert "AUC alone" in html and "than the best party alone" in html and "accuracy" not in html
    assert "Log loss alone" in term_sheet(SetMeasure("log-loss").apply(deal)).decode()


def test_the_term_sheet_says_why_a_score_is_unknown(rare):
    negatives = make_predictions(rare.probabilities, np.where(rare.labels == 0, 0, -1))
    assert "all of one class" in term_sheet(new_deal("d", negatives)).decode()
    unlabelled = make_predictions(rare.probabilities)
    assert "No case has a true label" in term_sheet(new_deal("d", unlabelled)).decode()

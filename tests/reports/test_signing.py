"""What the term sheet holds for signing, and what it keeps to each party's statement."""

import html
import io
import re
import zipfile
from dataclasses import replace
from datetime import date

import pytest

from bbshare_core import InputError, Terms, new_deal, open_deal, typed_shares
from bbshare_core.assurance.copies import merged
from bbshare_core.deal.agreement import PASSING_ON, Agreement
from bbshare_core.reports.documents import SHARED, documents
from bbshare_core.reports.package import package_bytes
from bbshare_core.reports.term_sheet import term_sheet
from bbshare_core.storage.samples import sample_deal
from bbshare_core.valuation.generator import generate_predictions

THREE = typed_shares({"Ash": 0.2, "Birch": 0.3, "Cedar": 0.5})
SHARES = ["--share", "A=1", "--share", "B=3"]


def member(package, name):
    return zipfile.Path(io.BytesIO(package), name).read_text("utf-8")


@pytest.mark.parametrize("reinvest", [False, True])
def test_a_budget_is_only_in_its_partys_statement(reinvest):
    terms = Terms(price=1000, currency="USD", budgets={"Ash": 987.65}, reinvest=reinvest)
    deal = new_deal("d", THREE, terms)
    assert "987.65" not in term_sheet(deal).decode()
    assert not re.search("budget|unspent", term_sheet(deal).decode(), re.IGNORECASE)
    assert all(b"987.65" not in documents(deal)[name]() for name in SHARED)
    own, other = (member(package_bytes(deal, i), "statement.html") for i in (0, 1))
    assert "$987.65" in own and "987.65" not in other
    assert f"{'$559.08' if reinvest else '$507.65'} of that stays unspent" in own


def test_the_term_sheet_can_be_signed():
    agreement = Agreement("<Host>", "Fraud & error", date(2031, 3, 1), "forbidden", ("<i>Law</i>",))
    sheet = term_sheet(replace(new_deal("d", THREE), agreement=agreement)).decode()
    for words in ("Fraud &amp; error", "1 March 2031", PASSING_ON["forbidden"], "&lt;i&gt;Law"):
        assert words in sheet
    signers = re.findall("For <bdi>(.*?)</bdi>", sheet)
    assert signers == ["Ash", "Birch", "Cedar", "&lt;Host&gt;, the host"]
    assert 'class="blank"' not in sheet


def test_what_is_not_filled_in_gets_a_line():
    assert term_sheet(new_deal("d", THREE)).decode().count('class="blank"') == 4


def test_checks_reach_the_top_of_the_term_sheet_only_by_failing():
    def top(terms):
        return term_sheet(new_deal("d", THREE, terms)).decode().partition("<h2>")[0]

    assert "checks" not in top(Terms(payments={"Ash": 0.1}))
    assert "not fair" in top(Terms(budgets={"Ash": 0.1}, scheme="baseline"))


def test_each_share_stands_with_its_interval():
    deal = sample_deal("digits")
    table = term_sheet(deal).decode().split("<h2>")[2]
    found = re.findall(r'([\d.]+)%<span class="range">([\d.]+)% to ([\d.]+)%', table)
    assert len(found) == len(deal.source.parties)
    assert all(float(low) < float(share) < float(high) for share, low, high in found)


def test_no_amount_is_written_with_an_exponent():
    deal = new_deal("d", THREE, Terms(price=0.001, payments={"Ash": 2e-7}))
    texts = [documents(deal)[name]().decode() for name in ("ledger.csv", "transfers.csv")]
    for text in (*texts, member(package_bytes(deal, 1), "statement.json")):
        assert "0.0000001" in text and not re.search(r"\dE-\d", text)


def test_the_command_line_fills_in_the_term_sheet(cli, tmp_path):
    path = tmp_path / "d.bbshare"
    given = ["--host", "H", "--due", "2031-03-01", "--clause", "One.", "--clause", "Two."]
    assert cli("settle", *SHARES, *given, "--save", path).code == 0
    assert cli("settle", path, "--task", "T", "--passing-on", "group", "--save", path).code == 0
    expected = Agreement("H", "T", date(2031, 3, 1), "group", ("One.", "Two."))
    assert open_deal(path).agreement == expected
    assert "Use --save" in cli("settle", *SHARES, *given).err
    assert "not a date" in cli("settle", *SHARES, "--due", "1/3/31", "--save", path).err


@pytest.mark.parametrize(
    "wrong", [{"host": "x" * 301}, {"passing_on": "maybe"}, {"clauses": ("x" * 9_000,) * 3}]
)
def test_particulars_have_limits(wrong):
    with pytest.raises(InputError):
        Agreement(**wrong)


def test_a_payment_that_buys_no_row_is_pointed_out():
    def sheet(payment):
        terms = Terms(price=10**6, currency="USD", payments={"Ash": payment})
        return html.unescape(term_sheet(new_deal("d", THREE, terms)).decode())

    assert "The payment of 'Ash' is too small to buy a row." in sheet(5)
    assert "too small" not in sheet(5000)


def test_the_term_sheet_checks_semi_symmetry_as_the_board_does():
    sheet = term_sheet(new_deal("d", THREE, Terms(payments={"Ash": "max"}))).decode()
    assert re.search(r'in proportion to share gaps[^<]*</td>\s*<td class="holds"', sheet)


def test_signers_are_told_of_a_merge():
    joined, _ = merged(generate_predictions(3, 50, 2), ["Party 1", "Party 3"])
    sheet = html.unescape(term_sheet(new_deal("d", joined)).decode())
    assert "'Party 1' and 'Party 3' were merged into one party" in sheet


def test_a_single_document_is_not_called_damaged(cli, tmp_path):
    deal, sheet = tmp_path / "d.bbshare", tmp_path / "sheet.html"
    assert cli("settle", *SHARES, "--save", deal).code == 0
    sheet.write_bytes(term_sheet(open_deal(deal)))
    assert "a single document cannot be checked. Give the zip" in cli("verify", deal, sheet).err

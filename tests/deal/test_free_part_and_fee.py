"""The two terms beyond the paper's: the free part, and the host's fee."""

import io
import zipfile
from dataclasses import replace
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bbshare_core import InputError, Terms, new_deal, settle, typed_shares
from bbshare_core.deal.ledger import ledger_of
from bbshare_core.deal.term_changes import SetFreePart, SetTerms
from bbshare_core.reports.documents import documents
from bbshare_core.reports.verification import verify_package
from tests.strategies import contributions, settlements

SHARES = typed_shares({"A": 0.5, "B": 0.3, "C": 0.2}, 1000)


def test_the_free_part_scales_free_rows_and_raises_the_maximal_payments():
    found = settle(SHARES, Terms(price=100, free=0.5, payments={"A": "max"}))
    assert found.free_rows.tolist() == [500, 300, 200]
    assert found.max_payments == pytest.approx([25, 49, 64])
    assert found.net_payoffs == pytest.approx([-25, 15, 10])


@given(contributions(), st.floats(0, 0.99), st.booleans())
def test_only_weak_efficiency_fails_and_it_says_why(source, free, all_pay):
    payments = dict.fromkeys(source.parties, "max") if all_pay else {}
    checks = settle(source, Terms(free=free, payments=payments)).checks
    failing = {key: check.reason[:18] for key, check in checks.items() if check.status == "fails"}
    assert failing == (
        {} if source.shares.max() == 1 else {"weak_efficiency": "It fails by choice"}
    )


def test_reinvesting_refuses_a_free_part_as_a_term_and_pauses_it_as_a_choice(cli):
    with pytest.raises(InputError, match="free part"):
        Terms(free=0.5, reinvest=True)
    assert cli("settle", "--share=A=1", "--share=B=2", "--free=0.5", "--scheme=baseline").code == 2
    deal = new_deal("Deal", SHARES)
    deal = SetFreePart(deal.chosen.id, 0.5).apply(deal)
    paused = SetTerms(deal.chosen.id, {"reinvest": True}).apply(deal)
    assert paused.terms.free == 1 and "paused" in paused.adjustments[0]
    assert SetTerms(deal.chosen.id, {"reinvest": False}).apply(paused).terms.free == 0.5


@pytest.mark.parametrize("wrong", [{"free": 1.01}, {"free": float("nan")}, {"host_fee": -1}])
def test_impossible_values_are_refused(wrong):
    with pytest.raises(InputError):
        Terms(**wrong)


@given(settlements(reinvesting=True), st.integers(1, 10**6))
def test_the_fee_is_split_to_the_last_unit_and_changes_nothing_else(plain, fee):
    charged = settle(plain.contributions, replace(plain.terms, host_fee=fee))
    ledger = ledger_of(charged)
    assert sum(ledger.fees) == fee
    assert max(ledger.fees) - min(ledger.fees) <= Decimal(1).scaleb(-ledger.decimals)
    assert (ledger.flow, charged.checks) == (ledger_of(plain).flow, plain.checks)
    assert charged.utilities.tolist() == plain.utilities.tolist()


def test_every_document_states_both_terms():
    deal = new_deal("Deal", SHARES, Terms(price=100, currency="USD", free=0.25, host_fee=10))
    made = {name: make() for name, make in documents(deal).items()}
    sheet = made["term-sheet.html"].decode()
    for words in ("<b>free part</b> is 25%", "<b>host's fee</b> is $10.00", "fails by choice"):
        assert words in sheet
    lines = made["ledger.csv"].decode().splitlines()
    assert [line.split(",")[-1] for line in lines] == ["host_fee", "3.34", "3.33", "3.33", "10.00"]
    package = io.BytesIO(made["packages/01-A.zip"])
    statement = zipfile.Path(package, "statement.html").read_text("utf-8")
    assert "free part is 25%" in statement and "send the host $3.34" in statement
    assert not verify_package(deal, package, "package").problems
    cheaper = new_deal("Deal", SHARES, replace(deal.terms, host_fee=9))
    assert "host fee is 3.34" in verify_package(cheaper, package, "package").sentence

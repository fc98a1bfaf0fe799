import pytest

from bbshare_core import Method, Terms, new_deal, open_deal, save_deal
from tests.support.agreed_deal import AGREED, complete

SHARES = [part for name, x in AGREED.items() for part in ("--share", f"{name}={x}")]


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "deal.bbshare"
    save_deal(new_deal("Pilot", complete(), Terms(Method("majority"), 1000)), path)
    return path


def column(result, key):
    return [party[key] for party in result["parties"]]


def test_shares_are_agreed_saved_exported_and_set_aside(cli, saved, tmp_path):
    before = cli("settle", saved, "--json").json
    agreed = cli("settle", saved, *SHARES, "--pay", "東京=281.25", "--save", saved, "--json").json
    assert (before["shares_agreed"], agreed["shares_agreed"]) == (False, True)
    assert column(agreed, "share") == pytest.approx([0.4, 0.35, 0.25])
    assert column(agreed, "measured_share") == column(before, "share")
    assert open_deal(saved).terms.shares == AGREED
    out = " ".join(cli("settle", saved).out.split())
    assert "Agreed share" in out and "Method: majority, with agreed shares." in out
    assert cli("export", saved, "--out", tmp_path / "out").code == 0
    assert cli("verify", saved, tmp_path / "out").code == 0
    back = cli("settle", saved, "--measured-shares", "--save", saved, "--json").json
    assert column(back, "share") == column(before, "share")
    assert cli("verify", saved, tmp_path / "out").code == 1


def test_intervals_stay_those_of_the_measured_shares(cli, saved):
    options = "--pay", "東京=max", "--intervals", "--json"
    measured, agreed = (cli("settle", saved, *more, *options).json for more in ([], SHARES))
    for key in ("share_interval", "reward_interval", "net_payoff_interval"):
        assert column(agreed, key) == column(measured, key)
    assert "what the measured shares would give" in agreed["warnings"][-1]


def test_advise_and_audit_take_agreed_shares(cli, saved, tmp_path):
    gains = tmp_path / "gains.csv"
    gains.write_text("party,rows,points\nNorth,400,1\n=South,400,2\n東京,400,3\n", "utf-8")
    stakes = ["--gains", gains, *(x for name in AGREED for x in ("--point-value", f"{name}=900"))]
    agreed = cli("advise", saved, *SHARES, *stakes, "--json").json
    typed = cli("advise", *SHARES, "--cases", 400, "--price", 1000, *stakes, "--json").json
    assert agreed | {"warnings": []} == typed | {"warnings": []}
    audited = cli("audit", saved, *SHARES, "--json").json
    assert column(audited, "share") == pytest.approx([0.4, 0.35, 0.25])
    assert column(audited, "measured_share") == column(cli("settle", saved, "--json").json, "share")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (SHARES[:2], "none is given for '=South' and '東京'"),
        ([*SHARES, "--share", "West=1"], "there is no party 'West'"),
        ([*SHARES, "--pay", "North=1"], "above its maximal payment of 0"),
        ([*SHARES, "--cases", "9"], "without files"),
        ([*SHARES, "--measured-shares"], "Leave it out"),
    ],
)
def test_bad_agreed_shares_are_refused_and_nothing_is_saved(cli, saved, arguments, message):
    before = saved.read_bytes()
    outcome = cli("settle", saved, *arguments, "--save", saved)
    assert (outcome.code, outcome.out, saved.read_bytes()) == (2, "", before)
    assert message in outcome.err


def test_shares_may_all_have_a_percent_sign(cli, saved):
    signed = [f"--share={name}={x:g}%" for name, x in zip(AGREED, (40, 35, 25), strict=True)]
    assert column(cli("settle", saved, *signed, "--json").json, "share") == [0.4, 0.35, 0.25]
    assert cli("settle", saved, *signed[:2], "--share=東京=0.25").code == 2

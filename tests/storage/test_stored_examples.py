"""Files that each format version wrote. Never regenerate them: add a folder for a new version."""

import shutil
from pathlib import Path

import pytest

from bbshare_core import Method, Terms, open_deal, settle
from bbshare_core.reports import verification
from bbshare_core.storage.workspace import Workspace

V1 = Path(__file__).parent / "stored_v1"


@pytest.mark.parametrize("place", ["file", "workspace"])
def test_a_version_1_deal_opens_whole(place, home):
    workspace = Workspace(shutil.copytree(V1 / "workspace", home))
    (deal_id,) = workspace.ids()
    deal = open_deal(V1 / "deal.bbshare") if place == "file" else workspace.load(deal_id).deal
    assert (deal.name, deal.active, deal.source.warnings) == ("Stored", "First offer", ("A note.",))
    assert deal.scenarios == {
        "First offer": Terms(
            Method("optimal", tolerance=0.02),
            1200,
            "EUR",
            {"東京": 150, "=1+1": "max"},
            {"東京": 200},
            seed=7,
        ),
        "Baseline": Terms(
            Method("majority"), 5000, "JPY", {}, {"=1+1": "max", "東京": 100}, True, "baseline"
        ),
    }
    assert deal.simulation == {"simulation-note.txt": b"carried along"}
    assert deal.bound_inputs == {"": {"delta": 0.01}, "North": {"own_rows": 40}}
    settlement = settle(deal.source, deal.terms)
    assert settlement.shares == pytest.approx([5 / 12, 3 / 12, 4 / 12])
    assert settlement.net_payoffs == pytest.approx([550 / 3, -90, -280 / 3])


def test_a_version_1_deal_of_typed_shares_opens_whole():
    deal = open_deal(V1 / "typed.bbshare")
    assert len(deal.scenarios) == 2
    assert settle(deal.source, deal.terms).net_payoffs == pytest.approx([-0.5, 0, 0, 0, 0.5])


def test_a_version_1_package_still_verifies():
    verdict = verification.verify_package(
        open_deal(V1 / "deal.bbshare"), V1 / "package.zip", "package"
    )
    assert (verdict.party, verdict.problems) == ("東京", ())

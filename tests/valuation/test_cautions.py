import numpy as np
import pytest

from bbshare_core import Method, Terms, make_predictions, new_deal, save_deal, settle
from bbshare_core.assurance.quality import against_best_party
from bbshare_core.importing.alignment.plausibility import plausibility_warnings
from bbshare_core.reports.term_sheet import term_sheet
from bbshare_core.valuation.ensemble import combine
from bbshare_core.valuation.generator import generate_predictions
from bbshare_core.valuation.measures import AUC, base_rates
from tests.support.labels import with_labels
from tests.support.rare_deals import joined_by, mixed_models, rare_deal, without_model

RARE = with_labels(rare_deal(mixed_models(), rate=0.08, signal=1.5, rows=600, seed=0), 300, 0)
BALANCED = generate_predictions(4, 1_000, 2, skill=[0.3] * 4, specialisation=0, labels=200)


def test_near_equal_shares_are_questioned_only_if_a_class_is_rare():
    (warning,) = settle(RARE).warnings
    assert "nearly equal" in warning and "'learned'" in warning and "'skill'" in warning
    assert settle(BALANCED).shares == pytest.approx([0.25] * 4, abs=0.02)
    assert settle(BALANCED).warnings == settle(RARE, Terms(Method("skill"))).warnings == ()


@pytest.mark.parametrize("method", ["learned", "average", "majority", "optimal"])
@pytest.mark.parametrize("kind", ["commonest class", "noise"])
def test_paying_a_party_with_no_skill_is_named(method, kind):
    deal = joined_by(BALANCED, without_model(base_rates(BALANCED), BALANCED.cases)[kind])
    warning = settle(deal, Terms(Method(method))).warnings[0]
    assert "'New', whose predictions show no skill" in warning and "'skill'" in warning
    assert settle(deal, Terms(Method("skill"))).warnings == ()


def test_without_labels_the_warning_says_what_skill_needs():
    warnings = settle(make_predictions(RARE.probabilities), Terms(Method("majority"))).warnings
    assert "it needs at least 20 labels" in warnings[0]


def test_the_warning_reaches_the_commands_and_the_term_sheet(cli, tmp_path):
    deal, file = new_deal("Rare", RARE), tmp_path / "rare.bbshare"
    save_deal(deal, file)
    assert "The method does not suit this deal" in term_sheet(deal).decode()
    assert "'skill'" in cli("settle", file, "--json").json["warnings"][0]
    for command in (["settle", file], ["export", file, "--out", tmp_path / "out"]):
        assert "nearly equal" in cli(*command).err


def test_one_rare_label_supports_no_comparison_and_no_claim_of_chance():
    labels = np.where(np.arange(RARE.cases) < 40, 0, -1)
    labels[RARE.probabilities[:, :40, 1].mean(axis=0).argsort()[20]] = 1
    ensemble = combine(make_predictions(RARE.probabilities, labels), Method("skill"))
    assert "nobody can tell" in against_best_party(ensemble, AUC)
    given = RARE.probabilities, RARE.answered, labels, RARE.parties
    assert not list(plausibility_warnings(*given, (), are_chosen=False))

"""The Guarantee page: its sliders, its small model, and what it says about edited inputs."""

from dataclasses import replace

import pytest

from bbshare_core import Bound, new_deal, typed_shares
from bbshare_core.deal.guarantee import small_model
from bbshare_core.storage.samples import sample_deal
from bbshare_core.storage.workspace import Workspace
from bbshare_core.ui.guarantee.inputs import bounds_of
from tests.ui.widgets import labelled, press, text

THREE = new_deal("Three", typed_shares({"a": 0.2, "b": 0.3, "c": 0.5}))


def stored(home):
    return Workspace(home).load(Workspace(home).ids()[0]).deal


def curve_caption(app):
    return app.get("card")[0].proto.caption.replace("\\", "")


def test_a_slider_edits_the_chosen_party_and_is_marked_until_it_is_back(open_page, home):
    app = open_page("guarantee", THREE)
    labelled(app.selectbox, "Party").select("b").run()
    labelled(app.select_slider, "Own rows").set_value("500").run()
    assert stored(home).bound_inputs == {"b": {"own_rows": 500}}
    assert "On your edited inputs" in text(app.markdown)
    assert f"α* = {bounds_of(stored(home))[1].alpha_star:.3f}" in curve_caption(app)
    labelled(app.select_slider, "Own rows :orange-badge[edited]").set_value("10,000").run()
    assert stored(home).bound_inputs == {} and "edited inputs" not in text(app.markdown)


def test_the_slider_for_alpha_reads_the_curve_and_leaves_the_deal_alone(open_page, home):
    app = open_page("guarantee", THREE)
    app.slider[0].set_value(1.0).run()
    without_own_rows = bounds_of(THREE)[0].terms(bounds_of(THREE)[0].alphas())[:, -1].sum()
    assert f"your α = 1.00: ε = {without_own_rows:.3f}" in curve_caption(app)
    assert stored(home).bound_inputs == {}


@pytest.mark.parametrize("sample", ["insurers", "digits", "mnist"])
def test_the_small_model_leaves_no_bound_vacuous(open_page, home, sample):
    app = open_page("guarantee", sample_deal(sample))
    assert "vacuous" in text(app.markdown)
    press(app, "Try a small model")
    assert max(bound.epsilon for bound in bounds_of(stored(home))) < 1
    assert "with a chance of at least" in text(app.markdown)
    press(app, "Forget my edits")
    assert stored(home).bound_inputs == {}


def test_no_small_model_is_offered_where_none_would_help():
    assert small_model([Bound(100, 100, 50, divergence=1.5, ensemble_error=0.6)]) is None


def test_the_alpha_that_retraining_uses_is_the_unedited_one(open_page):
    deal = sample_deal("digits")
    app = open_page("guarantee", deal)
    assert "Retraining uses α*" in curve_caption(app)
    used = max(bounds_of(deal), key=lambda bound: bound.epsilon).alpha_star
    labelled(app.select_slider, "Own rows").set_value("50,000").run()
    assert f"Retraining ignores your edits: its α* is {used:.3f}" in curve_caption(app)
    assert "Retraining" not in curve_caption(open_page("guarantee", THREE))


@pytest.mark.parametrize(
    ("delta", "chance"),
    [(0.05, "85%"), (0.011, "96.7%"), (0.1111, "66%"), (1e-5, "99.997%"), (1e-30, "99.999999%")],
)
def test_the_chance_is_never_rounded_up(open_page, delta, chance):
    app = open_page("guarantee", replace(THREE, bound_inputs={"": {"delta": delta}}))
    assert text([labelled(app.metric, "Chance that all bounds hold")]) == chance
    assert "Edited under Inputs, for all parties: δ" in text(app.caption)

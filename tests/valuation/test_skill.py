from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from scipy.optimize import lsq_linear
from scipy.stats import rankdata

from bbshare_core import InputError, Method, make_predictions, read_predictions
from bbshare_core.assurance.intervals import share_intervals
from bbshare_core.valuation.ensemble import combine
from bbshare_core.valuation.generator import generate_predictions
from bbshare_core.valuation.measures import AUC, base_rates
from bbshare_core.valuation.methods.skill.groups import sample_groups
from bbshare_core.valuation.methods.skill.valuation import value_skill
from tests.support.labels import with_labels
from tests.support.rare_deals import copies_of, joined_by, mixed_models, rare_deal, without_model

RARE = rare_deal(mixed_models()[:4], rate=0.08, signal=2.0, rows=600, seed=0)
THREE = generate_predictions(4, 600, 3, skill=0.4)
DEALS = {
    "rare": RARE,
    "rare, 300 labels": with_labels(RARE, 300, 0),
    "three classes": THREE,
    "three classes, 60 labels": with_labels(THREE, 60, 0),
}
every_deal = pytest.mark.parametrize("deal", DEALS.values(), ids=DEALS)


def skill(predictions):
    return combine(predictions, Method("skill"))


def worth_by_definition(deal, group):
    knots = np.array([0, 0.03, 0.1, 0.25, 0.5, 0.75, 0.9, 0.97, 1])
    left = total = 0
    for k in range(len(deal.classes))[-1 if len(deal.classes) == 2 else 0 :]:
        columns = []
        for party in group:
            logs = np.log(np.maximum(deal.probabilities[party], 1e-300))
            lead = (logs[:, k] - np.delete(logs, k, axis=1).max(axis=1)).round(9)
            rank = (rankdata(lead) - 0.5) / deal.cases
            columns += [np.interp(rank, knots[at : at + 2], [0, 1]) for at in range(8)]
        x, y = np.transpose(columns), (deal.labels == k) - (deal.labels == k).mean()
        fit = lsq_linear(x - x.mean(axis=0), y, (0, np.inf), "bvls", tol=1e-14)
        left += 2 * fit.cost * (deal.cases - 1) / (deal.cases - 1 - (fit.x > 1e-7).sum())
        total += y @ y
    return 1 - left / total


@pytest.mark.parametrize("deal", [RARE, THREE], ids=["two classes", "three classes"])
def test_exact_shares_equal_brute_force(deal):
    worths, values = {frozenset(): 0.0}, np.zeros(4)
    for order in permutations(range(4)):
        for place, party in enumerate(order):
            if (group := frozenset(order[: place + 1])) not in worths:
                worths[group] = worth_by_definition(deal, group)
            values[party] += worths[group] - worths[group - {party}]
    assert skill(deal).shares == pytest.approx(values.clip(0) / values.clip(0).sum(), abs=1e-6)


MANY = generate_predictions(13, 300, 3, skill=0.3, labels=80)


@pytest.mark.parametrize("deal", [*DEALS.values(), MANY], ids=[*DEALS, "sampled orders"])
def test_no_order_of_parties_cases_or_classes_changes_a_share(deal):
    random = np.random.default_rng(1)
    parties, cases = random.permutation(len(deal.parties)), random.permutation(deal.cases)
    classes = np.roll(np.arange(len(deal.classes)), 1)
    labels = np.where(deal.labelled, np.argsort(classes)[deal.labels], -1)[cases]
    shuffled = make_predictions(deal.probabilities[np.ix_(parties, cases, classes)], labels)
    assert skill(shuffled).shares == pytest.approx(skill(deal).shares[parties], abs=1e-6)


@pytest.mark.parametrize("thin", [False, True])
def test_sampled_orders_come_as_close_to_the_exact_values_as_they_claim(thin):
    exact = value_skill(generate_predictions(13, 1_000, 2, skill=0.3, base_rate=0.2))
    sample = sample_groups(13, whole=1, early=4, thin=thin)
    worths = exact.game.worth(sample.members)
    errors = np.abs(sample.weights @ worths - exact.values)
    margins = 2 * np.sqrt(sample.sampling_variances(worths))
    assert exact.groups.is_complete and len(sample.members) < 600
    assert errors.max() < 0.01 * exact.values.sum()
    assert (errors < margins).mean() > 0.9 and margins.mean() < 0.02 * exact.values.sum()


@every_deal
def test_a_party_with_no_model_gets_next_to_nothing(deal):
    tables = without_model(base_rates(deal), deal.cases)
    with_constant = skill(joined_by(deal, tables["commonest class"])).shares
    assert with_constant[-1] == 0
    assert with_constant[:-1] == pytest.approx(skill(deal).shares, abs=1e-9)
    assert skill(joined_by(deal, tables["noise"])).shares[-1] < 0.01


def test_predictions_count_only_as_named():
    tables = RARE.probabilities.copy()
    tables[0] = tables[0, :, ::-1]
    assert skill(make_predictions(tables, RARE.labels)).shares[0] < 0.01 < skill(RARE).shares[0]


@pytest.mark.parametrize("trick", ["sharpened", "softened", "threshold shifted"])
@pytest.mark.parametrize("name", ["rare", "rare, 300 labels"])
def test_confidence_earns_nothing(name, trick):
    deal = DEALS[name]
    tables = deal.probabilities.copy()
    tables[1] = copies_of(tables[1])[trick]
    after = skill(make_predictions(tables, deal.labels)).shares
    assert after == pytest.approx(skill(deal).shares, abs=1e-4)


@pytest.mark.parametrize("disguise", ["exact", "sharpened", "two decimals", "votes"])
@every_deal
def test_a_copy_splits_the_share_of_its_original(deal, disguise):
    twice = skill(joined_by(deal, copies_of(deal.probabilities[0])[disguise]))
    assert twice.shares[[0, -1]] == pytest.approx([skill(deal).shares[0] / 2] * 2, abs=0.005)
    assert "'Party 1' and 'New'" in twice.warnings[0]


def test_shares_are_equal_if_the_labels_show_no_skill():
    shuffled = replace(RARE, labels=np.random.default_rng(0).permutation(RARE.labels))
    ensemble = skill(with_labels(shuffled, 300, 0))
    assert ensemble.shares == pytest.approx([0.25] * 4)
    assert "not significant at 5%" in ensemble.warnings[0]
    assert (np.ptp(share_intervals(ensemble).shares, axis=1) > 0.4).all()


def test_constants_alone_share_equally_and_predict_the_base_rates():
    ensemble = skill(make_predictions(np.full((3, 40, 2), 0.5), [0, 0, 0, 1] * 10))
    assert ensemble.shares == pytest.approx([1 / 3] * 3)
    assert ensemble.probabilities[0] == pytest.approx([0.75, 0.25])


@pytest.mark.parametrize(
    ("labels", "cause"),
    [([0, 1] * 5 + [-1] * 30, "at least 20 labels"), ([1] * 40, "at least two classes")],
)
def test_too_few_labels_are_refused_with_the_cause(labels, cause):
    with pytest.raises(InputError, match=cause):
        skill(make_predictions(RARE.probabilities[:, :40], labels))


def test_intervals_hold_the_shares_with_all_labels_and_narrow_with_more():
    truth, widths = skill(RARE).shares, []
    for labels in (150, 1_000):
        ends = [
            share_intervals(skill(with_labels(RARE, labels, seed))).shares for seed in range(10)
        ]
        low, high = np.moveaxis(ends, 2, 0)
        assert ((low <= truth) & (truth <= high)).mean() >= 0.9
        widths.append((high - low).mean())
    assert widths[1] < 0.75 * widths[0]


def test_the_rows_are_calibrated_and_rank_as_well_as_the_mean():
    rows = skill(with_labels(RARE, 1_000, 0)).probabilities
    assert rows.sum(axis=1) == pytest.approx(1)
    assert rows[:, 1].mean() == pytest.approx(0.08, abs=0.015)
    assert AUC.score(rows, RARE.labels) > AUC.score(RARE.probabilities.mean(0), RARE.labels) - 0.005


def test_a_labelled_row_does_not_give_away_its_label():
    deal = DEALS["rare, 300 labels"]
    before = skill(deal).probabilities[:, 1]
    for case in np.flatnonzero(deal.labels == 0)[:5]:
        labels = deal.labels.copy()
        labels[case] = 1
        after = skill(replace(deal, labels=labels)).probabilities[case, 1]
        assert after == pytest.approx(before[case], abs=0.02)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("crashes", [0.33, 0.28, 0.14, 0.25]),
        ("shirts", [0.12, 0.34, 0.19, 0.35]),
        ("page_blocks", [0.15, 0.37, 0.29, 0.19]),
        ("mnist_classes", [0.20, 0.19, 0.24, 0.38]),
    ],
)
def test_the_practice_deals_have_their_reference_shares(practice_deals, name, expected):
    deal = read_predictions(practice_deals / name / "predictions.npz")
    assert skill(deal).shares == pytest.approx(expected, abs=0.015)


def test_the_labelled_rows_do_not_understate_the_ensemble():
    gaps, other = [], skill(with_labels(RARE, 100, 99)).probabilities
    for seed in range(15):
        deal = with_labels(RARE, 100, seed)
        rows, labels = skill(deal).probabilities[deal.labelled], RARE.labels[deal.labelled]
        gaps.append(AUC.score(rows, labels) - AUC.score(other[deal.labelled], labels))
    assert -0.015 < np.mean(gaps) < 0.005

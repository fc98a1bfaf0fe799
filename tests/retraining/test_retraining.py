import json
from dataclasses import replace

import numpy as np
import pytest

from bbshare_core.deal.deal import new_deal
from bbshare_core.deal.rewards import reward_order
from bbshare_core.deal.settlement import settle
from bbshare_core.deal.terms import Terms
from bbshare_core.errors import InputError
from bbshare_core.jobs.runner import Runner
from bbshare_core.paths import SAMPLE_DATA
from bbshare_core.retraining import wording
from bbshare_core.retraining.question import Question
from bbshare_core.retraining.report import report_in
from bbshare_core.retraining.simulated_deal import retrain, same_rewards
from bbshare_core.simulation.collaboration import make_collaboration, simulate
from bbshare_core.simulation.manifest import simulation_of
from bbshare_core.simulation.setup import Setup
from bbshare_core.storage.simulation_folder import MANIFEST, read_simulation_folder
from bbshare_core.valuation.generator import generate_predictions
from bbshare_core.valuation.measures import ACCURACY
from bbshare_core.valuation.methods.choice import Method
from bbshare_core.valuation.methods.registry import METHODS
from bbshare_core.valuation.predictions import make_predictions
from tests.support.deals import with_terms
from tests.support.recording import Recording

OPTIMAL = Terms(Method("optimal"))
SAMPLE = read_simulation_folder(SAMPLE_DATA / "digits", terms=OPTIMAL)


def simulated(setup):
    runner = Runner()
    predictions, files = simulate(make_collaboration(setup, {}), {}, runner)
    return new_deal("Quick", predictions, OPTIMAL, files)


@pytest.fixture(scope="module")
def quick():
    return simulated(Setup(epochs=8))


def ask(deal, **fields):
    return retrain(deal, Question(**{"seeds": 1, **fields}), Runner())


def test_on_the_sample_every_party_improves():
    results, made = ask(SAMPLE).measurements, simulation_of(SAMPLE)
    assert [m.verdict for m in results] == ["better"] * 5
    assert all(m.before.value < 0.5 and m.after.value > 0.8 for m in results)
    assert [m.before.value for m in results] == pytest.approx(made.test_accuracies, abs=0.01)
    assert all(m.epsilon > 1 for m in results)


def test_the_samples_are_the_papers_parties_with_unequal_shares():
    mnist = read_simulation_folder(SAMPLE_DATA / "mnist")
    shares = settle(mnist.source, OPTIMAL).shares
    assert shares == pytest.approx([0.087, 0.112, 0.200, 0.224, 0.377], abs=0.05)
    assert sum(simulation_of(mnist).own_rows) == 55_000
    assert np.ptp(settle(SAMPLE.source, OPTIMAL).shares) > 0.2


def test_a_party_trains_on_exactly_its_reward(quick):
    terms = replace(OPTIMAL, payments={"[0]": 0.3}, seed=7)
    settlement, runner = settle(quick.source, terms), Recording()
    (result,) = retrain(
        with_terms(quick, terms), Question(party="[0]", seeds=1), runner
    ).measurements
    control, rewarded = runner.tasks
    cases = reward_order(quick.source.case_ids, 7)[: settlement.reward_rows[0]]
    assert list(map(str, rewarded.reward)) == [quick.source.case_ids[case] for case in cases]
    ensemble = settlement.contributions.ensemble.probabilities
    np.testing.assert_allclose(rewarded.soft_labels, ensemble[cases], atol=1e-7)
    assert rewarded.alpha == result.bound.alpha_star
    assert not len(control.reward)
    assert control.stops[0] < control.stops[1] == rewarded.stops[0]
    assert control.seed == rewarded.seed
    assert not set(rewarded.rows) & set(rewarded.test)


def test_a_harmful_reward_is_flagged():
    deal = simulated(Setup(split="iid", parties=2, epochs=8))
    honest = deal.predictions
    shifted = make_predictions(
        np.roll(honest.probabilities, 1, axis=2), honest.labels, case_ids=honest.case_ids
    )
    answer = ask(new_deal("", shifted, Terms(Method("average")), deal.simulation))
    assert wording.cautions(report_in(answer, ACCURACY), Question()) == [
        "Got worse: 'Party 1' and 'Party 2'."
    ]


def test_results_arrive_before_the_end(quick, monkeypatch):
    monkeypatch.setattr("bbshare_core.jobs.runner.REPORTING_SHARE", np.inf)
    seen = []
    final = retrain(quick, Question(seeds=2), Runner(), seen.append)
    done = [sum(m.seeds for m in answer.measurements) for answer in seen]
    assert done == sorted(done)
    assert set(done) >= set(range(1, 11))
    assert seen[-1] == final


def test_sweep_over_a_payment(quick):
    results = ask(quick, sweep="payment", party="[1-2]").measurements
    for m in results:
        paid = settle(quick.source, replace(OPTIMAL, payments={"[1-2]": m.setting}))
        assert m.reward_rows == paid.reward_rows[1]
    assert (results[0].setting, results[-1].reward_rows) == (0, 500)
    assert results[-1].beyond_first.value == pytest.approx(
        results[-1].after.value - results[0].after.value
    )
    assert results[-1].beyond_first.low > 0


def test_sweep_over_alpha_includes_the_optimum(quick):
    none, star, whole = ask(quick, sweep="alpha", party="[6-9]", values=(1, 0)).measurements
    assert (none.alpha, star.alpha, whole.alpha) == (0, star.bound.alpha_star, 1)
    assert star.epsilon < min(none.epsilon, whole.epsilon)
    assert none.after.value < 0.5 < star.after.value


def test_sweep_over_cases_can_go_beyond_the_deal(quick):
    answer = ask(quick, sweep="cases", party="[6-9]")
    assert [m.setting for m in answer.measurements] == [100, 250, 500, 1000]
    assert {m.bound.own_rows for m in answer.measurements} < set(range(200))
    assert "simulated again" in answer.notes[-1]


def test_sweep_over_methods(quick):
    terms = replace(OPTIMAL, payments={"[0]": 0.3})
    results = ask(with_terms(quick, terms), sweep="method", party="[0]").measurements
    assert [m.setting for m in results] == list(METHODS)
    assert results[0].reward_rows == 500  # under `average`, which also leaves nothing to pay


def test_a_party_without_a_reward_stays_as_it_was():
    terms = Terms(Method("majority"))
    predictions = SAMPLE.predictions
    cases = predictions.probabilities.copy()
    cases[:4] = np.eye(10)[0]
    outvoted = make_predictions(
        cases, predictions.labels, parties=predictions.parties, case_ids=predictions.case_ids
    )
    deal = new_deal("", outvoted, terms, SAMPLE.simulation)
    (result,) = ask(deal, party="[6-9]", alpha=0.5).measurements
    assert (result.reward_rows, result.alpha, result.gain.value) == (0, 0, 0)
    assert result.verdict == "no clear change"


def test_only_a_change_of_rewards_outdates_an_answer():
    def holds(question, **changes):
        return same_rewards(SAMPLE.predictions, OPTIMAL, replace(OPTIMAL, **changes), question)

    everyone, one, paying = Question(), Question(party="[0]"), Question("payment", "[0]")
    assert holds(everyone, price=9.0, currency="EUR")
    assert holds(one, payments={"[1-2]": 0.1})
    assert holds(paying, payments={"[0]": 0.1}, price=1)
    assert not holds(paying, price=9.0)
    for change in ({"payments": {"[0]": 0.1}}, {"seed": 1}, {"method": Method("mwu")}):
        assert not any(holds(question, **change) for question in (everyone, one, Question("cases")))


def test_divergence_tells_a_specialist_from_a_generalist(quick):
    even = simulation_of(simulated(Setup(split="iid", parties=2, epochs=1)))
    assert max(even.divergences) < 0.3
    assert simulation_of(quick).divergences[0] > 1


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"party": "nobody"}, "none called 'nobody'"),
        ({"sweep": "payment"}, "Name the party"),
        ({"sweep": "payment", "party": "[6-9]"}, "whole ensemble for nothing"),
        ({"sweep": "payment", "party": "[0]", "values": (5,)}, "cannot pay 5"),
        ({"sweep": "cases", "values": (2.5,)}, "whole numbers"),
        ({"sweep": "cases", "values": (5000,)}, "leave too few"),
        ({"values": (1,)}, "do not suit"),
        ({"alpha": float("nan")}, "from 0 to 1"),
        ({"seeds": 0}, "seeds"),
    ],
)
def test_bad_questions_are_refused(fields, words):
    with pytest.raises(InputError, match=words):
        ask(SAMPLE, **fields)


def test_predictions_alone_cannot_be_retrained():
    deal = new_deal("Uploaded", generate_predictions())
    assert simulation_of(deal) is None
    with pytest.raises(InputError, match="no training data"):
        ask(deal)


@pytest.mark.parametrize(
    ("change", "setup", "words"),
    [
        ({"version": 2}, {}, "newer bbshare"),
        ({"own_rows": [1, 2]}, {}, "other parties or cases"),
        ({"divergences": [9] * 5}, {}, "damaged"),
        ({"data": "0" * 64}, {}, "copy here differs"),
        ({}, {"seed": 1}, "does not give the parties and cases"),
        ({}, {"dataset": "/somewhere/else"}, "damaged"),
        ({}, {"epochs": 10**9}, "damaged"),
        ({}, {"dataset": "table"}, "is missing"),
    ],
)
def test_an_altered_simulation_is_refused(change, setup, words):
    fields = json.loads(SAMPLE.simulation[MANIFEST])
    altered = json.dumps(fields | change | {"setup": fields["setup"] | setup}).encode()
    with pytest.raises(InputError, match=words):
        ask(replace(SAMPLE, simulation={MANIFEST: altered}))

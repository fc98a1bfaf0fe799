import pytest

from bbshare_core import settle
from bbshare_core.jobs.runner import Runner
from bbshare_core.retraining.question import Question
from bbshare_core.retraining.simulated_deal import retrain
from bbshare_core.ui.lesson import shipped
from bbshare_core.ui.lesson.steps import STEPS

RIGHT = [
    "About 40% of the time",
    "Half",
    "Next to nothing",
    "The others, by share",
    "Neither",
    "Its share rises, and no check fails",
    "More than 1",
    "About 80% of the time",
    "About 20%, like the others",
]


def test_each_step_computes_the_answer_that_it_is_meant_to_teach():
    answers = [step.answer(step.deal()).right for step in STEPS]
    assert answers == [step.choices.index(right) for step, right in zip(STEPS, RIGHT, strict=True)]


def test_the_shipped_retraining_fits_the_lessons_deal_and_can_be_measured_again():
    deal, answer = STEPS[7].deal(), shipped.answer()
    assert answer.curves.why_outdated(deal) is None
    rewards = zip(deal.source.parties, settle(deal.source, deal.terms).reward_rows, strict=True)
    assert {m.party: m.reward_rows for m in answer.measurements} == dict(rewards)
    assert {m.seeds for m in answer.measurements} == {Question().seeds}
    (again,), first = (
        retrain(deal, Question(party="[0]"), Runner()).measurements,
        answer.measurements[0],
    )
    assert again.alpha == pytest.approx(first.alpha)
    # Another processor rounds differently, and so trains slightly different models.
    assert again.after.value == pytest.approx(first.after.value, abs=0.02)


def test_the_party_with_no_model_is_paid_under_learned_and_not_under_skill():
    step = STEPS[8]
    table = step.answer(step.deal()).table
    learned, skill = zip(table["Method"], table["Its free rows"], table["It is paid"], strict=True)
    assert skill == ("skill", "0", "$0.00")
    assert int(learned[1].replace(",", "")) > 2_500 and float(learned[2].removeprefix("$")) > 0

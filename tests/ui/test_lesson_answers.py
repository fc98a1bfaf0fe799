from bbshare_core.ui.lesson.steps import STEPS

RIGHT = [
    "About 40% of the time",
    "Half",
    "Next to nothing",
    "The others, by share",
    "Neither",
    "Its share rises, and no check fails",
    "More than 1",
    None,  # only retraining can tell
    "About 20%, like the others",
]


def test_each_step_computes_the_answer_that_it_is_meant_to_teach():
    answers = [step.answer(step.deal()).right for step in STEPS]
    assert answers == [
        right and step.choices.index(right) for step, right in zip(STEPS, RIGHT, strict=True)
    ]


def test_the_party_with_no_model_is_paid_under_learned_and_not_under_skill():
    step = STEPS[8]
    table = step.answer(step.deal()).table
    learned, skill = zip(table["Method"], table["Its free rows"], table["It is paid"], strict=True)
    assert skill == ("skill", "0", "$0.00")
    assert int(learned[1].replace(",", "")) > 2_500 and float(learned[2].removeprefix("$")) > 0

from bbshare_core.ui.lesson.steps import STEPS

RIGHT = [
    "About 40% of the time",
    "Half",
    "Next to nothing",
    "The others, by share",
    "Neither",
    "Its share rises, and no check fails",
    "More than 1",
]


def test_each_step_computes_the_answer_that_it_is_meant_to_teach():
    answers = [step.answer(step.deal()).right for step in STEPS]
    assert [step.choices[right] for step, right in zip(STEPS[:-1], answers, strict=False)] == RIGHT

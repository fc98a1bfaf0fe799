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


def test_the_samples_still_teach_what_each_step_is_for():
    answers = [step.answer(step.deal()).right for step in STEPS]
    assert [step.choices[right] for step, right in zip(STEPS[:-1], answers, strict=False)] == RIGHT

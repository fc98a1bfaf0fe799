import pytest

from bbshare_core.valuation.generator import generate_predictions
from tests.ui.widgets import labelled

BASE_RATE = "Base rate of the last class (%)"


def generate(app, skills, numbers):
    app.session_state["source"] = "Generate"
    labelled(app.run().text_input, "Each party's own skill").set_value(skills)
    for label, number in numbers.items():
        labelled(app.number_input, label).set_value(number)
    labelled(app.button, "Generate predictions").click()
    app.session_state["source"] = "Generate"
    assert not app.run().exception
    return app.session_state["visit"].draft.deal


@pytest.mark.parametrize(("percent", "rate"), [(8.0, 0.08), (99.9, 0.999)])
def test_the_form_reaches_the_generator(open_page, percent, rate):
    numbers = {"Parties": 3, "Classes": 2, BASE_RATE: percent, "Labelled cases": 150}
    deal = generate(open_page("parties"), " 0.2,0.9  .5, ", numbers)
    expected = generate_predictions(3, 2_000, 2, [0.2, 0.9, 0.5], base_rate=rate, labels=150)
    assert deal.source.digest == expected.digest
    assert deal.chosen.preferred_method == "skill"
    assert deal.terms.method.name == ("skill" if rate < 0.5 else "learned")  # it needs two classes


@pytest.mark.parametrize(
    ("skills", "numbers", "message"),
    [
        ("good, bad", {}, "not a list of numbers"),
        ("0.5", {}, "1 number for 5 parties"),
        ("", {"Labelled cases": 5_000}, "from 0 to 2,000"),
    ],
)
def test_bad_settings_are_explained_and_start_no_deal(open_page, skills, numbers, message):
    app = open_page("parties")
    assert generate(app, skills, numbers).name == "Insurers sample"
    assert message in app.error[0].value.replace("\\", "")

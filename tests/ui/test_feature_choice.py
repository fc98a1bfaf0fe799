"""Every page that takes a table of features shows them by name, and lets the user change them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bbshare_core.storage.workspace import Workspace
from tests.support.add_on_deal import add_on_deal
from tests.ui.widgets import labelled, press, text, upload

DEAL = replace(add_on_deal(), features=None)
ROWS = np.arange(DEAL.source.cases)
TABLE = pd.DataFrame(
    {
        "line": ROWS + 1,
        "age": [f"{20 + row % 50} y" for row in ROWS],
        "ward": np.resize(["East", "east", "West", "West", "East"], len(ROWS)),
    }
)


def features(app):
    assert not app.exception
    return labelled(app.multiselect, "Features")


def test_the_features_of_a_deal_can_be_changed_after_a_reload(open_page, home):
    app = open_page("retraining", DEAL)
    content = TABLE.assign(id=DEAL.source.case_ids).to_csv(index=False)
    upload(app, "The shared cases' features", {"cases.csv": content})
    assert "'east' as 'East'" in text(app.caption)
    workspace = Workspace(home)
    (deal_id,) = workspace.ids()

    app = open_page("retraining")
    assert features(app).value == ["age", "ward"]
    features(app).unselect("ward").run()
    features(app).select("line").run()
    assert workspace.load(deal_id).deal.features.values[:2].tolist() == [[1, 20], [2, 21]]
    features(app).set_value([]).run()
    assert "no column is left" in text(app.error) and features(app).value == ["line", "age"]
    press(app, "Remove the features")
    assert not workspace.load(deal_id).deal.attachments


def test_the_features_of_a_simulation_can_be_changed(open_page):
    app = open_page("parties")
    app.session_state["source"] = "Simulate"
    labelled(app.run().selectbox, "Data set").set_value("table").run()
    upload(app, "A table with", {"t.csv": TABLE.assign(label=ROWS % 2).to_csv(index=False)})
    assert features(app).value == ["age", "ward"] and "3 features" in text(app.caption)
    features(app).set_value(["line", "age"]).run()
    assert "2 features" in text(app.caption) and "running number" not in text(app.caption)

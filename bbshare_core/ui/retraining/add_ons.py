"""Add-ons on the Retraining page: the cases' features, the button, and the curves."""

import streamlit as st

from bbshare_core.charts import gains as charts
from bbshare_core.deal.deal import Deal
from bbshare_core.errors import counted
from bbshare_core.jobs.runs import Run
from bbshare_core.jobs.submit import submit_add_ons
from bbshare_core.reports.gains_file import gains_csv
from bbshare_core.retraining import wording
from bbshare_core.retraining.curve_report import CurveReport
from bbshare_core.retraining.curves import AGREEMENT
from bbshare_core.retraining.feature_table import (
    AddFeatureTable,
    ChooseFeatures,
    FeatureTable,
    RemoveFeatures,
    feature_table_of,
)
from bbshare_core.ui import state, widgets
from bbshare_core.ui.file_widgets import encoding_box, file_box
from bbshare_core.ui.gains import latest_curves
from bbshare_core.ui.notices import alert, errors_shown, notify
from bbshare_core.ui.retraining.machine import start_button
from bbshare_core.ui.retraining.uploads import FEATURES_HINT
from bbshare_core.ui.text import literal

_FEATURES_HELP = (
    "The inputs on which the parties made their predictions: one row per case, with the same ids. "
    "Numbers and categories both work, as CSV, Excel, Parquet, JSON or a NumPy array."
)


def curves_of(run: Run | None) -> CurveReport | None:
    """Return a run's curves as they apply to the current deal, if it has any for its parties."""
    answer = run.answer() if run else None
    report = CurveReport(answer.curves, state.current_deal()) if answer and answer.curves else None
    return report if report and report.parties else None


def add_on_sentence(report: CurveReport) -> str:
    """Return the answer of a run of add-ons, marked if it is outdated."""
    is_old = report.curves.why_outdated(report.deal)
    return f"Outdated: {report.summary}" if is_old else report.summary


def add_on_form() -> str | None:
    """Draw the features and the button, and return the id of the run that it just started."""
    deal = state.current_deal()
    if not (deal.features or deal.simulation):
        _features_box("The shared cases' features")
        st.caption(f"{_FEATURES_HELP} Without them, a run finds only a floor on each gain.")
    with errors_shown():
        _choose_columns(deal)
    row = st.container(horizontal=True, vertical_alignment="center")
    label = "Retrain every party" if deal.features else "Retrain without features"
    with row:
        clicked = start_button(
            "Train the add-ons" if deal.simulation else label,
            "primary" if deal.features or deal.simulation else "secondary",
        )
        if deal.features:
            _stored_features(deal)
    return submit_add_ons(state.workspace(), state.current_draft()) if clicked else None


def _choose_columns(deal: Deal) -> None:
    """Show the features by name, with the notes on their table, if that was uploaded here."""
    if table := feature_table_of(deal):
        binding = widgets.bound(
            "feature columns",
            list(table.columns),
            lambda chosen: state.apply(ChooseFeatures(state.files(), chosen)),
        )
        st.multiselect("Features", table.offered, help=FEATURES_HINT, **binding)
        if table.notes:
            st.caption(literal(" ".join(table.notes)))


def _stored_features(deal: Deal) -> None:
    assert deal.features
    name, count = deal.features.name, counted(deal.features.values.shape[1], "column")
    with st.popover(
        f"Features: {literal(name)}", icon=":material/table:", key=widgets.scoped("features")
    ):
        st.caption(f"They are stored with the deal, as {count} of numbers. {_FEATURES_HELP}")
        if FeatureTable().format not in deal.attachments:
            st.caption("To see their names and choose among them, upload their table here.")
        _features_box("Replace them")
        widgets.change_button("Remove the features", RemoveFeatures())


def _features_box(label: str) -> None:
    box = st.container()
    encoding = encoding_box("Text encoding", key="case features encoding", width=200)

    def take(files: list[tuple[str, bytes]]) -> None:
        state.apply(AddFeatureTable(state.files(), *files[0], encoding))
        notify(
            "success",
            f"The features of all {state.current_deal().source.cases:,} cases were added.",
        )

    with box:
        file_box(label, "case features", take)


def show_add_ons(run: Run, report: CurveReport) -> None:
    """Show the warnings, charts and table of a run of add-ons."""
    if cause := report.curves.why_outdated(report.deal):
        alert("warning", f"This is outdated: {cause} since it was measured. Retrain again.")
    for caution in report.cautions:
        alert("warning", caution)
    columns, real = report.columns, latest_curves("own model")
    if real and real.curves.ensemble != report.curves.ensemble:
        real = None
    left, right = widgets.cells()
    with left:
        if real:
            curves_chart(real, "Retraining the real models")
        else:
            title = f"{report.measure.title} before and after"
            widgets.chart(charts.add_on_scores(report), title, "At each party's present reward.")
    with right:
        curves_chart(report, "With add-ons" if real else f"{report.effect} against rows")
    if real:
        gains = {c.party: p.gain for c, p in zip(real.parties, real.present, strict=True)}
        del columns[f"{report.effect} with every row"]
        columns["Real model's gain"] = [
            wording.gain_text(gains[name]) if name in gains else "" for name in columns["Party"]
        ]
    widgets.table(columns, left=2)
    answer = run.answer()
    st.caption(literal(" ".join([report.how_to_read, *(answer.notes if answer else ())])))
    download_gains(run, report)


def curves_chart(report: CurveReport, title: str) -> None:
    """Show every party's gain against its number of rows."""
    prices = "" if report.measure is AGREEMENT else ", and prices are reckoned on the lines"
    figure = charts.gain_curves(report).update_layout(yaxis_title=f"{report.effect}, points")
    widgets.chart(figure, title, f"Dots were measured{prices}. ◆ is the present reward.")


def download_gains(run: Run, report: CurveReport) -> None:
    """Offer the curves as a gains file, unless they are only agreement."""
    if report.measure is not AGREEMENT:
        widgets.download_button(
            "Download the curves",
            lambda: gains_csv(report.parties),
            "gains.csv",
            key=f"gains {run.id}",
            type="tertiary",
        )

"""Show a run's answer on the page."""

import streamlit as st

from bbshare_core.charts import retraining as charts
from bbshare_core.jobs.runs import Run
from bbshare_core.reports.spreadsheet import csv_bytes
from bbshare_core.retraining import wording
from bbshare_core.retraining.report import Report
from bbshare_core.ui import state, widgets
from bbshare_core.ui.notices import alert
from bbshare_core.ui.retraining.add_ons import curves_chart, curves_of, download_gains
from bbshare_core.ui.retraining.latest import OUTDATED, is_outdated
from bbshare_core.ui.text import literal
from bbshare_core.ui.widgets import download_button


def sentence(run: Run, report: Report) -> str:
    """Return the answer in one sentence, marked if the run is unfinished or outdated."""
    text = wording.summary(report, run.question, run.money)
    finished = sum(result.seeds == run.question.seeds for result in report.measurements)
    parties = 1 if run.question.party else len(state.current_deal().source.parties)
    only_curves_are_left = run.spec.with_curves and finished == parties
    if run.state != "done" and not only_curves_are_left:
        return f"So far, from unfinished work: {text}"
    return f"Under earlier terms: {text}" if is_outdated(run) else text


def show_answer(run: Run, report: Report) -> None:
    """Show the answer's warnings, headline numbers, chart, table and download button."""
    question = run.question
    if is_outdated(run):
        alert("warning", f"{OUTDATED} Run it again to see the current ones.")
    if report.fallback:
        alert("info", report.fallback)
    for caution in wording.cautions(report, question):
        alert("warning", caution)
    if not question.sweep and len(report.measurements) > 1:
        _headline(report)
    if curves := curves_of(run):
        left, right = widgets.cells()
        with left:
            _chart(run, report)
        with right:
            curves_chart(curves, "Gain against rows")
    else:
        _chart(run, report)
    widgets.table(wording.answer_columns(report, question, run.money), left=2)
    notes = [wording.how_to_read(report, question), wording.vacuous_note(report) or ""]
    st.caption(literal(" ".join([*notes, *report.answer.notes, *run.spec.notes])))
    records = wording.answer_records(report, question, report.measure.name.replace("-", "_"))
    download_button(
        "Download these figures",
        lambda: csv_bytes([list(records[0]), *(list(record.values()) for record in records)]),
        "retraining.csv",
        key=f"figures {run.id}",
        type="tertiary",
    )
    if curves:
        download_gains(run, curves)


def _headline(report: Report) -> None:
    results = report.measurements
    before, after = wording.mean_scores(results, report.measure)
    least = min(results, key=lambda m: m.gain.value)
    widgets.headline(
        {
            "Clearly better": (
                f"{sum(m.verdict == 'better' for m in results)} of {len(results)}",
                "Parties whose gain has a 95% interval entirely above 0.",
            ),
            f"Mean {report.measure.noun} before": before,
            f"Mean {report.measure.noun} after": after,
            "Smallest gain": (
                f"{wording.points(least.gain.value)} points",
                f"The gain of {least.party} over its control.",
            ),
        }
    )


def _chart(run: Run, report: Report) -> None:
    score = report.measure.title
    match run.question.sweep:
        case None:
            figure = charts.before_and_after(report)
            title = f"{score} before and after retraining"
        case "alpha":
            figure = charts.score_and_bound(report)
            title = f"What was measured, and the bound: {report.measurements[0].party}"
        case "payment":
            figure = charts.score_along(report, "Payment", run.money)
            title = f"What a payment buys {run.question.party}"
        case "cases":
            figure = charts.score_along(report, "Shared cases, T")
            title = f"{score} after retraining, by the number of shared cases"
        case _:
            figure = charts.score_by_method(report)
            title = f"{score} after retraining, by method"
    widgets.chart(figure, title, key=f"answer {run.spec.kind}")

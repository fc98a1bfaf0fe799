"""Show a run's answer on the page."""

from statistics import fmean

import streamlit as st

from bbshare_core.charts import retraining as charts
from bbshare_core.jobs.runs import Run
from bbshare_core.reports.spreadsheet import csv_bytes
from bbshare_core.retraining import wording
from bbshare_core.retraining.question import Question, RunAnswer
from bbshare_core.ui import widgets
from bbshare_core.ui.notices import alert
from bbshare_core.ui.retraining.latest import OUTDATED, is_outdated
from bbshare_core.ui.text import literal
from bbshare_core.ui.widgets import download_button


def sentence(run: Run, answer: RunAnswer) -> str:
    """Return the answer in one sentence, marked if the run is unfinished or outdated."""
    text = wording.summary(answer, run.question, run.money)
    if run.state != "done":
        return f"So far, from unfinished work: {text}"
    return f"Under earlier terms: {text}" if is_outdated(run) else text


def show_answer(run: Run, answer: RunAnswer) -> None:
    """Show the answer's warnings, headline numbers, chart, table and download button."""
    question = run.question
    if is_outdated(run):
        alert("warning", f"{OUTDATED} Run it again to see the current ones.")
    for caution in wording.cautions(answer, question):
        alert("warning", caution)
    if not question.sweep and len(answer.measurements) > 1:
        _headline(answer)
    _chart(run, answer, question)
    widgets.table(wording.answer_columns(answer, question, run.money), left=2)
    notes = [wording.how_to_read(answer, question), wording.vacuous_note(answer) or ""]
    st.caption(literal(" ".join([*notes, *answer.notes, *run.spec.notes])))
    records = wording.answer_records(answer, question)
    download_button(
        "Download these figures",
        lambda: csv_bytes([list(records[0]), *(list(record.values()) for record in records)]),
        "retraining.csv",
        key=f"figures {run.id}",
        type="tertiary",
    )


def _headline(answer: RunAnswer) -> None:
    results = answer.measurements
    least = min(results, key=lambda m: m.gain.value)
    widgets.headline(
        {
            "Clearly better": (
                f"{sum(m.verdict == 'better' for m in results)} of {len(results)}",
                "Parties whose gain has a 95% interval entirely above 0.",
            ),
            "Mean accuracy before": f"{fmean(m.before.value for m in results):.1%}",
            "Mean accuracy after": f"{fmean(m.after.value for m in results):.1%}",
            "Smallest gain": (
                f"{wording.points(least.gain.value)} points",
                f"The gain of {least.party} over its control.",
            ),
        }
    )


def _chart(run: Run, answer: RunAnswer, question: Question) -> None:
    results = answer.measurements
    match question.sweep:
        case None:
            figure, title = charts.before_and_after(results), "Accuracy before and after retraining"
        case "alpha":
            figure = charts.error_over_bound(results)
            title = f"Measured error and the bound: {results[0].party}"
        case "payment":
            figure = charts.accuracy_along(results, "Payment", run.money)
            title = f"What a payment buys {question.party}"
        case "cases":
            figure = charts.accuracy_along(results, "Shared cases, T")
            title = "Accuracy after retraining, by the number of shared cases"
        case _:
            figure, title = (
                charts.accuracy_by_method(results),
                "Accuracy after retraining, by method",
            )
    widgets.chart(figure, title, key=f"answer {run.spec.kind}")

"""The list of the current deal's runs, where they can be compared and deleted."""

import time
from collections.abc import Callable, Iterator, Sequence

import streamlit as st

from bbshare_core.errors import counted
from bbshare_core.jobs import runs
from bbshare_core.jobs.runs import Run
from bbshare_core.retraining import wording
from bbshare_core.retraining.intervals import Interval
from bbshare_core.storage.allowance import is_shared
from bbshare_core.ui import state, widgets
from bbshare_core.ui.retraining.activity import discard, restart
from bbshare_core.ui.retraining.add_ons import curves_of
from bbshare_core.ui.retraining.latest import is_outdated, report_of
from bbshare_core.ui.text import literal
from bbshare_core.valuation.measures import Measure

_MAX_LISTED = 30
_BADGES = {"done": "green", "failed": "red", "lost": "orange", "running": "blue"}


def history(listed: Sequence[Run], show: Callable[[Run], None]) -> None:
    """List the runs behind a fold. `show` brings a run's answer to the top of the page."""
    if listed:
        widgets.lazy_fold("Runs of this deal", _list_runs, listed, show)


def _list_runs(listed: Sequence[Run], show: Callable[[Run], None]) -> None:
    ticked = [run for run in listed[:_MAX_LISTED] if _row(run, show)]
    if len(listed) > _MAX_LISTED:
        st.caption(f"The newest {_MAX_LISTED} of {len(listed)} runs are listed.")
    if len(ticked) < 2:
        st.caption("Tick two or more runs to compare them.")
    else:
        _compare({f"Run {run.spec.number}": run for run in reversed(ticked)})


def _row(run: Run, show: Callable[[Run], None]) -> bool:
    """Draw one run's line, and return whether it is ticked for comparison."""
    row = st.container(horizontal=True, vertical_alignment="center")
    answered, is_known = run.answer() is not None, run.state != "unreadable"
    label = literal(f"Run {run.spec.number}: {run.spec.title}" if is_known else run.spec.title)
    ticked = row.checkbox(label, key=f"compare {run.id}", disabled=not answered)
    row.markdown(f":{_BADGES.get(run.state, 'gray')}-badge[{run.state}]", width="content")
    if run.damage and is_known:
        row.markdown(":red-badge[damaged]", width="content")
    if is_outdated(run):
        row.markdown(":orange-badge[outdated]", width="content")
    row.caption(literal(_about(run) if is_known else run.damage), width="stretch")
    if run.can_restart:
        row.button("Restart", f"again {run.id}", on_click=restart, args=(run,), size="small")
    if run.state == "failed" and not is_shared() and (run.folder / runs.LOG).is_file():
        log = (run.folder / runs.LOG).read_bytes
        row.download_button("Log", log, "log.txt", key=f"log {run.id}", size="small")
    row.button(
        "Show", f"show {run.id}", on_click=show, args=(run,), size="small", disabled=not is_known
    )
    row.button("Delete", f"delete {run.id}", on_click=discard, args=(run,), size="small")
    return ticked


def _about(run: Run) -> str:
    question, terms = run.question, run.spec.terms
    parts = [time.strftime("%d %b %H:%M", time.localtime(run.spec.created))]
    if terms and terms.method:
        paying = sum(amount != 0 for amount in {**terms.budgets, **terms.payments}.values())
        parts += [run.spec.scenario, terms.method.name, f"{paying} paying"]
    if question.alpha is not None:
        parts.append(f"α = {question.alpha:g}")
    if run.spec.kind != "add-ons":
        parts.append(counted(question.seeds, "seed"))
    return " · ".join(parts)


def _compare(named: dict[str, Run]) -> None:
    cells: dict[tuple[int, str, str], dict[str, str]] = {}
    for name, run in named.items():
        for row, text in _results(run):
            cells.setdefault(row, {})[name] = text
    rows = sorted(cells, key=lambda row: row[0])
    columns = {"Party": [party for _, party, _ in rows]}
    if any(setting for *_, setting in rows):
        columns["Setting"] = [setting for *_, setting in rows]
    left = len(columns)
    widgets.table(
        columns | {name: [cells[row].get(name, "") for row in rows] for name in named}, left
    )
    noun = state.current_deal().measure.noun
    st.caption(f"Each cell: the reward, the {noun} with it, and the gain in points (95% interval).")


def _results(run: Run) -> Iterator[tuple[tuple[int, str, str], str]]:
    """Yield each result of a run as text, after its party's position and name and its setting."""

    def text(rows: int, after: Interval, gain: Interval, measure: Measure) -> str:
        unit = "" if measure is state.current_deal().measure else f" {measure.noun}"
        return f"{rows:,} rows: {measure.text(after.value)}{unit}, {wording.gain_text(gain)}"

    if report := report_of(run):
        for m in report.measurements:
            row = m.position, m.party, wording.setting_text(m, run.question, run.money)
            yield row, text(m.reward_rows, m.after, m.gain, report.measure)
    elif curves := curves_of(run):
        for curve, now in zip(curves.parties, curves.present, strict=True):
            yield (
                (curve.position, curve.party, ""),
                text(now.rows, now.after, now.gain, curves.measure),
            )

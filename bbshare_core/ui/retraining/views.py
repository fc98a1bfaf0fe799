"""The Retraining page, for a simulated deal and for a deal that holds no training data."""

from collections.abc import Callable, Sequence

import streamlit as st

from bbshare_core.deal.deal import MAX_NAME_LENGTH, Deal
from bbshare_core.jobs.runs import Run
from bbshare_core.simulation.manifest import Simulation
from bbshare_core.simulation.setup import Setup
from bbshare_core.ui import state, widgets
from bbshare_core.ui.notices import errors_noted, errors_shown
from bbshare_core.ui.retraining.activity import current_runs, show_progress, show_stop
from bbshare_core.ui.retraining.forms import own_gain_form, retraining_form
from bbshare_core.ui.retraining.history import history
from bbshare_core.ui.retraining.latest import report_of
from bbshare_core.ui.retraining.results import sentence, show_answer
from bbshare_core.ui.retraining.simulate import follow_simulations, start_simulation
from bbshare_core.ui.text import literal

_GAIN, _OWN = "gain", "own"
# topic: (its name, the question in full)
_TOPICS = {
    _GAIN: (
        "Everyone's gain",
        "Do the rewards make the parties' models better? Retrain each on its own data plus its "
        "reward rows, under the current payments, to find out.",
    ),
    "payment": (
        "What a payment buys",
        "What does a payment buy? Retrain one party at five payments, from 0 to its maximum.",
    ),
    "alpha": (
        "Weight α",
        "How much should a party trust its reward rows? Retrain it at several weights α, and see "
        "whether the bound's α* is a good choice.",
    ),
    "cases": (
        "Number of cases",
        "Would sharing more cases help? Settle the deal and retrain at several numbers of them.",
    ),
    "method": (
        "Methods",
        "Which method's rewards teach the parties most? Settle the deal and retrain under each.",
    ),
    _OWN: (
        "Your own data",
        "What did a real reward do for you? Give your training table, the shared cases and your "
        "reward file.",
    ),
}


def simulated_view(simulation: Simulation) -> None:
    """Draw the page for a simulated deal: a choice of question, its form and its answer."""
    listed, top = _listed(), st.container()
    topic = st.segmented_control(
        "Question",
        _TOPICS,
        format_func=lambda topic: _TOPICS[topic][0],
        required=True,
        label_visibility="collapsed",
        **widgets.bound("topic", _topic(listed), _choose),
    )
    run = _shown(listed, topic)
    report = report_of(run) if run else None
    with top:
        widgets.lead(sentence(run, report) if run and report else _TOPICS[topic][1])
    sweep, party = None if topic == _GAIN else topic, run.question.party if run else None
    _draw_form(own_gain_form if topic == _OWN else lambda: retraining_form(sweep, party))
    _outcome(listed, run)
    if topic != _OWN:
        st.caption(literal(f"The simulation: {simulation.description}."))
    history(listed, _show)


def unsimulated_view(deal: Deal) -> None:
    """Draw the page for any other deal: offer a stand-in simulation, or a party's own gain."""
    held = "their predictions" if deal.predictions else "their shares"
    widgets.lead(
        f"These parties cannot be retrained here: the deal holds only {held}, not their training "
        "data or the cases' inputs."
    )
    parties = deal.source.parties
    with st.card("See what retraining does, on stand-in data", border=True):
        st.markdown(
            f"Give the same {len(parties)} parties some classes of handwritten digits each, and "
            "train them. It takes seconds and opens as a new deal; this one stays as it is. The "
            "results show how rewards work, not what the real parties would gain."
        )
        setup = Setup(parties=len(parties), names=parties)
        title = f"{deal.name[: MAX_NAME_LENGTH - 12]} (simulated)"
        st.button(
            "Simulate these parties",
            type="primary",
            icon=":material/play_arrow:",
            on_click=errors_noted()(start_simulation),
            args=(setup, None, title),
        )
        follow_simulations()
    listed = _listed()
    fold = st.expander(
        "Are you one of these parties? Measure your own gain from your reward file",
        expanded=bool(listed),
        key="own fold",
        on_change="rerun",
    )
    if fold.open:
        with fold:
            _draw_form(own_gain_form)
            run = _shown(listed, _OWN)
            if run and (report := report_of(run)):
                widgets.lead(sentence(run, report))
            _outcome(listed, run)
    history(listed, _show)


def _listed() -> list[Run]:
    return [run for run in current_runs() if run.spec.kind != "simulation"]


def _topic_of(run: Run) -> str:
    return _OWN if run.spec.kind == "own gain" else run.question.sweep or _GAIN


def _topic(listed: Sequence[Run]) -> str:
    """Return the topic last chosen for this deal, or after a refresh that of the newest run."""
    usual = _topic_of(listed[0]) if listed else _GAIN
    return str(st.session_state.setdefault(_key("topic"), usual))


def _choose(topic: str) -> None:
    st.session_state[_key("topic")] = topic


def _show(run: Run) -> None:
    _choose(_topic_of(run))
    st.session_state[_key("run")] = run.id


def _shown(listed: Sequence[Run], topic: str) -> Run | None:
    """Return the run to show for a topic: the one that the user chose, or else the newest."""
    fitting = [run for run in listed if _topic_of(run) == topic]
    wanted = [run for run in fitting if run.id == st.session_state.get(_key("run"))]
    return next(iter(wanted or fitting), None)


def _key(what: str) -> str:
    return f"retraining {what} of {state.current_draft().id}"


def _draw_form(controls: Callable[[], str | None]) -> None:
    with st.container(), errors_shown():
        if started := controls():
            st.session_state[_key("run")] = started
            st.rerun()


def _outcome(listed: Sequence[Run], run: Run | None) -> None:
    with st.container():
        show_progress(listed)
        if run:
            show_stop(run)
    with st.container():
        if run and (report := report_of(run)):
            show_answer(run, report)

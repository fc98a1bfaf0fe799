"""The Retraining page, for a simulation, for other predictions, and for typed shares."""

from collections.abc import Callable, Sequence

import streamlit as st

from bbshare_core.deal.deal import MAX_NAME_LENGTH, Deal
from bbshare_core.jobs.runs import Run
from bbshare_core.simulation.manifest import Simulation
from bbshare_core.simulation.setup import Setup
from bbshare_core.ui import state, widgets
from bbshare_core.ui.notices import errors_noted, errors_shown
from bbshare_core.ui.retraining.activity import current_runs, show_progress, show_stop
from bbshare_core.ui.retraining.add_ons import add_on_form, add_on_sentence, curves_of, show_add_ons
from bbshare_core.ui.retraining.background import follow_simulations
from bbshare_core.ui.retraining.forms import own_gain_form, retraining_form
from bbshare_core.ui.retraining.history import history
from bbshare_core.ui.retraining.latest import report_of
from bbshare_core.ui.retraining.machine import show_machine, start_button
from bbshare_core.ui.retraining.results import sentence, show_answer
from bbshare_core.ui.retraining.simulate import start_simulation
from bbshare_core.ui.text import literal

_GAIN, _ADD_ONS, _OWN = "gain", "add-ons", "own"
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
    _ADD_ONS: (
        "Add-ons",
        "What would the host measure with only the predictions? Train an add-on to each party's "
        "model, and see its gain beside that of the real retraining.",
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
    topic = _topic(listed)
    st.segmented_control(
        "Question",
        _TOPICS,
        format_func=lambda topic: _TOPICS[topic][0],
        required=True,
        label_visibility="collapsed",
        **widgets.bound("topic", topic, _choose),
    )
    run = _shown(listed, topic)
    with top:
        widgets.lead(_sentence(run) or _TOPICS[topic][1])
    sweep, party = None if topic == _GAIN else topic, run.question.party if run else None
    forms = {_OWN: own_gain_form, _ADD_ONS: add_on_form}
    _draw_form(forms.get(topic, lambda: retraining_form(sweep, party)))
    show_machine()
    _outcome(listed, run)
    if topic != _OWN:
        st.caption(literal(f"The simulation: {simulation.description}."))
    history(listed, _show)


def predictions_view() -> None:
    """Draw the page for a deal that has predictions, but no training data."""
    listed = _listed()
    run = _shown(listed, _ADD_ONS)
    widgets.lead(
        _sentence(run)
        or "What do the reward rows do for each party? Find out by training, for each, an add-on: "
        "a small network that corrects its predictions, and that it could build itself."
    )
    _draw_form(add_on_form)
    show_machine()
    _outcome([each for each in listed if each.spec.kind != "own gain"], run)
    _own_gain_fold(listed)
    history(listed, _show)


def typed_view(deal: Deal) -> None:
    """Draw the page for typed shares: offer a stand-in simulation, or a party's own gain."""
    widgets.lead(
        "These parties cannot be retrained here: the deal holds only their shares, not their "
        "predictions. On the Advice page you can type what they would gain."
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
        start_button(
            "Simulate these parties",
            on_click=errors_noted()(start_simulation),
            args=(setup, None, title),
        )
        show_machine()
        follow_simulations()
    listed = _listed()
    _own_gain_fold(listed)
    history(listed, _show)


def _own_gain_fold(listed: Sequence[Run]) -> None:
    own = [run for run in listed if run.spec.kind == "own gain"]
    fold = st.expander(
        "Are you one of these parties? Measure your own gain from your reward file",
        expanded=bool(own),
        key="own fold",
        on_change="rerun",
    )
    if fold.open:
        with fold:
            _draw_form(own_gain_form)
            run = _shown(own, _OWN)
            if text := _sentence(run):
                widgets.lead(text)
            _outcome(own, run)


def _sentence(run: Run | None) -> str | None:
    """Return a run's answer in words, if it has one yet."""
    if run and (report := report_of(run)):
        return sentence(run, report)
    curves = curves_of(run)
    return add_on_sentence(curves) if curves else None


def _listed() -> list[Run]:
    return [run for run in current_runs() if run.spec.kind != "simulation"]


def _topic_of(run: Run) -> str:
    by_kind = {"own gain": _OWN, "add-ons": _ADD_ONS}
    return by_kind.get(run.spec.kind) or run.question.sweep or _GAIN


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
    fitting = [run for run in listed if _topic_of(run) == topic and run.state != "unreadable"]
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
    with st.container(), errors_shown():
        if run and (report := report_of(run)):
            show_answer(run, report)
        elif run and (curves := curves_of(run)):
            show_add_ons(run, curves)

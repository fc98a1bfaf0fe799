"""ROC, precision-recall and calibration curves of a two-class deal's parties and its ensemble."""

from collections.abc import Callable
from typing import Any

import numpy as np
from plotly.graph_objects import Figure

from bbshare_core.arrays import Bools, Floats
from bbshare_core.charts import style
from bbshare_core.valuation.ensemble import Ensemble
from bbshare_core.valuation.label_weights import labelled_cases
from bbshare_core.valuation.measures import base_rates

_MOST_POINTS = 400
_POSITIVES_PER_BIN, _BINS = 5, (3, 10)

_Curve = Callable[[Bools, Floats, Floats | None], tuple[Floats, Floats]]


def roc_chart(ensemble: Ensemble, positive: int) -> Figure:
    """Return the cases found against the false alarms, for the class at position `positive`."""
    from sklearn.metrics import roc_curve

    def curve(truth: Bools, chances: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
        false_alarms, found, _ = roc_curve(truth, chances, sample_weight=weights)
        return false_alarms, found

    return _chart(
        _traces(ensemble, positive, curve), [0, 1], "False alarms", "Cases found (recall)"
    )


def precision_recall_chart(ensemble: Ensemble, positive: int) -> Figure:
    """Return the alarms that are right against the cases found."""
    from sklearn.metrics import precision_recall_curve

    def curve(truth: Bools, chances: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
        precision, recall, _ = precision_recall_curve(
            truth, chances, sample_weight=weights, drop_intermediate=True
        )
        return recall, np.append(precision[:-1], precision[-2])

    rate = float(base_rates(ensemble.predictions)[positive])
    traces = _traces(ensemble, positive, curve, shape="hv")
    return _chart(traces, [rate, rate], "Cases found (recall)", "Alarms that are right (precision)")


def calibration_chart(ensemble: Ensemble, positive: int) -> Figure:
    """Return how often the class occurs against its predicted chance, in bins of as many labels."""

    def curve(truth: Bools, chances: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
        bins = int(np.clip(truth.sum() // _POSITIVES_PER_BIN, *_BINS))
        chances, weights = chances.clip(0, 1), np.ones(len(truth)) if weights is None else weights
        edges = np.percentile(chances, 100 * np.linspace(0, 1, bins + 1)[1:-1])
        places = np.unique(np.searchsorted(edges, chances), return_inverse=True)[1]
        sizes, predicted, seen = (np.bincount(places, weights * x) for x in (1, chances, truth))
        return predicted / sizes, seen / sizes

    traces = _traces(ensemble, positive, curve, "lines+markers")
    top = min(1.0, 1.1 * max((max(*trace["x"], *trace["y"]) for trace in traces), default=1))
    return _chart(traces, [0, 1], "Predicted chance", "How often it occurred", top)


def _traces(
    ensemble: Ensemble, positive: int, curve: _Curve, mode: str = "lines", shape: str = "linear"
) -> list[style.Trace]:
    """Return a curve for each party and the ensemble, on the cases that score the ensemble.

    A party's is on those that it answered, and is left out unless they hold both classes.
    """
    predictions, (cases, rows) = ensemble.predictions, ensemble.scored
    truth, count = predictions.labels[cases] == positive, len(predictions.parties)
    names, colours = [*predictions.parties, "Ensemble"], [*style.party_colours(count), style.ACCENT]
    tables = [*predictions.probabilities[:, cases, positive], rows[:, positive]]
    answered = [*predictions.answered[:, cases], np.ones(len(cases), np.bool_)]
    traces = []
    for at, (chances, own) in enumerate(zip(tables, answered, strict=True)):
        if len(np.unique(truth[own])) < 2:
            continue
        x, y = curve(truth[own], chances[own], labelled_cases(predictions, cases[own]).weights)
        part = "" if at == count or predictions.coverage[at] == 1 else " (its cases)"
        kept = np.unique(np.linspace(0, len(x) - 1, _MOST_POINTS).round().astype(int))
        traces.append(
            style.scatter(
                x[kept],
                y[kept],
                mode,
                name=style.label(names[at], names, 18) + part,
                line={"color": colours[at], "width": 3.5 if at == count else 1.5, "shape": shape},
                showlegend=at == count or count <= style.MOST_NAMED,
                hovertemplate=f"{style.wrapped(names[at])}: %{{x:.1%}}, %{{y:.1%}}<extra></extra>",
            )
        )
    return traces


def _chart(
    traces: list[style.Trace], reference: list[float], across: str, up: str, top: float = 1.0
) -> Figure:
    """Add a dotted line, whose heights at 0 and 1 are `reference`, and the axes."""
    line = {"color": style.NEUTRAL, "dash": "dot", "width": 1}
    dotted = style.scatter([0, 1], reference, line=line, showlegend=False, hoverinfo="skip")
    axis: dict[str, Any] = style.PERCENT_AXIS | {"range": [-0.01 * top, 1.02 * top]}
    return style.figure(
        [dotted, *traces], 400, xaxis=axis | {"title": across}, yaxis=axis | {"title": up}
    )

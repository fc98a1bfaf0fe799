"""A chart of the prior and the posteriors: densities for one parameter, or ellipses for two."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from bbshare_core.arrays import Floats
from bbshare_core.charts.style import ACCENT, NEUTRAL, figure, label, party_colour, scatter, wrapped
from bbshare_core.rates.bayes.normal import Normal
from bbshare_core.rates.bayes.study import Study

_RADIUS = np.sqrt(-2 * np.log(0.05))  # of the circle that holds 95% of a standard normal


def outline(belief: Normal, shown: Sequence[int]) -> Floats:
    """Return points (2, n) on the density of one `shown` parameter, or the 95% ellipse of two."""
    mean, covariance = belief.mean[list(shown)], belief.covariance[np.ix_(shown, shown)]
    deviations = np.sqrt(np.diag(covariance))
    if len(shown) == 1:
        z = np.linspace(-4, 4, 121)
        return np.array(
            [mean + deviations * z, np.exp(-(z**2) / 2) / (deviations * np.sqrt(2 * np.pi))]
        )
    angles = np.linspace(0, 2 * np.pi, 121)
    lag = np.arccos(np.clip(covariance[0, 1] / deviations.prod(), -1, 1))
    points: Floats = mean[:, None] + _RADIUS * deviations[:, None] * np.cos([angles, angles - lag])
    return points


def beliefs_chart(study: Study, shown: Sequence[int], *, zoomed: bool) -> go.Figure:
    """Return a chart of the prior, each party's posterior and the joint posterior.

    `shown` holds the positions of one or two parameters. `zoomed` fits the axes to the posteriors,
    which can be tiny beside the prior.
    """
    valuation = study.valuation
    beliefs = [
        ("Prior", study.prior, {"color": NEUTRAL, "dash": "dash"}),
        *(
            (name, valuation.own_posteriors[party], {"color": party_colour(party)})
            for party, name in enumerate(study.parties)
        ),
        ("All together", valuation.joint_posterior, {"color": ACCENT, "width": 3}),
    ]
    names = [name for name, _, _ in beliefs]
    outlines = [outline(belief, shown) for _, belief, _ in beliefs]
    traces: list[dict[str, Any]] = [
        scatter(
            x,
            y,
            line=line,
            name=label(name, names),
            hovertemplate=f"{wrapped(name)}<extra></extra>",
        )
        for (name, _, line), (x, y) in zip(beliefs, outlines, strict=True)
    ]
    traces[-1]["fill"] = "toself"
    titles = [label(study.parameters[parameter], study.parameters, 40) for parameter in shown] + [
        "Density"
    ]
    axes = {}
    fitted = np.hstack(outlines[1:] if zoomed else outlines)
    for name, title, points in zip(("xaxis", "yaxis"), titles, fitted, strict=False):
        margin = 0.05 * np.ptp(points)
        ends = [points.min() - margin, points.max() + margin]
        axes[name] = {"title": title, "range": ends, "zeroline": False}
    return figure(traces, 340 + 12 * max(len(study.parties) - 4, 0), **axes)

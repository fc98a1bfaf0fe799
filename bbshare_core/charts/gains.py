"""Charts of what reward rows gain each party."""

import numpy as np
import plotly.graph_objects as go

from bbshare_core.charts import style
from bbshare_core.charts.retraining import error_bars, score_dumbbells
from bbshare_core.retraining import wording
from bbshare_core.retraining.curve_report import CurveReport
from bbshare_core.retraining.curves import curve_sizes

_HEIGHT = 300


def add_on_scores(report: CurveReport) -> go.Figure:
    """Return a chart with one row per party, from its own score to that with its add-on."""
    return score_dumbbells(
        [(curve.party, curve.position) for curve in report.parties],
        {
            "Before": [curve.before for curve in report.parties],
            "After": [point.after for point in report.present],
        },
        report.measure,
        report.measure.title,
    ).update_layout(height=style.height_for(len(report.parties), least=_HEIGHT))


def gain_curves(report: CurveReport) -> go.Figure:
    """Return each party's measured gains against rows, its smoothed curve, and its reward."""
    traces, cases = [], max(curve.points[-1].rows for curve in report.parties)
    names = [curve.party for curve in report.parties]
    along = cases * np.linspace(0, 1, 60) ** 2
    for curve, now in zip(report.parties, report.present, strict=True):
        colour, rows = style.party_colour(curve.position), np.union1d(curve.smoothed.rows, along)
        shared = {"name": style.label(curve.party, names), "legendgroup": str(curve.position)}
        line = style.scatter(
            np.sqrt(rows), curve.smoothed.at(rows), line_color=colour, hoverinfo="skip"
        )
        traces.append(line | shared)
        for points, marker in (
            (curve.points, {"size": 5}),
            ([now], {"size": 12, "symbol": "diamond"}),
        ):
            texts = (
                f"{curve.party}: {wording.gain_text(p.gain)} with {p.rows:,} rows" for p in points
            )
            x, y = [p.rows**0.5 for p in points], [100 * p.gain.value for p in points]
            dots = style.scatter(
                x, y, "markers", marker=marker | {"color": colour}, showlegend=False
            )
            traces.append(dots | shared | style.hover(texts))
        traces[-1]["error_y"] = error_bars([now.gain], style.party_colour(curve.position, 0.5), 100)
    ticks = [0, *curve_sizes(cases)[1:]]
    return style.figure(
        traces,
        _HEIGHT,
        xaxis=style.root_axis(
            "Reward rows (square-root scale)", {rows: f"{rows:,}" for rows in ticks}
        ),
        yaxis={"title": "Gain, points", "rangemode": "tozero"},
        showlegend=len(report.parties) <= style.MOST_NAMED,
    )

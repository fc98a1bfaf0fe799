"""One party's gain curve, with sentences that say nothing of any other party."""

from dataclasses import dataclass

import numpy as np

from bbshare_core.jobs.deal_gains import DealGains


@dataclass(frozen=True)
class OwnGain:
    """What reward rows do for the party's model."""

    corners: tuple[tuple[float, float], ...]  # (rows, points), from no rows to all of them
    present: float  # the points with the rows that it gets now
    unit: str
    about: str  # where the curve comes from, and how far it holds
    doubt: str  # why money that is reckoned from it may be wrong, if there is a reason

    @property
    def most(self) -> float:
        """The points with every row."""
        return self.corners[-1][1]


def own_gain(gains: DealGains, party: str, rows: int) -> OwnGain | None:
    """Return the party's curve, read at `rows`, or None if nobody has measured or typed it."""
    if (curve := gains.curves.get(party)) is None:
        return None
    cases = gains.deal.source.cases
    steps = np.unique([*curve.rows[curve.rows < cases], cases])
    about, doubt = [gains.origin], ""
    if report := gains.in_use:
        gain = next(own for own in report.parties if own.party == party).at(rows).gain
        low, high = (f"{100 * end:.1f}".replace("-", "−") for end in (gain.low, gain.high))
        about.append(f"With your rows, the measured gain has a 95% interval of {low} to {high}.")
        if party in report.partial:
            about.append("It is on the cases that you answered only.")
        if gains.outdated:
            doubt = "Your gain was measured on an earlier ensemble, so it may no longer hold."
        elif curve.at(rows) > 0 >= gain.low:
            doubt = "Your gain is within its uncertainty, and could be 0."
    else:
        about = [f"Gains are in {gains.unit}. The host supplied them, and they are not checked."]
    corners = tuple(zip(steps.tolist(), curve.at(steps).tolist(), strict=True))
    return OwnGain(corners, float(curve.at(rows)), gains.unit, " ".join(about), doubt)

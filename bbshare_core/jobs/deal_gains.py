"""The gain curves that apply to a deal, measured or typed, and the stakes on them."""

from dataclasses import dataclass

from bbshare_core.arrays import Floats
from bbshare_core.deal.deal import Deal
from bbshare_core.deal.gain_curve import GainCurve, gain_curve
from bbshare_core.deal.surplus import Stakes, stakes_of
from bbshare_core.errors import listing
from bbshare_core.jobs import runs
from bbshare_core.retraining.curve_report import SKEWED_LABELS, CurveReport
from bbshare_core.retraining.curves import AGREEMENT, Model
from bbshare_core.storage.workspace import Workspace
from bbshare_core.storage.worth import Worth, worth_of

_FEW_ROWS = 100
_SOURCES = {
    "own model": "as measured by retraining each party's model",
    "add-on": "as measured with an add-on to each party's model",
    "floor": "measured without the cases' features, so they are only a floor",
}


def newest_curves(
    workspace: Workspace, deal_id: str, deal: Deal, *models: Model
) -> CurveReport | None:
    """Return the newest curves of one of `models`, or of any, preferring those that still hold.

    A simulated party's real model is preferred to its add-on.
    """
    best = None
    ideal = 0 if deal.simulation else 1
    for run in runs.runs_of(workspace, deal_id):
        answer = run.answer() if run.state == "done" and run.spec.with_curves else None
        if not (answer and answer.curves) or (models and answer.curves.model not in models):
            continue
        report = CurveReport(answer.curves, deal)
        rank = 2 if answer.curves.why_outdated(deal) else int(answer.curves.model != "own model")
        if report.parties and (best is None or rank < best[0]):
            best = rank, report
        if best and best[0] <= ideal:
            break
    return best[1] if best else None


@dataclass(frozen=True, eq=False)
class DealGains:
    """What a deal's parties gain from rows, and what that is worth to them."""

    deal: Deal
    worth: Worth
    measured: CurveReport | None  # never in agreement, which is no gain

    @property
    def are_typed(self) -> bool:
        """Whether the typed gains apply, by choice or for want of measured ones."""
        return self.measured is None or self.worth.uses_typed_gains

    @property
    def in_use(self) -> CurveReport | None:
        """The measurements behind `curves`. Typed gains have none."""
        return None if self.are_typed else self.measured

    @property
    def curves(self) -> dict[str, GainCurve]:
        """The curves that apply, by party. There may be none."""
        if self.in_use:
            return {curve.party: curve.smoothed for curve in self.in_use.parties}
        typed = self.worth.typed_gains
        return {p: gain_curve(typed[p].items()) for p in self.deal.source.parties if p in typed}

    @property
    def stakes(self) -> Stakes | None:
        """The stakes, once there are curves and some party has a point value."""
        parties = self.deal.source.parties
        values, costs, budgets = (
            {name: amount for name, amount in amounts.items() if name in parties}
            for amounts in (self.worth.point_values, self.worth.costs, self.worth.budgets)
        )
        curves = self.curves
        return stakes_of(parties, curves, values, costs, budgets) if curves and values else None

    @property
    def unit(self) -> str:
        """What the gains are in, as in "points of AUC"."""
        if self.in_use:
            return f"points of {self.in_use.measure.noun}"
        return f"points of {self.deal.measure.noun}" if self.deal.predictions else "points"

    @property
    def origin(self) -> str:
        """A sentence on what the gains are, which names no party."""
        source = _SOURCES[self.in_use.curves.model] if self.in_use else "as typed"
        return f"Gains are in {self.unit}, {source}."

    @property
    def source(self) -> str:
        """`origin`, and the parties for which it holds only in part."""
        text = self.origin
        if self.in_use and self.in_use.partial:
            text += f" For {listing(self.in_use.partial)}, they are on the answered cases only."
        if self.in_use and self.in_use.unscored:
            text += f" For {listing(self.in_use.unscored)}, none could be measured."
        return text

    @property
    def outdated(self) -> str | None:
        """A warning if the gains were measured on another ensemble."""
        cause = self.in_use.curves.why_outdated(self.deal) if self.in_use else None
        return cause and f"The gains are outdated: {cause} since they were measured. Retrain again."

    @property
    def wrong_unit(self) -> str | None:
        """A warning if point values or gains were entered when the deal had another measure."""
        worth, now, parties = self.worth, self.deal.measure.name, self.deal.source.parties
        parts = []
        for what, given, measures in (
            ("point value", worth.point_values, worth.value_measures),
            ("gains", worth.typed_gains if self.are_typed else {}, worth.gain_measures),
        ):
            if names := [p for p in parties if p in given and measures.get(p, now) != now]:
                parts.append(f"the {what} of {listing(names)}")
        if not (parts and self.deal.predictions):
            return None
        return (
            f"Some figures were entered for another measure, and now count for {self.unit}: "
            f"{', and '.join(parts)}. Enter them again under Advice, or change the measure back."
        )

    def doubts(self, rows: Floats) -> list[str]:
        """Return sentences on why money that is reckoned from the gains at `rows` may be wrong."""
        texts = [text for text in (self.outdated, self.wrong_unit) if text]
        if not (report := self.in_use):
            return texts
        if report.curves.model == "floor":
            texts.append(
                "These gains are only a floor, and so is every surplus. Add the cases' features "
                "under Retraining, and retrain."
            )
        if report.curves.skewed_labels:
            texts.append(SKEWED_LABELS)
        texts += report.partial_cautions
        pairs = ((curve, round(rows[curve.position])) for curve in report.parties)
        if unclear := [c.party for c, own in pairs if c.smoothed.at(own) > 0 >= c.at(own).gain.low]:
            texts.append(
                f"The gain of {listing(unclear)} is within its uncertainty, and could be 0. "
                "So could any surplus that rests on it."
            )
        if ((rows > 0) & (rows < _FEW_ROWS)).any():
            texts.append(
                f"With fewer than {_FEW_ROWS} rows, a gain depends on which ones a party gets."
            )
        return texts


def gains_of(workspace: Workspace, deal_id: str, deal: Deal) -> DealGains:
    """Return the gains of a stored deal, in the state `deal`."""
    measured = newest_curves(workspace, deal_id, deal)
    usable = measured if measured and measured.measure is not AGREEMENT else None
    return DealGains(deal, worth_of(deal), usable)

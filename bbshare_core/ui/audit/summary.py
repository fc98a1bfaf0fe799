"""The Audit page's answer, which grows once the trials have been run."""

from bbshare_core.assurance.audit import Audit
from bbshare_core.assurance.flags import flags
from bbshare_core.assurance.tables import points
from bbshare_core.ui.widgets import headline, lead
from bbshare_core.valuation.ensemble import Ensemble


def summary(ensemble: Ensemble, report: Audit | None) -> None:
    count = len(flags(ensemble.predictions))
    flagged = f"These files raise {count or 'no'} flag{'s' * (count != 1)}"
    if report is None:
        lead(f"{flagged}; run the audit below to see what cheating would gain.")
        return
    gains = report.gains[report.method]
    gain = gains.from_confidence
    bought = (
        f"gains a party up to {100 * gain:.1f} points of share"
        if gain >= 0.0005
        else "gains nothing"
    )
    lead(f"{flagged}; under '{report.method}', overstating confidence {bought}.")
    headline(
        {
            "Best gain from confidence": (
                f"{points(gain)} points",
                "The most share that a party gains by sharpening or rounding its probabilities.",
            ),
            "Best gain from entering twice": f"{points(gains.most('entering_twice'))} points",
            "Best gain from noise": f"{points(gains.most('noise'))} points",
            "Recommended method": (report.recommendation.method, report.recommendation.sentence),
        }
    )

"""The summary at the top of the Audit page."""

from bbshare_core.assurance.audit import Audit
from bbshare_core.assurance.flags import flags
from bbshare_core.assurance.recommendation import gain_phrase
from bbshare_core.assurance.tables import points
from bbshare_core.errors import counted
from bbshare_core.ui.widgets import headline, lead
from bbshare_core.valuation.ensemble import Ensemble


def summary(ensemble: Ensemble, report: Audit | None) -> None:
    """Show the number of flags and, once the audit has run, the main gains from cheating."""
    count = len(flags(ensemble.predictions))
    flagged = f"These files raise {counted(count, 'flag') if count else 'no flags'}"
    if report is None:
        lead(f"{flagged}. Run the audit below to see what cheating would gain.")
        return
    gains = report.gains[report.method]
    gain = gains.from_confidence
    lead(f"{flagged}. Under '{report.method}', overstating confidence {gain_phrase(gain)}.")
    headline(
        {
            "Best gain from confidence": (
                f"{points(gain)} points",
                "The largest share that a party gains by sharpening or rounding its probabilities.",
            ),
            "Best gain from entering twice": f"{points(gains.largest('entering_twice'))} points",
            "Best gain from noise": f"{points(gains.largest('noise'))} points",
            "Recommended method": (report.recommendation.method, report.recommendation.sentence),
        }
    )

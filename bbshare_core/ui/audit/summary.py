"""The summary at the top of the Audit page."""

from collections.abc import Sequence

from bbshare_core.assurance.audit import Audit
from bbshare_core.assurance.flags import Flag
from bbshare_core.assurance.gaming import CONFIDENCE_TRICKS
from bbshare_core.assurance.tables import percent, points
from bbshare_core.errors import counted
from bbshare_core.ui import state
from bbshare_core.ui.notices import alert
from bbshare_core.ui.widgets import headline, lead


def summary(flags: Sequence[Flag], report: Audit | None) -> None:
    """Show the number of flags and, once the audit has run, the gains from cheating that pay."""
    dismissed = sum(not flag.is_open for flag in flags)
    flagged = f"These files raise {counted(len(flags), 'flag') if flags else 'no flags'}"
    if dismissed:
        flagged += f" ({dismissed} dismissed)"
    if report is None:
        lead(f"{flagged}. Run the audit below to see what cheating would gain.")
        return
    money = report.honest.terms.money
    kind, takings = max(report.newcomers[report.method].items(), key=lambda each: each[1].money)
    gets = f"a share of up to {percent(takings.share)}" if takings.share >= 0.0005 else "nothing"
    lead(f"{flagged}. Under '{report.method}', a party with no model would get {gets}.")
    if state.current_deal().terms.shares:
        alert("info", "Agreed shares apply in this scenario. The audit tests the measured ones.")
    headline(
        {
            "Best gain from confidence": _gain(report, *CONFIDENCE_TRICKS),
            "Best gain from an exact copy": _gain(report, "entering_twice"),
            "Best gain with no model": (
                money(takings.money, signed=True),
                f"A newcomer that pays nothing gets {counted(takings.reward_rows, 'row')} and "
                f"{percent(takings.share)} of the shares. It does best with the {kind}.",
            ),
            "Recommended method": (report.recommendation.method, report.recommendation.sentence),
        }
    )


def _gain(report: Audit, *tricks: str) -> tuple[str, str]:
    """Return the most money that `tricks` gain a party, since a larger share alone may not pay."""
    if best := report.gains[report.method].most_profitable(*tricks):
        share, amount = best
        text = report.honest.terms.money(amount, signed=True)
        return text, f"That party's share changes by {points(share)} points."
    return "None", "No party gains money this way, even where its share grows."

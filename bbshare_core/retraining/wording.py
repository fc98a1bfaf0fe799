"""A run's answer in words and as a table, for pages and commands alike."""

from collections.abc import Callable, Mapping, Sequence
from statistics import fmean
from typing import Any

from bbshare_core.assurance.tables import points as points
from bbshare_core.deal.money import Money
from bbshare_core.errors import listing
from bbshare_core.retraining.intervals import Interval
from bbshare_core.retraining.question import Measurement, Question
from bbshare_core.retraining.report import Report
from bbshare_core.valuation.measures import Measure

_SETTING_TITLES = {"payment": "Payment", "alpha": "α", "cases": "Shared cases", "method": "Method"}


def gain_text(gain: Interval) -> str:
    """Format a gain with its interval, as in "+2.1 (+0.4 to +3.8)"."""
    return f"{points(gain.value)} ({points(gain.low)} to {points(gain.high)})"


def score_text(score: Interval, measure: Measure) -> str:
    """Format a score with its interval, as in "85.3% (84.2–86.4)" or "0.853 (0.842–0.864)"."""
    ends = (measure.text(end).removesuffix("%") for end in (score.low, score.high))
    return f"{measure.text(score.value)} ({'–'.join(ends)})"


def setting_text(result: Measurement, question: Question, money: Money) -> str:
    """Format the swept value of a measurement, or return "" outside a sweep."""
    setting = result.setting
    if setting is None or isinstance(setting, str):
        return setting or ""
    if question.sweep == "alpha":
        return _alpha_text(result)
    return money(setting) if question.sweep == "payment" else f"{setting:,.0f}"


def answer_columns(report: Report, question: Question, money: Money) -> dict[str, list[str]]:
    """Return the answer as columns of text, with one row per measurement, ordered by party."""
    rows = sorted(report.measurements, key=lambda result: result.position)
    cells: dict[str, Callable[[Measurement], str]] = {
        "Party": lambda m: m.party,
        "Result": lambda m: m.verdict,
    }
    if question.sweep:
        cells[_SETTING_TITLES[question.sweep]] = lambda m: setting_text(m, question, money)
    cells |= {
        "Reward rows": lambda m: f"{m.reward_rows:,}",
        "α": _alpha_text,
        "Before": lambda m: score_text(m.before, report.measure),
        "Control": lambda m: report.measure.text(m.control.value),
        "After": lambda m: score_text(m.after, report.measure),
        "Gain, points": lambda m: gain_text(m.gain),
    }
    if any(m.owes_gain_to_control for m in rows):
        cells["Change, points"] = lambda m: gain_text(m.change)
    if question.sweep == "payment":
        cells["Bought, points"] = lambda m: gain_text(m.beyond_first) if m.beyond_first else ""
    cells["Bound ε"] = lambda m: (
        f"{m.epsilon:,.1f}, vacuous" if m.epsilon >= 1 else f"{m.epsilon:.3f}"
    )
    return {title: [cell(m) for m in rows] for title, cell in cells.items()}


def answer_records(report: Report, question: Question, prefix: str) -> list[dict[str, Any]]:
    """Return the same rows for JSON and CSV. The keys of scores start with `prefix`."""
    records = []
    for result in sorted(report.measurements, key=lambda result: result.position):
        record: dict[str, Any] = {"name": result.party}
        if question.sweep:
            record[question.sweep] = result.setting
        record |= {"reward_rows": result.reward_rows, "alpha": result.alpha, "seeds": result.seeds}
        record |= interval_fields(
            {
                f"{prefix}_before": result.before,
                f"{prefix}_control": result.control,
                f"{prefix}_after": result.after,
                "gain": result.gain,
                "change": result.change,
                **({"bought": result.beyond_first} if question.sweep == "payment" else {}),
            }
        )
        errors = {"error_before": result.error_before, "error_after": result.error_after}
        records.append(record | errors | {"epsilon": result.epsilon, "result": result.verdict})
    return records


def interval_fields(intervals: Mapping[str, Interval | None]) -> dict[str, Any]:
    """Return each interval under its key, and its ends under that key with `_low` and `_high`."""
    return {
        key + suffix: getattr(interval, end, None)
        for key, interval in intervals.items()
        for suffix, end in (("", "value"), ("_low", "low"), ("_high", "high"))
    }


def summary(report: Report, question: Question, money: Money) -> str:
    """Return the answer in one sentence."""
    results, measure = report.measurements, report.measure
    if not question.sweep:
        return _plain_summary(results, measure)
    if question.sweep == "alpha":
        return _alpha_summary(results, measure)
    by_setting: dict[str, list[Measurement]] = {}
    for m in results:
        by_setting.setdefault(setting_text(m, question, money), []).append(m)
    means = {name: fmean(m.after.value for m in same) for name, same in by_setting.items()}
    texts = {name: measure.text(mean) for name, mean in means.items()}
    whose = (
        f"the {measure.noun} of {question.party}" if question.party else f"the mean {measure.noun}"
    )
    if question.sweep == "method":
        signed = {name: measure.sign * mean for name, mean in means.items()}
        best, worst = max(signed, key=signed.__getitem__), min(signed, key=signed.__getitem__)
        return (
            f"After retraining, {whose} is best under '{best}' ({texts[best]}) and worst under "
            f"'{worst}' ({texts[worst]})."
        )
    first, last = next(iter(means)), next(reversed(means))
    span = f"{whose} from {texts[first]} to {texts[last]}"
    if question.sweep == "cases":
        return f"Going from {first} to {last} shared cases takes {span}."
    bought = results[-1].beyond_first
    paired = f", a gain of {gain_text(bought)} points" if bought else ""
    return f"Paying {last} instead of {first} takes {span}{paired}."


def score_note(report: Report) -> str:
    """Return a note on what the scores, intervals and gains mean."""
    measure = report.measure
    seeds = min(result.seeds for result in report.measurements)
    chance = f"the test set and {seeds} seeds" if seeds > 1 else "the test set only, with one seed"
    sentences = [
        f"{measure.title} on {report.answer.test_rows:,} test rows, with 95% intervals that cover "
        f"{chance}.",
        report.yardstick,
        "The gain is measured against a control that trains for as many steps without the reward.",
        point_note(measure),
    ]
    return " ".join(filter(None, sentences))


def point_note(measure: Measure) -> str | None:
    """Return what a point is, unless it is plainly a percentage point."""
    if measure.is_percentage:
        return None
    return (
        f"A point of gain is a {'rise' if measure.sign > 0 else 'fall'} of 0.01 in {measure.noun}."
    )


def how_to_read(report: Report, question: Question) -> str:
    """Return `score_note`, and a sentence on the weight α that was used."""
    alpha = "Each party weighs its reward rows by its own α*, marked *, which minimises the bound."
    if question.sweep == "alpha":
        alpha = "α is the weight of the reward rows in the loss; * marks α*, the bound's choice."
    elif question.alpha is not None:
        alpha = f"Reward rows have the weight α = {question.alpha:g} in the loss, as you chose."
    return f"{score_note(report)} {alpha}"


def cautions(report: Report, question: Question) -> list[str]:
    """Return warnings about parties that got worse, or whose gain flatters the reward.

    A sweep warns of nobody getting worse, since it tries bad settings too.
    """
    texts = []
    for verdict, how in (("worse", "Got worse"), ("perhaps worse", "Got worse, within the noise")):
        names = [result.party for result in report.measurements if result.verdict == verdict]
        if names and not question.sweep:
            texts.append(f"{how}: {listing(names, most=12)}.")
    flattered = dict.fromkeys(m.party for m in report.measurements if m.owes_gain_to_control)
    if flattered:
        texts.append(
            f"For {listing(list(flattered), most=12)}, longer training alone makes the control "
            "worse, so the gain is larger than the change from Before to After. Value the reward "
            "by that change."
        )
    return texts


def vacuous_note(report: Report) -> str | None:
    """Return a note if the bound is too large to say anything, or else None."""
    vacuous = [result for result in report.measurements if result.epsilon >= 1]
    if not vacuous:
        return None
    return (
        f"The bound is vacuous here: it allows the error to rise by "
        f"{min(result.epsilon for result in vacuous):,.1f} or more, and an error is at most 1. "
        "Rely on the measurements instead."
    )


def mean_scores(results: Sequence[Measurement], measure: Measure) -> tuple[str, str]:
    """Format the mean score before retraining, and the one after it."""
    before, after = fmean(m.before.value for m in results), fmean(m.after.value for m in results)
    return measure.text(before), measure.text(after)


def _alpha_text(result: Measurement) -> str:
    star = "*" if result.alpha == result.bound.alpha_star else ""
    return f"{result.alpha:.2f}{star}"


def _plain_summary(results: Sequence[Measurement], measure: Measure) -> str:
    if len(results) == 1:
        (m,) = results
        return (
            f"With the reward, {measure.noun} goes from {measure.text(m.before.value)} to "
            f"{measure.text(m.after.value)}; the gain over the control is {gain_text(m.gain)} "
            f"points: {m.verdict}."
        )
    better = sum(m.verdict == "better" for m in results)
    who = f"{better} of {len(results)} parties clearly {'improves' if better == 1 else 'improve'}"
    if better in (0, len(results)):
        who = "Every party improves" if better else "No party clearly improves"
    before, after = mean_scores(results, measure)
    return f"{who}: mean test {measure.noun} goes from {before} to {after}."


def _alpha_summary(results: Sequence[Measurement], measure: Measure) -> str:
    def merit(result: Measurement) -> float:
        return measure.sign * result.after.value

    starred = [m for m in results if m.alpha == m.bound.alpha_star]
    best = {m.party: m for m in sorted(results, key=merit)}
    if len(best) > 1 and starred:
        gap = max(merit(best[m.party]) - merit(m) for m in starred)
        return (
            f"In {measure.noun}, each party's α* comes within {100 * gap:.1f} points of the best α "
            "that was tried."
        )
    top = max(results, key=merit)
    star = "".join(f"; α* = {m.alpha:.2f} gives {measure.text(m.after.value)}" for m in starred)
    score = f"{measure.noun} {measure.text(top.after.value)}"
    return f"The best α that was tried is {top.alpha:.2f}, with {score}{star}."

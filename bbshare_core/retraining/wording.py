"""A run's answer in words and as a table, for pages and commands alike."""

from collections.abc import Callable, Sequence
from statistics import fmean

from bbshare_core.assurance.tables import points as points
from bbshare_core.deal.money import Money
from bbshare_core.errors import listing
from bbshare_core.retraining.intervals import Interval
from bbshare_core.retraining.question import Measurement, Question, RunAnswer

_SETTING_TITLES = {"payment": "Payment", "alpha": "α", "cases": "Shared cases", "method": "Method"}


def gain_text(gain: Interval) -> str:
    """Format a gain with its interval, as in "+2.1 (+0.4 to +3.8)"."""
    return f"{points(gain.value)} ({points(gain.low)} to {points(gain.high)})"


def accuracy_text(accuracy: Interval) -> str:
    """Format an accuracy with its interval, as in "85.3% (84.2–86.4)"."""
    return f"{accuracy.value:.1%} ({100 * accuracy.low:.1f}–{100 * accuracy.high:.1f})"


def setting_text(result: Measurement, question: Question, money: Money) -> str:
    """Format the swept value of a measurement, or return "" outside a sweep."""
    setting = result.setting
    if setting is None or isinstance(setting, str):
        return setting or ""
    if question.sweep == "alpha":
        return _alpha_text(result)
    return money(setting) if question.sweep == "payment" else f"{setting:,.0f}"


def answer_columns(answer: RunAnswer, question: Question, money: Money) -> dict[str, list[str]]:
    """Return the answer as columns of text, with one row per measurement, ordered by party."""
    rows = sorted(answer.measurements, key=lambda result: result.position)
    cells: dict[str, Callable[[Measurement], str]] = {
        "Party": lambda m: m.party,
        "Result": lambda m: m.verdict,
    }
    if question.sweep:
        cells[_SETTING_TITLES[question.sweep]] = lambda m: setting_text(m, question, money)
    cells |= {
        "Reward rows": lambda m: f"{m.reward_rows:,}",
        "α": _alpha_text,
        "Before": lambda m: accuracy_text(m.before),
        "Control": lambda m: f"{m.control.value:.1%}",
        "After": lambda m: accuracy_text(m.after),
        "Gain, points": lambda m: gain_text(m.gain),
    }
    if question.sweep == "payment":
        cells["Bought, points"] = lambda m: gain_text(m.beyond_first) if m.beyond_first else ""
    cells["Bound ε"] = lambda m: (
        f"{m.epsilon:,.1f}, vacuous" if m.epsilon >= 1 else f"{m.epsilon:.3f}"
    )
    return {title: [cell(m) for m in rows] for title, cell in cells.items()}


def answer_records(answer: RunAnswer, question: Question) -> list[dict[str, str | float | None]]:
    """Return the same rows for JSON and CSV. Accuracies and gains are fractions."""
    records = []
    for result in sorted(answer.measurements, key=lambda result: result.position):
        record: dict[str, str | float | None] = {"name": result.party}
        if question.sweep:
            record[question.sweep] = result.setting
        record |= {"reward_rows": result.reward_rows, "alpha": result.alpha, "seeds": result.seeds}
        intervals = {
            "accuracy_before": result.before,
            "accuracy_control": result.control,
            "accuracy_after": result.after,
            "gain": result.gain,
            **({"bought": result.beyond_first} if question.sweep == "payment" else {}),
        }
        for key, interval in intervals.items():
            ends = (interval.value, interval.low, interval.high) if interval else (None,) * 3
            record.update(zip((key, f"{key}_low", f"{key}_high"), ends, strict=True))
        errors = {"error_before": result.error_before, "error_after": result.error_after}
        records.append(record | errors | {"epsilon": result.epsilon, "result": result.verdict})
    return records


def summary(answer: RunAnswer, question: Question, money: Money) -> str:
    """Return the answer in one sentence."""
    results = answer.measurements
    if not question.sweep:
        return _plain_summary(results)
    if question.sweep == "alpha":
        return _alpha_summary(results)
    by_setting: dict[str, list[Measurement]] = {}
    for m in results:
        by_setting.setdefault(setting_text(m, question, money), []).append(m)
    means = {name: fmean(m.after.value for m in same) for name, same in by_setting.items()}
    whose = f"the accuracy of {question.party}" if question.party else "the mean accuracy"
    if question.sweep == "method":
        best, worst = max(means, key=means.__getitem__), min(means, key=means.__getitem__)
        return (
            f"After retraining, {whose} is highest under '{best}' ({means[best]:.1%}) and lowest "
            f"under '{worst}' ({means[worst]:.1%})."
        )
    first, last = next(iter(means)), next(reversed(means))
    span = f"{whose} from {means[first]:.1%} to {means[last]:.1%}"
    if question.sweep == "cases":
        return f"Going from {first} to {last} shared cases takes {span}."
    bought = results[-1].beyond_first
    paired = f", by {gain_text(bought)} points" if bought else ""
    return f"Paying {last} instead of {first} takes {span}{paired}."


def accuracy_note(answer: RunAnswer) -> str:
    """Return a note on what the accuracies, intervals and gains mean."""
    seeds = min(result.seeds for result in answer.measurements)
    chance = f"the test set and {seeds} seeds" if seeds > 1 else "the test set only, with one seed"
    return (
        f"Accuracy on {answer.test_rows:,} test rows, with 95% intervals that cover {chance}. "
        "The gain is measured against a control that trains for as many steps without the reward."
    )


def how_to_read(answer: RunAnswer, question: Question) -> str:
    """Return `accuracy_note`, and a sentence on the weight α that was used."""
    alpha = "Each party weighs its reward rows by its own α*, marked *, which minimises the bound."
    if question.sweep == "alpha":
        alpha = "α is the weight of the reward rows in the loss; * marks α*, the bound's choice."
    elif question.alpha is not None:
        alpha = f"Reward rows have the weight α = {question.alpha:g} in the loss, as you chose."
    return f"{accuracy_note(answer)} {alpha}"


def cautions(answer: RunAnswer, question: Question) -> list[str]:
    """Return warnings about parties that got worse. A sweep has none: it tries bad settings too."""
    texts = []
    for verdict, how in (("worse", "Got worse"), ("perhaps worse", "Got worse, within the noise")):
        names = [result.party for result in answer.measurements if result.verdict == verdict]
        if names and not question.sweep:
            texts.append(f"{how}: {listing(names, most=12)}.")
    return texts


def vacuous_note(answer: RunAnswer) -> str | None:
    """Return a note if the bound is too large to say anything, or else None."""
    vacuous = [result for result in answer.measurements if result.epsilon >= 1]
    if not vacuous:
        return None
    return (
        f"The bound is vacuous here: it allows the error to rise by "
        f"{min(result.epsilon for result in vacuous):,.1f} or more, and an error is at most 1. "
        "Rely on the measured gain instead."
    )


def _alpha_text(result: Measurement) -> str:
    star = "*" if result.alpha == result.bound.alpha_star else ""
    return f"{result.alpha:.2f}{star}"


def _plain_summary(results: Sequence[Measurement]) -> str:
    if len(results) == 1:
        (m,) = results
        return (
            f"With the reward, accuracy goes from {m.before.value:.1%} to {m.after.value:.1%}; "
            f"the gain over the control is {gain_text(m.gain)} points: {m.verdict}."
        )
    better = sum(m.verdict == "better" for m in results)
    who = f"{better} of {len(results)} parties clearly {'improves' if better == 1 else 'improve'}"
    if better in (0, len(results)):
        who = "Every party improves" if better else "No party clearly improves"
    before, after = fmean(m.before.value for m in results), fmean(m.after.value for m in results)
    return f"{who}: mean test accuracy goes from {before:.1%} to {after:.1%}."


def _alpha_summary(results: Sequence[Measurement]) -> str:
    starred = [m for m in results if m.alpha == m.bound.alpha_star]
    best = {m.party: m for m in sorted(results, key=lambda m: m.after.value)}
    if len(best) > 1 and starred:
        gap = max(best[m.party].after.value - m.after.value for m in starred)
        return f"Each party's α* comes within {100 * gap:.1f} points of the best α that was tried."
    top = max(results, key=lambda m: m.after.value)
    star = "".join(f"; α* = {m.alpha:.2f} gives {m.after.value:.1%}" for m in starred)
    return f"The best α that was tried is {top.alpha:.2f}, at {top.after.value:.1%} accuracy{star}."

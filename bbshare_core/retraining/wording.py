"""An answer in words and as a table, the same on a page and in a terminal."""

from collections.abc import Callable, Sequence
from statistics import fmean

from bbshare_core.deal.money import Money
from bbshare_core.errors import listing
from bbshare_core.retraining.intervals import Interval
from bbshare_core.retraining.question import Answer, Measurement, Question

_SETTING_TITLES = {"payment": "Payment", "alpha": "α", "cases": "Shared cases", "method": "Method"}


def points(fraction: float) -> str:
    """A difference of accuracies in percentage points, with its sign."""
    rounded = round(100 * fraction, 1)
    return f"{'−' if rounded < 0 else '+' if rounded > 0 else ''}{abs(rounded):.1f}"


def gain_text(gain: Interval) -> str:
    return f"{points(gain.value)} ({points(gain.low)} to {points(gain.high)})"


def accuracy_text(accuracy: Interval) -> str:
    return f"{accuracy.value:.1%} ({100 * accuracy.low:.1f}–{100 * accuracy.high:.1f})"


def setting_text(found: Measurement, question: Question, money: Money) -> str:
    setting = found.setting
    if setting is None or isinstance(setting, str):
        return setting or ""
    if question.sweep == "alpha":
        return _alpha_text(found)
    return money(setting) if question.sweep == "payment" else f"{setting:,.0f}"


def answer_columns(answer: Answer, question: Question, money: Money) -> dict[str, list[str]]:
    """One row a measurement, party by party."""
    rows = sorted(answer.measurements, key=lambda found: found.position)
    cells: dict[str, Callable[[Measurement], str]] = {
        "Party": lambda one: one.party,
        "Result": lambda one: one.verdict,
    }
    if question.sweep:
        cells[_SETTING_TITLES[question.sweep]] = lambda one: setting_text(one, question, money)
    cells |= {
        "Reward rows": lambda one: f"{one.reward_rows:,}",
        "α": _alpha_text,
        "Before": lambda one: accuracy_text(one.before),
        "Control": lambda one: f"{one.control.value:.1%}",
        "After": lambda one: accuracy_text(one.after),
        "Gain, points": lambda one: gain_text(one.gain),
    }
    if question.sweep == "payment":
        cells["Bought, points"] = lambda one: (
            gain_text(one.beyond_first) if one.beyond_first else ""
        )
    cells["Bound ε"] = lambda one: (
        f"{one.epsilon:,.1f}, vacuous" if one.epsilon >= 1 else f"{one.epsilon:.3f}"
    )
    return {title: [cell(one) for one in rows] for title, cell in cells.items()}


def answer_records(answer: Answer, question: Question) -> list[dict[str, str | float | None]]:
    """The same rows for programs. Accuracies and gains are fractions."""
    records = []
    for found in sorted(answer.measurements, key=lambda found: found.position):
        record: dict[str, str | float | None] = {"name": found.party}
        if question.sweep:
            record[question.sweep] = found.setting
        record |= {"reward_rows": found.reward_rows, "alpha": found.alpha, "seeds": found.seeds}
        intervals = {
            "accuracy_before": found.before,
            "accuracy_control": found.control,
            "accuracy_after": found.after,
            "gain": found.gain,
            **({"bought": found.beyond_first} if question.sweep == "payment" else {}),
        }
        for key, interval in intervals.items():
            ends = (interval.value, interval.low, interval.high) if interval else (None,) * 3
            record.update(zip((key, f"{key}_low", f"{key}_high"), ends, strict=True))
        errors = {"error_before": found.error_before, "error_after": found.error_after}
        records.append(record | errors | {"epsilon": found.epsilon, "result": found.verdict})
    return records


def summary(answer: Answer, question: Question, money: Money) -> str:
    """The answer in one sentence."""
    found = answer.measurements
    if not question.sweep:
        return _plain_summary(found)
    if question.sweep == "alpha":
        return _alpha_summary(found)
    by_setting: dict[str, list[Measurement]] = {}
    for one in found:
        by_setting.setdefault(setting_text(one, question, money), []).append(one)
    means = {name: fmean(one.after.value for one in same) for name, same in by_setting.items()}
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
    bought = found[-1].beyond_first
    paired = f", by {gain_text(bought)} points" if bought else ""
    return f"Paying {last} instead of {first} takes {span}{paired}."


def accuracy_note(answer: Answer) -> str:
    seeds = min(found.seeds for found in answer.measurements)
    chance = f"the test set and {seeds} seeds" if seeds > 1 else "the test set only, with one seed"
    return (
        f"Accuracy on {answer.test_rows:,} test rows, with 95% intervals that cover {chance}. "
        "The gain is over a control that trains for as many steps without the reward."
    )


def how_to_read(answer: Answer, question: Question) -> str:
    alpha = "Each party weighs its reward rows by its own α*, marked *, which minimises the bound."
    if question.sweep == "alpha":
        alpha = "α is the weight of the reward rows in the loss; * marks α*, the bound's choice."
    elif question.alpha is not None:
        alpha = f"Reward rows have the weight α = {question.alpha:g} in the loss, as was chosen."
    return f"{accuracy_note(answer)} {alpha}"


def cautions(answer: Answer, question: Question) -> list[str]:
    """Who got worse. A sweep is expected to hold bad settings, so only its table says so."""
    texts = []
    for verdict, how in (("worse", "Got worse"), ("perhaps worse", "Got worse, within the noise")):
        names = [found.party for found in answer.measurements if found.verdict == verdict]
        if names and not question.sweep:
            texts.append(f"{how}: {listing(names, most=12)}.")
    return texts


def vacuous_note(answer: Answer) -> str | None:
    vacuous = [found for found in answer.measurements if found.epsilon >= 1]
    if not vacuous:
        return None
    return (
        f"The bound is vacuous here: it allows the error to rise by "
        f"{min(found.epsilon for found in vacuous):,.1f} or more, and an error is at most 1. "
        "Rely on the measured gain beside it."
    )


def _alpha_text(found: Measurement) -> str:
    return f"{found.alpha:.2f}{'*' * (found.alpha == found.bound.alpha_star)}"


def _plain_summary(found: Sequence[Measurement]) -> str:
    if len(found) == 1:
        (one,) = found
        return (
            f"With the reward, accuracy goes from {one.before.value:.1%} to {one.after.value:.1%}; "
            f"the gain over the control is {gain_text(one.gain)} points: {one.verdict}."
        )
    better = sum(one.verdict == "better" for one in found)
    who = f"{better} of {len(found)} parties clearly improve{'s' * (better == 1)}"
    if better in (0, len(found)):
        who = "Every party improves" if better else "No party clearly improves"
    before, after = fmean(m.before.value for m in found), fmean(m.after.value for m in found)
    return f"{who}: mean test accuracy goes from {before:.1%} to {after:.1%}."


def _alpha_summary(found: Sequence[Measurement]) -> str:
    starred = [one for one in found if one.alpha == one.bound.alpha_star]
    best = {one.party: one for one in sorted(found, key=lambda one: one.after.value)}
    if len(best) > 1 and starred:
        gap = max(best[one.party].after.value - one.after.value for one in starred)
        return f"Each party's α* comes within {100 * gap:.1f} points of the best α that was tried."
    top = max(found, key=lambda one: one.after.value)
    star = "".join(f"; α* = {one.alpha:.2f} gives {one.after.value:.1%}" for one in starred)
    return f"The best α that was tried is {top.alpha:.2f}, at {top.after.value:.1%} accuracy{star}."

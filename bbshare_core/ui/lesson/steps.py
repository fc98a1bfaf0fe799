"""The lesson's steps. Every answer is computed from the step's deal, so it cannot go stale."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from bbshare_core.deal.deal import Deal
from bbshare_core.deal.settlement import Settlement, settle
from bbshare_core.storage.samples import sample_deal
from bbshare_core.ui.lesson import deals, shipped
from bbshare_core.valuation.contributions import contributions_of
from bbshare_core.valuation.methods.choice import Method
from bbshare_core.valuation.scores import party_scores


@dataclass(frozen=True)
class LessonAnswer:
    """What is shown after the learner has made a prediction."""

    right: int  # the position of the right choice
    text: str
    table: dict[str, list[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Step:
    """One step: the page and the deal that it opens, and the question that it asks."""

    title: str
    page: str
    deal: Callable[[], Deal]
    setting: str  # the situation, described before the question
    question: str
    choices: tuple[str, ...]
    answer: Callable[[Deal], LessonAnswer]
    view: str | None = None  # the tab to open on the page
    has_cheat_switch: bool = False
    has_shipped_run: bool = False  # whether its deal opens with the retraining in `shipped`


def deal_name(number: int) -> str:
    """Return the name of the deal that the step with this number opens."""
    return f"Lesson {number}: {STEPS[number - 1].title}"


def _settled(deal: Deal) -> Settlement:
    return settle(deal.source, deal.terms)


def _share(deal: Deal, method: str, party: int) -> float:
    return float(contributions_of(deal.source, Method(method)).shares[party])


def _nearest(value: float, choices: Sequence[float]) -> int:
    return min(range(len(choices)), key=lambda choice: abs(choices[choice] - value))


def _why_share(deal: Deal) -> LessonAnswer:
    ensemble = _settled(deal).contributions.ensemble
    scores = party_scores(ensemble.predictions) if ensemble else None
    assert ensemble and scores
    best = float(scores.accuracy.max())
    return LessonAnswer(
        _nearest(best, (0.4, 0.7, 0.95)),
        f"The best is right {best:.0%} of the time: it cannot name a digit that it has never seen. "
        f"But in the table below, some party knows each digit. A host who always picked the right "
        f"party would reach {ensemble.accuracy:.0%}, with no data and no model changing hands.",
    )


def _by_hand(deal: Deal) -> LessonAnswer:
    orders, share = deals.joining_orders(), float(_settled(deal).shares[0])
    totals = {party: sum(added[party] for added in orders.values()) for party in deals.RIGHT}
    table = {"Order of joining": [*orders, "Share"]}
    for party, total in totals.items():
        counts = [str(added[party]) for added in orders.values()]
        table[f"{party} adds"] = [*counts, f"{total / len(orders) / deals.CASES:.1%}"]
    return LessonAnswer(
        _nearest(share, (1 / 3, 1 / 2, 3 / 4)),
        f"Over the {len(orders)} orders A adds {totals['A']} cases: on average "
        f"{totals['A'] / len(orders):g} of the {deals.CASES}, or {share:.0%}. That is its Shapley "
        "value. The page gets there by a shortcut: split each case equally among those who get "
        "it right.",
        table,
    )


def _method_matters(deal: Deal) -> LessonAnswer:
    voted, learned = _share(deal, "majority", -1), _share(deal, "learned", -1)
    return LessonAnswer(
        _nearest(voted, (0.4, 0.2, 0.0)),
        f"It gets {voted:.1%}. On its own digits it is the only one that is right, and the others "
        f"outvote it. Change the method below to 'learned', which pays for correct votes: the same "
        f"predictions then earn {learned:.1%}. Agreeing on the method is agreeing on the money.",
    )


def _money(deal: Deal) -> LessonAnswer:
    settlement = _settled(deal)
    money, received = settlement.terms.money, settlement.flow[0, 1:]
    return LessonAnswer(
        1 if received.max() == received.min() else 2,
        f"It goes to the other parties, by share: from {money(received.min())} to "
        f"{money(received.max())} each. [0] is buying their parts of the ensemble, and gets "
        f"{settlement.reward_rows[0] - settlement.free_rows[0]:,} more rows. Drag its slider.",
    )


def _semi_symmetry(deal: Deal) -> LessonAnswer:
    settlement = _settled(deal)
    money, (payer, other) = settlement.terms.money, settlement.utilities[1:3]
    return LessonAnswer(
        2 if money(payer) == money(other) else int(other > payer),
        f"Party 2 ends with a utility of {money(payer)} and Party 3 with {money(other)}: one holds "
        "more rows, the other more money. Drag Party 2's slider and watch the Utility column. "
        "Being able to pay brings no advantage over an equal partner.",
    )


def _cheat(honest: Deal) -> LessonAnswer:
    cheating = deals.cheating(on=True)
    before, after = (_share(deal, "knowledge", deals.CHEAT) for deal in (honest, cheating))
    gain = _share(cheating, "learned", deals.CHEAT) - _share(honest, "learned", deals.CHEAT)
    failing = sum(check.status == "fails" for check in _settled(cheating).checks.values())
    return LessonAnswer(
        0 if after - before < 0.001 else 1 if failing else 2,
        f"Its share goes from {before:.1%} to {after:.1%}, and {failing or 'none'} of the checks "
        "fails: they test the money against the shares, not the shares against the truth. Under "
        f"'learned', which uses only votes, the gain is {100 * gain:.1f} points. "
        "The Audit page tries this trick, and others, for every party and method.",
    )


def _bound(deal: Deal) -> LessonAnswer:
    from bbshare_core.ui.guarantee.inputs import bounds_of

    epsilon = max(bound.epsilon for bound in bounds_of(deal))
    return LessonAnswer(
        2 if epsilon >= 1 else _nearest(epsilon, (0.01, 0.2)),
        f"It is {epsilon:,.0f}, on a scale of 0 to 1: true, but of no use. The network has far "
        "more weights than the parties have rows. Press “Try a small model” below to see how "
        "small a model, and how many rows, bring it under 1. Either way, the curve suggests a "
        "mix, α*, to train with.",
    )


def _retraining(_: Deal) -> LessonAnswer:
    result = min(shipped.answer().measurements, key=lambda result: result.position)
    return LessonAnswer(
        _nearest(result.after.value, (0.1, 0.4, 0.8)),
        f"With {result.reward_rows:,} reward rows it goes from {result.before.value:.0%} to "
        f"{result.after.value:.0%}. No formula gives that: it must be measured, and the page shows "
        "a retraining of this deal that was run beforehand. The chart “Gain against rows” shows "
        "what buying more rows would add.",
    )


def _no_model(deal: Deal) -> LessonAnswer:
    outcomes = {
        name: settle(deal.source, replace(deal.terms, method=Method(name)))
        for name in ("learned", "skill")
    }
    by_votes, by_skill = outcomes.values()
    scores = party_scores(deal.predictions) if deal.predictions else None
    assert scores
    money, share = deal.terms.money, float(by_votes.shares[-1])
    return LessonAnswer(
        _nearest(share, (0.0, 0.05, 0.2)),
        f"It gets {share:.1%}, and the insurers pay it. Deaths are rare, so it is right "
        f"{scores.accuracy[-1]:.1%} of the time, and 'learned' pays for right votes. Change the "
        "method below to 'skill', which pays for telling the deaths from the rest: it then gets "
        f"{by_skill.shares[-1]:.1%}, and the insurers' shares move apart.",
        {
            "Method": list(outcomes),
            "Its share": [f"{one.shares[-1]:.1%}" for one in outcomes.values()],
            "Its free rows": [f"{one.free_rows[-1]:,}" for one in outcomes.values()],
            "It is paid": [money(one.net_payoffs[-1]) for one in outcomes.values()],
            "The insurers' shares": [
                f"{one.shares[:-1].min():.1%} to {one.shares[:-1].max():.1%}"
                for one in outcomes.values()
            ],
        },
    )


STEPS = (
    Step(
        "Why share predictions",
        "parties",
        partial(deals.sample, "digits", "optimal"),
        "Five parties each trained a model to read handwritten digits, but each saw only the "
        "digits in its name. None may share its data or its model. They can send a host their "
        "predictions on the same cases.",
        "On all ten digits, how often is the best of them right?",
        ("About 40% of the time", "About 70% of the time", "About 95% of the time"),
        _why_share,
    ),
    Step(
        "A Shapley value by hand",
        "contributions",
        deals.by_hand,
        "Three parties face four cases. A gets cases 1, 2 and 3 right; B gets 1 and 4; C gets only "
        "3. Let them join one at a time, and credit each with the cases that nobody before it had "
        "right. Then average over every order of joining.",
        "What share of the four cases does A earn?",
        ("A third", "Half", "Three quarters"),
        _by_hand,
    ),
    Step(
        "Why the method matters",
        "contributions",
        partial(deals.sample, "mnist", "majority"),
        "The host needs a method for combining the predictions, and pays by the weight that it "
        "gives each party. Take a majority vote. Party [6-9] is the sole owner of four of the ten "
        "digits.",
        "What share does [6-9] get?",
        ("About 40%", "About 20%", "Next to nothing"),
        _method_matters,
    ),
    Step(
        "Where the money goes",
        "payments",
        deals.one_payer,
        "The party with the largest share gets all rows of the ensemble free, and the others get "
        "rows in proportion. A party that wants more can pay. The whole ensemble is priced at "
        "$10,000, and [0] pays $5,000.",
        "Who gets the $5,000?",
        ("The host", "The others, equally", "The others, by share"),
        _money,
    ),
    Step(
        "Equal shares, unequal payments",
        "payments",
        partial(sample_deal, "fig13cd"),
        "The shares are 5%, 10%, 10%, 35% and 40%, and the ensemble is worth 1. Party 2 pays 0.5 "
        "for more rows. Party 3, with the same share, pays nothing. A party's utility is the value "
        "of its rows plus its net payoff.",
        "Who ends up better off?",
        ("Party 2", "Party 3", "Neither"),
        _semi_symmetry,
        view="Semi-symmetry",
    ),
    Step(
        "Can I cheat?",
        "payments",
        partial(deals.cheating, on=False),
        "A host without labels might use 'knowledge', a vote among the confident parties. "
        "Suppose that [0-3] rounds its probabilities to 0 and 1 before sending them. It knows no "
        "more than before.",
        "What happens when it rounds?",
        ("Nothing", "Its share rises, and a check fails", "Its share rises, and no check fails"),
        _cheat,
        has_cheat_switch=True,
    ),
    Step(
        "What the theory promises",
        "guarantee",
        partial(deals.sample, "mnist", "optimal"),
        "Reward rows can be wrong, so training on them could make a model worse. The paper proves "
        "that the error, which runs from 0 to 1, rises by at most ε.",
        "How large is ε for these networks?",
        ("About 0.01", "About 0.2", "More than 1"),
        _bound,
    ),
    Step(
        "What really happens",
        "retraining",
        partial(deals.sample, "digits", "optimal"),
        "Party [0] has seen only zeros, so it is right about one time in ten. It has the smallest "
        "share and pays nothing, so its reward is small. Now it trains again on its own data and "
        "that reward.",
        "How often will it be right?",
        ("Still about 10% of the time", "About 40% of the time", "About 80% of the time"),
        _retraining,
        has_shipped_run=True,
    ),
    Step(
        "A party with no model",
        "contributions",
        deals.with_no_model,
        "Four motor insurers predict who dies in a car crash. In their cases, about one in eight "
        f"does. A fifth party, {deals.NO_MODEL}, joins them and answers 'survived' every time. The "
        "host uses 'learned', and each insurer pays enough to get every row.",
        "What share does the party with no model get?",
        ("Nothing", "About 5%", "About 20%, like the others"),
        _no_model,
    ),
)

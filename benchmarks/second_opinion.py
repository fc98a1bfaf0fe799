"""Values from bbshare against those of shapiq's exact computer.

It times the accuracy game at 15 x 5,000 x 10, and compares the Shapley values, Banzhaf values and
least core of the `skill` game on the insurers' sample and on seven generated parties.

shapiq is not a dependency. Install it in its own folder, so that no installed package changes:

    pip install --target /tmp/shapiq shapiq
    python -m benchmarks.second_opinion /tmp/shapiq
"""

import sys
import time

import numpy as np

from bbshare_core.arrays import Bools, Floats
from bbshare_core.assurance.accuracy_game import second_opinion
from bbshare_core.assurance.standing import standing
from bbshare_core.importing.api import read_predictions
from bbshare_core.paths import SAMPLE_DATA
from bbshare_core.shapley import coalitions
from bbshare_core.valuation.generator import generate_predictions
from bbshare_core.valuation.methods.skill.valuation import value_skill
from bbshare_core.valuation.predictions import Predictions


def shapiq_values(predictions: Predictions) -> tuple[Floats, float]:
    """Return shapiq's values and the seconds taken, with the game as a fast matrix product."""
    from shapiq import ExactComputer

    parties, cases, classes = predictions.probabilities.shape
    flat = predictions.probabilities.reshape(parties, -1)

    def game(coalitions: Bools) -> Floats:
        values = []
        for start in range(0, len(coalitions), 32):
            sums = (coalitions[start : start + 32] @ flat).reshape(-1, cases, classes)
            values.append((sums.argmax(axis=2) == predictions.labels).mean(axis=1))
        return np.where(coalitions.any(axis=1), np.concatenate(values), 1 / classes)

    start = time.perf_counter()
    values = ExactComputer(n_players=parties, game=game)("SV", order=1)
    seconds = time.perf_counter() - start
    return np.array([values[(party,)] for party in range(parties)]), seconds


def skill_differences(predictions: Predictions) -> dict[str, float]:
    """Return the largest difference from shapiq under each rule.

    shapiq's least core trades the largest gain from leaving against equality, so there the figure
    is by how much that gain is larger under our division. It must not be positive.
    """
    from shapiq import ExactComputer

    found, valuation = standing(predictions), value_skill(predictions)
    assert found and valuation
    parties = len(predictions.parties)
    teams = valuation.split(parties) > 0
    computer = ExactComputer(n_players=parties, game=lambda g: valuation.game.worth(g @ teams))
    shapley, banzhaf, core = (
        np.array([values[(party,)] for party in range(parties)])
        for values in (computer(index, order=1) for index in ("SV", "BV", "ELC"))
    )
    groups = coalitions(parties)[1:-1]
    worths = valuation.game.worth(groups @ teams)
    ours, theirs = (max(worths - groups @ x) for x in (found.values["least_core"], core))
    return {
        "shapley": float(np.abs(found.values["shapley"] - shapley).max()),
        "banzhaf": float(np.abs(found.values["banzhaf"] - banzhaf).max()),
        "least core": float(ours - theirs),
    }


def main() -> None:
    sys.path += sys.argv[1:]  # last, so that both sides use the installed NumPy
    predictions = generate_predictions(15, 5_000, 10)
    start = time.perf_counter()
    ours = second_opinion(predictions)
    seconds = time.perf_counter() - start
    theirs, their_seconds = shapiq_values(predictions)
    difference = np.abs(ours.values - theirs).max()
    print(f"bbshare {seconds:.2f} s, shapiq {their_seconds:.2f} s: {their_seconds / seconds:.1f}x")
    print(f"largest difference between the values: {difference:.1e}")
    deals = read_predictions(SAMPLE_DATA / "insurers"), generate_predictions(7, 2_000, 3, 0.3)
    of_skill = [skill_differences(deal) for deal in deals]
    for each in of_skill:
        print("skill:", ", ".join(f"{rule} {x:.1e}" for rule, x in each.items()))
    if ours.orders or difference > 1e-9 or max(max(each.values()) for each in of_skill) > 1e-9:
        sys.exit("the values are not the exact ones")


if __name__ == "__main__":
    main()

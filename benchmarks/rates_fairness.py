"""The spread of Shapley values after 50 online rounds, for two alike parties and one other.

Their Fisher information is diag(10, 0.1) twice and diag(0.1, 10) once. Run it with `python -m
benchmarks.rates_fairness`.
"""

from bbshare_core.rates.bayes.online import RULES
from bbshare_core.rates.bayes.samples import Estimator, Model
from tests.support.rates_example import SEEDS, example, mean_spreads


def main() -> None:
    print(f"Final spread in nats, mean of {SEEDS} seeds: {', '.join(RULES.values())}")
    settings: tuple[tuple[Model, bool, Estimator], ...] = (
        ("linear", False, "model"),
        ("linear", True, "scores"),
        ("mean", False, "model"),
        ("mean", True, "model"),
    )
    for model, declared, estimator in settings:
        spreads = mean_spreads(example(model, declared=declared), estimator).values()
        setting = f"{model}, noise {'declared' if declared else 'estimated'}, {estimator}"
        print(f"{setting:<32}", *(f"{spread:.3f}" for spread in spreads))


if __name__ == "__main__":
    main()

"""How long `learned` and `skill` take with 100 labels, as the numbers of cases and parties grow.

Run with `python -m benchmarks.method_speed`. Each time is the median of three draws of the labels.
"""

import time
from statistics import median

from bbshare_core.valuation.ensemble import weigh
from bbshare_core.valuation.generator import generate_predictions
from bbshare_core.valuation.methods.choice import Method
from bbshare_core.valuation.predictions import Predictions
from tests.support.labels import with_labels

# Parties, cases and classes.
SIZES = ((5, 5_000, 10), (5, 20_000, 10), (5, 80_000, 10), (50, 5_000, 10), (50, 5_000, 2))
REPEATS = 3


def seconds(full: Predictions, method: str, seeds: range) -> float:
    """Return the median time. Each seed draws other labels, so that nothing comes from a cache."""
    times = []
    for seed in seeds:
        few, start = with_labels(full, 100, seed), time.perf_counter()
        weigh(few, Method(method))
        times.append(time.perf_counter() - start)
    return median(times)


def main() -> None:
    for parties, cases, classes in SIZES:
        full = generate_predictions(parties, cases, classes)
        learned = seconds(full, "learned", range(REPEATS))
        skill = seconds(full, "skill", range(REPEATS, 2 * REPEATS))
        print(
            f"{parties} x {cases:,} x {classes}: learned {learned:.2f} s, skill {skill:.2f} s "
            f"({skill / learned:.1f}x, {1e6 * skill / cases:.0f} µs/case)"
        )


if __name__ == "__main__":
    main()

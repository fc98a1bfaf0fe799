"""How long `learned` takes with 100 labels, as the numbers of cases and parties grow.

Run with `python -m benchmarks.learned_speed`.
"""

import time

from bbshare_core.valuation.ensemble import weigh
from bbshare_core.valuation.generator import generate_predictions
from bbshare_core.valuation.methods.choice import Method
from tests.support.labels import with_labels

SIZES = ((5, 5_000), (5, 20_000), (5, 80_000), (50, 5_000))  # parties and cases
REPEATS = 3


def main() -> None:
    for parties, cases in SIZES:
        full = generate_predictions(parties, cases, 10)
        times = []
        for draw in range(REPEATS):  # other labels each time, so that nothing comes from a cache
            few = with_labels(full, 100, draw)
            start = time.perf_counter()
            weigh(few, Method("learned"))
            times.append(time.perf_counter() - start)
        seconds = sorted(times)[REPEATS // 2]
        print(f"{parties} x {cases:,} x 10: {seconds:.2f} s, {1e6 * seconds / cases:.0f} µs/case")


if __name__ == "__main__":
    main()

"""How long whole commands take on large deals, in multiples of a usual settlement.

    python -m benchmarks.commands [OTHER_CHECKOUT]

A usual settlement is `bbshare settle` on 5 parties × 5,000 cases × 10 classes. All deals are
generated, have 100 labels, and are read from an NPZ file. In the exported deal every party buys
every row. Each figure is the median of three runs, and includes starting Python. With another
checkout, its runs alternate with this one's, except that its audit of 50 parties runs only once.
"""

import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

from bbshare_core import Terms, new_deal, save_deal
from bbshare_core.paths import APP_ROOT
from bbshare_core.valuation.generator import generate_predictions
from benchmarks.reading import Cost, run

LABELS = 100
REPEATS = 3
SLOWEST = "audit, 50 × 5,000 × 10"


def commands(folder: Path) -> dict[str, Sequence[str | Path]]:
    """Write the deals into `folder`, and return each command's arguments by its title."""

    def npz(parties: int, cases: int, classes: int) -> Path:
        made = generate_predictions(parties, cases, classes, labels=LABELS)
        path = folder / f"{parties}-{cases}-{classes}.npz"
        np.savez(path, probabilities=made.probabilities, labels=made.labels)
        return path

    usual, fifty, deal = npz(5, 5_000, 10), npz(50, 5_000, 10), folder / "paid.bbshare"
    bought = generate_predictions(5, 50_000, 10, labels=LABELS)
    terms = Terms(payments=dict.fromkeys(bought.parties, "max"))
    save_deal(new_deal("Paid", bought, terms), deal)
    return {
        "a usual settlement": ("settle", usual),
        "audit, 5 × 5,000 × 10": ("audit", usual),
        "settle, 5 × 1,000,000 × 2": ("settle", npz(5, 1_000_000, 2)),
        "settle, 40 × 500 × 1,000": ("settle", npz(40, 500, 1_000)),
        "export, 5 × 50,000 × 10": ("export", deal, "--out", folder / "export"),
        "verify, 5 × 50,000 × 10": ("verify", deal, folder / "export"),
        SLOWEST: ("audit", fifty),
    }


def cost_in(checkout: Path, arguments: Sequence[str | Path]) -> Cost:
    """Run the `bbshare` of a checkout."""
    cost = run(["env", "-C", checkout, sys.executable, "-m", "bbshare_core", *arguments])
    assert cost.status == 0, cost.message
    return cost


def main() -> None:
    checkouts = [*(Path(path).resolve() for path in sys.argv[1:]), APP_ROOT]
    usual: dict[Path, float] = {}
    with TemporaryDirectory() as folder:
        for title, arguments in commands(Path(folder)).items():
            costs: dict[Path, list[Cost]] = {checkout: [] for checkout in checkouts}
            for repeat in range(REPEATS):
                for checkout in [APP_ROOT] if repeat and title == SLOWEST else checkouts:
                    costs[checkout].append(cost_in(checkout, arguments))
            for checkout, runs in costs.items():
                seconds = median(cost.seconds for cost in runs)
                print(
                    f"{title:27} {checkout.name:10} {seconds:6.2f} s "
                    f"{seconds / usual.setdefault(checkout, seconds):6.1f} usual settlements "
                    f"{median(cost.cpu_seconds for cost in runs):6.1f} s of CPU "
                    f"{median(cost.megabytes for cost in runs):5.0f} MB",
                    flush=True,
                )


if __name__ == "__main__":
    main()

"""How long whole commands take on large deals, in multiples of a usual settlement.

    python -m benchmarks.commands [OTHER_CHECKOUT]

A usual settlement is `bbshare settle` on 5 parties × 5,000 cases × 10 classes. All deals are
generated, have 100 labels, and are read from an NPZ file. In the exported deal every party buys
every row. Each figure includes starting Python, and is the median of three runs, except that the
audit of 50 parties runs once. With another checkout, its runs alternate with this one's.
"""

import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from bbshare_core import Terms, new_deal, save_deal
from bbshare_core.paths import APP_ROOT
from bbshare_core.valuation.generator import generate_predictions
from benchmarks.reading import medians, times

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


def main() -> None:
    checkouts = [*(str(Path(path).resolve()) for path in sys.argv[1:]), str(APP_ROOT)]
    usual: dict[str, float] = {}
    with TemporaryDirectory() as folder:
        for title, arguments in commands(Path(folder)).items():
            bbshare = (sys.executable, "-m", "bbshare_core", *arguments)
            runs = {checkout: ("env", "-C", checkout, *bbshare) for checkout in checkouts}
            for checkout, cost in medians(runs, 1 if title == SLOWEST else REPEATS, 0).items():
                ratio = cost.seconds / usual.setdefault(checkout, cost.seconds)
                print(
                    f"{title:27} {Path(checkout).name:10} {times(cost):28} "
                    f"{ratio:5.1f} usual settlements {cost.megabytes:5.0f} MB",
                    flush=True,
                )


if __name__ == "__main__":
    main()

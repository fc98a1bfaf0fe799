"""The range of the random seeds that users may choose."""

from bbshare_core.errors import InputError

MAX_SEED = 2**32 - 1


def check_seed(seed: int) -> None:
    """Refuse a seed outside the range."""
    if not 0 <= seed <= MAX_SEED:
        raise InputError("seed", f"it is {seed}.", f"Give a whole number from 0 to {MAX_SEED:,}.")

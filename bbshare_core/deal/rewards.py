"""Which cases are in each party's reward.

Every reward is a prefix of one seeded order of the cases. A smaller reward is therefore part of
every larger one, and parties gain nothing by pooling theirs.
"""

import hashlib
from collections.abc import Sequence

import numpy as np

from bbshare_core.arrays import Ints


def reward_order(case_ids: Sequence[str], seed: int) -> Ints:
    """Return the positions of the cases, in the order in which they are handed out: (cases,).

    Cases are sorted by the SHA-256 of "seed:id". Unlike a random generator's permutation, this
    does not depend on the order of the rows or on a library's version.
    """
    keys = [hashlib.sha256(f"{seed}:{case}".encode()).digest() for case in case_ids]
    return np.array(sorted(range(len(keys)), key=keys.__getitem__), dtype=np.int64)

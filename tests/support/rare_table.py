"""A labelled table with one rare class, and a simulated deal of it."""

import numpy as np
import pandas as pd

from bbshare_core.datasets.labelled_table import TABLE_FILE, encode_table
from bbshare_core.deal.deal import Deal, new_deal
from bbshare_core.deal.terms import Terms
from bbshare_core.jobs.runner import Runner
from bbshare_core.simulation.collaboration import make_collaboration, simulate
from bbshare_core.simulation.setup import Setup
from bbshare_core.tables.features import UserTable
from bbshare_core.valuation.methods.choice import Method

RARE_CLASS = "**ill**"


def rare_table(rows: int = 1500, seed: int = 0) -> pd.DataFrame:
    """A tenth of the rows are ill. Site A has few rows, and none of those."""
    random = np.random.default_rng(seed)
    ill = random.random(rows) < 0.1
    features = {name: random.normal(ill * 1.2) for name in "uvw"}
    site = np.where(~ill & (random.random(rows) < 0.1), "A", random.choice(["B", "C"], rows))
    return pd.DataFrame({**features, "site": site, "outcome": np.where(ill, RARE_CLASS, "well")})


def rare_deal() -> Deal:
    """The table's three sites, under the method `skill`."""
    table, _ = encode_table(UserTable("rare.csv", rare_table()), "outcome", "site")
    files = {TABLE_FILE: table.to_bytes()}
    setup = Setup("table", "column", 3, names=table.parties, epochs=15)
    predictions, files = simulate(make_collaboration(setup, files), files, Runner())
    return new_deal("Rare", predictions, Terms(Method("skill")), files)

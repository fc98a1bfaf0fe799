"""The deals that come with the product."""

from bbshare_core.paths import SAMPLE_DATA
from bbshare_core.sharing.deal import Deal, new_deal
from bbshare_core.sharing.generator import generate_predictions
from bbshare_core.sharing.terms import Terms
from bbshare_core.storage.simulation_folder import is_simulation_folder, read_simulation_folder


def first_deal() -> Deal:
    terms = Terms(price=10_000, currency="USD")
    if is_simulation_folder(SAMPLE_DATA / "digits"):
        return read_simulation_folder(SAMPLE_DATA / "digits", "Digits sample", terms)
    return new_deal("Generated", generate_predictions(), terms)

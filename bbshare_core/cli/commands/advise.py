"""`bbshare advise`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from bbshare_core.cli import options
from bbshare_core.cli.gains_file import GAINS, GainsEncoding, read_gains_file
from bbshare_core.cli.inputs import Inputs, takes_inputs
from bbshare_core.cli.output import print_columns, print_json, say, warn
from bbshare_core.cli.terms import from_files_or_shares, takes_terms, with_options
from bbshare_core.deal.advice import advise
from bbshare_core.deal.gain_curve import gain_curve
from bbshare_core.deal.surplus import market_of, stakes_of
from bbshare_core.reports import advice_text


@takes_inputs
@takes_terms()
def command(
    inputs: Inputs,
    gains: Annotated[Path, GAINS],
    point_value: Annotated[
        list[str],
        Option(metavar="NAME=AMOUNT", help="What one point is worth to a party. Repeat it."),
    ],
    cost: Annotated[
        list[str] | None,
        Option(metavar="NAME=AMOUNT", help="What taking part costs a party. Default: 0."),
    ] = None,
    gains_encoding: GainsEncoding = None,
    cases: options.Cases = None,
    as_json: options.Json = False,
    **terms: Any,
) -> None:
    """Find each party's best payment, and a price and a free part at which everyone gains."""
    values = options.named_numbers("--point-value", point_value)
    costs = options.named_numbers("--cost", cost)
    stored, others = from_files_or_shares(inputs, cases, terms, beside=gains)
    deal, notes = with_options(stored, **others)
    parties = deal.source.parties
    measured = read_gains_file(gains, gains_encoding, deal)
    curves = {name: gain_curve(own.items()) for name, own in measured.items()}
    market = market_of(deal, stakes_of(parties, curves, values, costs))
    notes += advice_text.input_notes(deal, curves, values)
    if deal.terms.payments or deal.terms.derives_payments:
        notes.append("Each party is taken to choose its best payment, whatever the terms say.")
    warnings, advice = [*market.settlement.share_warnings, *notes], advise(market)
    if as_json:
        print_json(advice_text.advice_json(advice) | {"warnings": warnings})
        return
    warn(warnings)
    say(advice_text.verdict(advice))
    say(advice_text.what_changes_hands(advice))
    print_columns(advice_text.play_columns(market, advice.play, advice_text.money_of(advice)))
    say(advice_text.present_verdict(market))
    print_columns(advice_text.play_columns(market, market.stated_play, deal.terms.money))
    say(advice_text.CLAIMS)

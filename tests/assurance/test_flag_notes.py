"""The host's notes on flags: when they hold, when they lapse, and where they are printed."""

from dataclasses import replace

import numpy as np
import pytest

from bbshare_core import InputError, make_predictions, new_deal, open_deal, save_deal
from bbshare_core.assurance.flags import flags_of
from bbshare_core.deal.changes import ReplaceSource, SetFlagNote
from bbshare_core.deal.deal import FlagNote
from bbshare_core.reports.term_sheet import term_sheet
from bbshare_core.valuation.generator import generate_predictions
from bbshare_core.valuation.votes import normalised, votes

HONEST = generate_predictions(3, 400, 4, skill=0.4, specialisation=0, confidence=0.3)
A, B, C = HONEST.probabilities
EVEN = np.full(A.shape, 0.25)
DISMISSED = FlagNote("Two sites of one hospital.", dismissed=True)


def source(*tables, parties="ABCD"):
    return make_predictions(tables, HONEST.labels, parties=parties[: len(tables)])


def noted(deal, note=DISMISSED):
    flag = flags_of(deal)[0]
    return SetFlagNote(flag.keys, flag.parties, note).apply(deal)


def notes(deal, predictions=None):
    deal = ReplaceSource(predictions).apply(deal) if predictions else deal
    return [(flag.kind, "".join(flag.parties), flag.note) for flag in flags_of(deal)]


COPIED = new_deal("Copied", source(A, B, C, A))


def test_a_note_survives_new_names_labels_orders_and_other_parties_files():
    deal, expected = noted(COPIED), [("copy", "AD", DISMISSED)]
    assert notes(deal) == expected
    assert notes(deal, source(B, A, A, C, parties="WXYZ")) == [("copy", "XY", DISMISSED)]
    assert notes(deal, make_predictions([A, B, C, A], parties="ABCD")) == expected
    assert notes(deal, deal.source.on_cases(np.arange(400)[::-1])) == expected
    assert notes(deal, source(A, normalised(B**0.9, axis=1), C, A)) == expected


def test_a_note_lapses_when_its_partys_predictions_change():
    softened = source(A, B, C, normalised(A**0.9, axis=1))
    assert notes(noted(COPIED), softened) == [("copy", "AD", None)]


def test_parties_with_equal_predictions_have_their_own_notes():
    deal = new_deal("Even", source(A, B, EVEN, EVEN))
    first = flags_of(deal)[1]
    deal = SetFlagNote(first.keys, first.parties, DISMISSED).apply(deal)
    assert notes(deal)[1:] == [("constant", "C", DISMISSED), ("constant", "D", None)]


def test_a_note_on_overconfidence_does_not_cover_a_party_that_is_flagged_later():
    one, both = source(votes(A), B, C), source(votes(A), votes(B), C)
    assert notes(noted(new_deal("One", one)), both) == [
        ("overconfident", "A", DISMISSED),
        ("overconfident", "B", None),
    ]
    assert notes(noted(new_deal("Both", both))) == [("overconfident", "AB", DISMISSED)]
    assert notes(noted(new_deal("Both", both)), one) == [("overconfident", "A", DISMISSED)]


@pytest.mark.parametrize(("text", "cause"), [(" \n", "blank"), ("x" * 501, "too long")])
def test_a_note_needs_a_short_text(text, cause):
    with pytest.raises(InputError, match=f"note on 'A' and 'D'.*{cause}"):
        noted(COPIED, FlagNote(text, dismissed=True))


def test_removing_a_note_opens_the_flag_again():
    assert noted(noted(COPIED), None).flag_notes == {}


def test_the_term_sheet_prints_notes_as_text_and_leads_with_open_flags():
    note = FlagNote("<script>x</script> {{ 7 * 7 }}")
    answered = term_sheet(noted(COPIED, note)).decode()
    assert "&lt;script&gt;x&lt;/script&gt; {{ 7 * 7 }}" in answered
    assert answered.index("1 open flag, on") < answered.index("1. The terms")
    dismissed = term_sheet(noted(COPIED, replace(note, dismissed=True))).decode()
    assert "1 dismissed" in dismissed and "Dismissed by the host" in dismissed
    assert "open flag" not in dismissed.lower()
    assert dismissed.count("are copies") == 1


def test_commands_respect_the_notes_in_a_deal_file(cli, tmp_path):
    file = tmp_path / "deal.bbshare"
    save_deal(COPIED, file)
    assert "are copies" in cli("export", file, "--out", tmp_path / "out").err
    save_deal(noted(COPIED), file)
    assert notes(open_deal(file)) == [("copy", "AD", DISMISSED)]
    assert "are copies" not in cli("export", file, "--out", tmp_path / "out").err
    (flag,) = cli("audit", file, "--json").json["flags"]
    assert (flag["note"], flag["dismissed"]) == (DISMISSED.text, True)
    assert f"Dismissed by the host: {DISMISSED.text}" in cli("audit", file).out

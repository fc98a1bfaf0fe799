import io
import json
import os
import subprocess
import sys
import zipfile
from dataclasses import replace

import iso4217
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bbshare_core import (
    InputError,
    Method,
    RunError,
    Terms,
    make_predictions,
    new_deal,
    open_deal,
    save_deal,
    settle,
    typed_shares,
)
from bbshare_core.deal.term_changes import SetTerms
from bbshare_core.reports.tables import settlement_json
from bbshare_core.storage.deal_file import deal_bytes, read_deal
from bbshare_core.storage.samples import sample_deal
from tests.strategies import HOSTILE_NAMES, coarse_predictions, settlements
from tests.support.deals import with_terms


def rich_deal():
    drawn = coarse_predictions(3, parties=7)
    predictions = make_predictions(
        drawn.probabilities, drawn.labels, parties=HOSTILE_NAMES, warnings=["a note"]
    )
    terms = Terms(Method("mwu", rounds=4), 500, "JPY", {"東京": "max"}, {"0": 3}, seed=9)
    deal = new_deal("<i>deal</i>", predictions, terms, {"simulation.x": b"1"})
    deal = with_terms(deal, Terms(Method("optimal"), budgets={"0": "max"}, scheme="baseline"), "B")
    return replace(deal, bound_inputs={"": {"delta": 0.01}})


def rewritten(content, change):
    output = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(output, "w") as new:
        record = json.loads(old.read("deal.json"))
        change(record)
        for name in old.namelist():
            new.writestr(name, json.dumps(record) if name == "deal.json" else old.read(name))
    return output


def test_a_deal_comes_back_whole(tmp_path):
    deal = rich_deal()
    save_deal(deal, tmp_path / "a.bbshare")
    back = open_deal(tmp_path / "a.bbshare")
    for field in ("name", "scenarios", "choices", "active", "simulation", "bound_inputs"):
        assert getattr(back, field) == getattr(deal, field)
    assert (back.source.digest, back.source.warnings) == (deal.source.digest, ("a note",))


@given(settlements(reinvesting=True))
def test_typed_deals_come_back_with_the_same_numbers(settlement):
    deal = new_deal("d", settlement.contributions, settlement.terms)
    back = read_deal(io.BytesIO(deal_bytes(deal)), "f")
    assert settlement_json(settle(back.source, back.terms), back.measure) == settlement_json(
        settlement, back.measure
    )


def test_what_was_chosen_but_does_not_apply_is_saved_too():
    deal = new_deal("d", typed_shares({"a": 1, "b": 3}), Terms(payments={"a": 9, "gone": 1}))
    back = read_deal(io.BytesIO(deal_bytes(deal)), "f")
    assert (back.terms.payments, back.chosen.payments) == ({"a": 0.5}, {"a": 9, "gone": 1})


def test_numpy_numbers_in_terms_are_saved():
    terms = Terms(Method("mwu", rounds=np.int64(3)), seed=np.int64(4))
    deal = new_deal("d", coarse_predictions(1), terms)
    assert read_deal(io.BytesIO(deal_bytes(deal)), "f").terms == terms


def test_the_mnist_sample_keeps_its_digest():
    deal = sample_deal("mnist")
    assert read_deal(io.BytesIO(deal_bytes(deal)), "f").source.digest == deal.source.digest


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda r: r.update(version=99), "a newer bbshare wrote it"),
        (lambda r: r.update(format="other"), "not a bbshare deal file"),
        (lambda r: r.update(active="gone"), "damaged"),
        (lambda r: r.update(predictions="0" * 64), "a part of it is missing"),
        (lambda r: r.update(predictions="../../x"), "damaged"),
        (lambda r: r.update(scenarios=[]), "damaged"),
        (lambda r: r["scenarios"][0]["terms"].update(price=-1), "damaged .*price"),
        (lambda r: r["scenarios"][0]["terms"].pop("price"), "price is missing"),
        (lambda r: r["scenarios"][0]["terms"].update(fee=3), "damaged .*fee"),
        (lambda r: r["scenarios"][0]["terms"]["method"].update(name="best"), "none called 'best'"),
        (lambda r: r["scenarios"][0]["terms"]["method"].update(depth=2), "damaged .*depth"),
        (lambda r: r["scenarios"][1].update(name="First offer"), "names do not agree"),
        (lambda r: r.update(version=1, scenarios=[3]), "format version 1"),
        (lambda r: r["scenarios"][0].update(shares=[1]), "differ in number"),
        (lambda r: r["parties"].reverse(), "checksum"),
        (lambda r: r.update(name="\ud800"), "damaged"),
        (lambda r: r.update(warnings=[" " * 21_000_000]), "deal.json has 21.0 MB"),
        (lambda r: r["agreement"].update(passing_on="maybe"), "damaged .*passing rows on"),
    ],
)
def test_a_damaged_or_newer_file_gets_a_clear_message(change, message):
    with pytest.raises(InputError, match=message):
        read_deal(rewritten(deal_bytes(rich_deal()), change), "f")


def test_a_deal_keeps_its_digits_if_the_standard_changes(monkeypatch):
    content = deal_bytes(new_deal("d", typed_shares({"a": 1, "b": 3}), Terms(currency="MKD")))
    monkeypatch.setitem(iso4217.raw_table, "MKD", {"CcyMnrUnts": "0"})
    deal = read_deal(io.BytesIO(content), "f")
    assert (deal.terms.digits, deal.terms.money.decimals) == (2, 2)
    assert SetTerms(deal.chosen.id, {"currency": "JPY"}).apply(deal).terms.money.decimals == 0


def test_shares_that_no_longer_come_out_as_saved_are_reported():
    file = rewritten(deal_bytes(rich_deal()), lambda r: r["scenarios"][0]["shares"].reverse())
    assert "First offer: The shares differ" in read_deal(file, "f").source.warnings[-1]


@given(st.data())
def test_a_mangled_file_is_refused_or_reads_the_same(data):
    deal = rich_deal()
    content = bytearray(deal_bytes(deal))
    at = data.draw(st.integers(0, 999)) * len(content) // 1000
    content[at] ^= data.draw(st.integers(1, 255))
    try:
        back = read_deal(io.BytesIO(content[: at if data.draw(st.booleans()) else None]), "f")
    except InputError as error:
        assert error.place == "f"
    else:
        assert (back.source.digest, back.scenarios) == (deal.source.digest, deal.scenarios)


def test_a_full_disk_keeps_the_old_file(tmp_path, monkeypatch):
    path = tmp_path / "a.bbshare"
    save_deal(rich_deal(), path)

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(RunError, match="No space left"):
        save_deal(sample_deal("fig4"), path)
    assert open_deal(path).name == "<i>deal</i>"
    assert list(tmp_path.iterdir()) == [path]


def test_a_kill_in_mid_save_keeps_the_old_file(tmp_path):
    path = tmp_path / "a.bbshare"
    save_deal(rich_deal(), path)
    script = (
        "import os, sys; from bbshare_core.storage import deal_file, samples;"
        "deal_file.write_npz = lambda file, _: (file.write(os.urandom(99999)), os._exit(9));"
        "deal_file.save_deal(samples.sample_deal(), sys.argv[1])"
    )
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == 9
    np.testing.assert_array_equal(open_deal(path).source.labels, rich_deal().source.labels)

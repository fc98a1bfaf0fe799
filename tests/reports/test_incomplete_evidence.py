"""Documents of deals with agreed shares, unanswered cases and chosen labels."""

import csv
import hashlib
import io
import zipfile

import numpy as np
import pytest

from bbshare_core import Method, make_predictions, new_deal, save_deal, settle
from bbshare_core.reports.disclosure import disclosures
from bbshare_core.reports.documents import documents
from bbshare_core.reports.fingerprints import party_digests
from bbshare_core.reports.package import package_bytes
from bbshare_core.reports.term_sheet import term_sheet
from bbshare_core.valuation.ensemble import combine
from bbshare_core.valuation.label_weights import labelled_cases
from bbshare_core.valuation.measures import AUC
from tests.support.agreed_deal import agreed_deal, complete, incomplete


def test_the_term_sheet_gives_agreed_beside_measured():
    deal = agreed_deal()
    page, measured = term_sheet(deal).decode(), settle(deal.source, deal.terms).measured_shares
    assert f'<td><b>40.00%</b></td><td>{measured[0]:.2%}<span class="range">' in page
    assert "95% interval for &#39;North&#39;" in page and "Shapley value" not in page


def test_a_statement_gives_only_its_own_agreed_share():
    deal = agreed_deal()
    page = zipfile.Path(io.BytesIO(package_bytes(deal, 0)), "statement.html").read_text("utf-8")
    assert "40.00%" in page and "majority, with agreed shares" in page
    assert not any(text in page for text in ("35.00%", "25.00%", "=South", "measured"))


def test_documents_give_coverage_and_chosen_labels_only_where_there_are_any():
    files = documents(agreed_deal(incomplete()))
    page = files["term-sheet.html"]().decode()
    assert '<td class="name">東京</td><td>50.0%</td><td>unknown</td>' in page
    assert "20 of 40 labels were chosen rather than picked at random. Scores are weighted" in page
    rows = csv.DictReader(io.StringIO(files["ledger.csv"]().decode("utf-8-sig")))
    assert [row["coverage"] for row in rows] == ["0.9", "0.75", "0.5", ""]
    plain = documents(new_deal("Plain", complete()))
    for name in ("term-sheet.html", "ledger.csv"):
        assert not any(word in plain[name]() for word in (b"overage", b"Evidence", b"measured_"))


def test_coverage_is_given_without_labels_too():
    page = term_sheet(agreed_deal(incomplete().with_labels(None, None))).decode()
    assert '<td class="name">=South</td><td>75.0%</td></tr>' in page


def test_settle_prints_coverage_and_scores_that_are_unknown(cli, tmp_path):
    save_deal(agreed_deal(incomplete()), path := tmp_path / "deal.bbshare")
    result = cli("settle", path, "--intervals", "--json").json
    last = result["parties"][2]
    assert (last["coverage"], last["accuracy"], last["score"]) == (0.5, None, None)
    assert result["chosen_labels"] == 20
    out = " ".join(cli("settle", path, "--intervals").out.split())
    assert "Coverage" in out and "20 of 40 labels were chosen" in out and "nan" not in out


def test_a_digest_is_of_what_the_party_sent():
    sent = complete().probabilities[2, :80].copy()
    sent[:40] = 0
    assert party_digests(settle(incomplete()))["東京"] == hashlib.sha256(sent.tobytes()).hexdigest()


def test_only_real_answers_are_disclosed():
    verbatim, alone = disclosures(combine(incomplete(), Method("average")))
    assert verbatim.startswith("20 of the 80") and "'North' (20 rows)" in verbatim
    assert alone.startswith("One party alone answered 20 cases, most often 'North' (20).")


@pytest.mark.parametrize("rate", [0.05, 0.5])
def test_disclosed_labels_are_weighted(rate):
    random = np.random.default_rng(0)
    truth = (random.random(3000) < rate).astype(int)
    ones = 1 / (1 + np.exp(1 - 2 * truth - random.normal(0, 2, (3, 3000))))
    chances = 0.02 + 0.5 * ones.mean(axis=0) ** 3
    labels = np.where(random.random(3000) < chances, truth, -1)
    source = make_predictions(np.stack([1 - ones, ones], axis=2), labels, chances=chances)
    ensemble, known = combine(source, Method("optimal")), labelled_cases(source)
    rows, warning = ensemble.probabilities[known.cases], disclosures(ensemble)[-1]
    auc, right = AUC.score(rows, known.labels, known.weights), rows.argmax(axis=1) == known.labels
    assert "weighted for how the labels were chosen" in warning
    assert (f"AUC of {auc:.3f}" if rate < 0.25 else f"in {known.mean(right):.0%} of") in warning

"""What the name of a column, sheet or file says about its content."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal

Meaning = Literal[
    "id", "key", "index", "party", "truth", "label", "prediction", "score", "confidence", "metadata"
]


def word_set(text: str) -> frozenset[str]:
    """Return the set of the space-separated words in `text`."""
    return frozenset(text.split())


_SCORE = word_set(
    "p pr prob probs proba probas probability probabilities score scores logit logits logprob "
    "logprobs logp likelihood posterior posteriors softmax sigmoid distribution pct percent"
)
_CONFIDENCE = word_set("confidence conf certainty")
_PREDICTION = word_set(
    "pred preds predict predicted prediction predictions ypred yhat hat response scored "
    "output outputs guess argmax"
)
_TRUTH = word_set("true truth ytrue actual actuals gold gt obs observed groundtruth")
_LABEL = word_set("label labels target targets class y ytest outcome category reference")
_FILLER = word_set("test val valid validation name id ids idx index value real correct expected")
_WHOLE_NAMES: dict[Meaning, frozenset[str]] = {
    "id": word_set("id ids case case_id case_ids caseid"),
    "index": word_set("index idx row rows row_index row_id rowid rownames inst unnamed_0"),
    "key": word_set(
        "key uid uuid sample instance example record file files filename filenames file_name "
        "fname path image img image_name image_path name patient subject"
    ),
    "party": word_set(
        "party party_name party_id model model_name model_id classifier organisation "
        "organization org participant team client client_id wflow_id"
    ),
    "metadata": word_set(
        "fold kfold fold_id resample split usage set weight weights sample_weight error correct "
        "is_correct entropy margin loss timestamp date time note notes comment comments config "
        "threshold rank epoch seed iter iteration"
    ),
}
OUTPUT_WORDS = _SCORE | _CONFIDENCE | _PREDICTION
DOCUMENTS = word_set("readme licence license licences licenses copying notice changelog citation")
_BY_PRODUCTS = word_set(
    "requirements leaderboard metrics params config hparams args metadata manifest notes "
    "instructions about info sample_submission log simulation"
)


def words(name: str) -> list[str]:
    """Return the words and numbers in a name, in lower case. `camelCase` is two words."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return re.findall(r"[^\W\d_]+|\d+", spaced.casefold())


@lru_cache(4096)
def meaning(name: str) -> Meaning | None:
    """Return what a column with this name usually holds, or None if the name does not say.

    An "id" identifies the cases, a "key" may do so, and an "index" is a row number. A "truth" is
    a true label, while a "label" may be a true or a predicted one.
    """
    parts = words(name)
    found = set(parts)
    for kind, names in _WHOLE_NAMES.items():
        if "_".join(parts) in names:
            return kind
    if found & _CONFIDENCE or (found & _SCORE and found & {"max", "top"}):
        return "confidence"
    if found & _SCORE:
        return "score"
    if found & _PREDICTION or (found & _LABEL and found & {"top", "best"}):
        return "prediction"
    if found & _TRUTH and (found & _LABEL or found <= _TRUTH | _FILLER | {"ground", "standard"}):
        return "truth"
    if found & _LABEL and found <= _LABEL | _FILLER:
        return "label"
    joined = "".join(parts)
    if found & {"id", "ids"} or re.fullmatch(r"(passenger|image|sample|customer|user)id", joined):
        return "key"
    return None


def names_output(name: str) -> bool:
    """Return whether a name refers to a model's output, as `prob_cat` and `logits` do."""
    return not OUTPUT_WORDS.isdisjoint(words(name))


def is_auxiliary(name: str) -> bool:
    """Return whether a file or sheet with this name holds documentation or logs, and no data."""
    return any(joint.join(words(name)) in DOCUMENTS | _BY_PRODUCTS for joint in ("_", ""))


def natural_key(name: str) -> list[tuple[int, float, str]]:
    """Return a sort key that puts `2` before `10`, and `Party 2` before `Party 10`."""
    if re.fullmatch(r"-?\d{1,15}(\.\d+)?", name):
        return [(0, float(name), name)]
    pieces = re.findall(r"\d+|\D+", name)
    return [(0, float(piece), piece) if piece.isdecimal() else (1, 0, piece) for piece in pieces]

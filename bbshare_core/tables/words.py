"""What the name of a column says about its content."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile
from typing import Literal

Meaning = Literal[
    "id", "key", "index", "party", "truth", "label", "prediction", "score", "confidence", "aside"
]


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SCORE = vocabulary(
    "p pr prob probs proba probas probability probabilities score scores logit logits logprob "
    "logprobs logp likelihood posterior posteriors softmax sigmoid distribution pct percent"
)
_CONFIDENCE = vocabulary("confidence conf certainty")
_PREDICTION = vocabulary(
    "pred preds predict predicted prediction predictions ypred yhat hat response scored "
    "output outputs guess argmax"
)
_TRUTH = vocabulary("true truth ytrue actual actuals gold gt obs observed groundtruth")
_LABEL = vocabulary("label labels target targets class y ytest outcome category reference")
_FILLER = vocabulary("test val valid validation name id ids idx index value real correct expected")
_WHOLE_NAMES: dict[Meaning, frozenset[str]] = {
    "id": vocabulary("id ids case case_id case_ids caseid"),
    "index": vocabulary("index idx row rows row_index row_id rowid rownames inst unnamed_0"),
    "key": vocabulary(
        "key uid uuid sample instance example record file files filename filenames file_name "
        "fname path image img image_name image_path name patient subject"
    ),
    "party": vocabulary(
        "party party_name party_id model model_name model_id classifier organisation "
        "organization org participant team client client_id wflow_id"
    ),
    "aside": vocabulary(
        "fold kfold fold_id resample split usage set weight weights sample_weight error correct "
        "is_correct entropy margin loss timestamp date time note notes comment comments config "
        "threshold rank epoch seed iter iteration"
    ),
}
_VALUE_WORDS = _SCORE | _CONFIDENCE | _PREDICTION
_SEPARATORS = "_ .:=/|([-"


def words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return re.findall(r"[^\W\d_]+|\d+", spaced.casefold())


@lru_cache(4096)
def meaning(name: str) -> Meaning | None:
    """A "label" may be a true or a predicted one; a "truth" is a true one."""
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
    squashed = "".join(parts)
    if found & {"id", "ids"} or re.fullmatch(r"(passenger|image|sample|customer|user)id", squashed):
        return "key"
    return None


def names_values(name: str) -> bool:
    """Whether the name speaks of a model's output, as `prob_cat` and `logits` do."""
    return not _VALUE_WORDS.isdisjoint(words(name))


@lru_cache(4096)
def split_name(name: str) -> tuple[str, str] | None:
    """('prob', 'cat') from `prob_cat`, `cat_prob` or `prob (cat)`; None from a bare name."""
    if match := re.fullmatch(r"(P) ?\([^=]+=(.+)\)(.*)", name):
        return match[1] + match[3], match[2]
    match = re.fullmatch(r"(.+?) ?[(\[](.+)[)\]]", name)
    if match and not _after_value_word(match[1]):
        return match[1], match[2]
    if match := re.fullmatch(r"(?i)(p|pred|proba?|score|logit)(\d+)", name):
        return match[1], match[2]
    if found := _after_value_word(name):
        return found
    match = re.fullmatch(r"(.+?)[_ .-]([^\W\d_]+)", name)
    return (match[2], match[1]) if match and match[2].casefold() in _VALUE_WORDS else None


def _after_value_word(name: str) -> tuple[str, str] | None:
    """Cut after the first run of words such as `predict_proba`."""
    cut = None
    for match in re.finditer(r"([^\W_]+)([_ .:=]+|-)(?=.)", name):
        if _VALUE_WORDS.issuperset(words(match[1])[-1:]):
            cut = match
        elif cut:
            break
    if cut is None or name[cut.end() :].casefold() in _VALUE_WORDS:
        return None
    return name[: cut.end(1)], name[cut.end() :]


def class_names(headers: Sequence[str]) -> tuple[str, ...] | None:
    """The classes that these columns stand for; None where the headers only count them."""
    numbered = [re.fullmatch(r"(?i)(?:V|X|_c|col|column|var)[ _]?(\d+)", h) for h in headers]
    if all(numbered):
        numbers = [int(match[1]) for match in numbered if match]
        if numbers in (list(range(1, len(headers) + 1)), list(range(len(headers)))):
            return None
    if not all(headers):
        return None
    splits = [split_name(header) for header in headers]
    stems = {split[0].casefold() if split else "" for split in splits}
    bracketed = len(headers) > 1 and all(header.endswith(")") for header in headers)
    if len(stems) == 1 and (stem := stems.pop()) and (bracketed or names_values(stem)):
        names = tuple(split[1] for split in splits if split)
        bare = tuple(re.sub(r"(?i)^(class|label)[_ ]?(?=\d+$)", "", name) for name in names)
        return bare if all(map(str.isdecimal, bare)) else names
    return tuple(headers)


def short_names(names: Sequence[str]) -> tuple[str, ...]:
    """The names without the words that all begin or end with: `class_1` and `X1` become `1`."""
    numbers = [re.fullmatch(r"([^\W\d_]+[_ ]?)(\d+)", name) for name in names]
    if all(numbers) and len({match[1] for match in numbers if match}) == 1:
        return tuple(match[2] for match in numbers if match)
    start, end = (len(affix) for affix in shared_affixes(names))
    short = tuple(name[start : len(name) - end] for name in names)
    return short if all(short) else tuple(names)


def shared_affixes(names: Sequence[str]) -> tuple[str, str]:
    """The whole words, with their separators, that all the names begin and end with."""
    if len(names) < 2:
        return "", ""
    prefix, suffix = _common_start(names), _common_start([name[::-1] for name in names])
    start = max(prefix.rfind(mark) for mark in _SEPARATORS) + 1
    end = max(suffix.rfind(mark) for mark in _SEPARATORS + ")]") + 1
    return prefix[:start], suffix[:end][::-1]


def _common_start(names: Sequence[str]) -> str:
    pairs = zip(min(names), max(names), strict=False)
    return "".join(first for first, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def model_name(affix: str) -> str:
    """'forest' from `forest_prob_`."""
    pieces = re.split(r"([_ .]+)", affix.strip(_SEPARATORS + ")]"))
    kept = "".join(piece for piece in pieces if piece.casefold() not in _VALUE_WORDS)
    return kept.strip(_SEPARATORS) or "".join(pieces)


def natural_key(name: str) -> list[tuple[int, float, str]]:
    """Sorts `2` before `10`, and `Party 2` before `Party 10`."""
    if re.fullmatch(r"-?\d{1,15}(\.\d+)?", name):
        return [(0, float(name), name)]
    return [
        (0, float(piece), piece) if piece.isdecimal() else (1, 0, piece)
        for piece in re.findall(r"\d+|\D+", name)
    ]

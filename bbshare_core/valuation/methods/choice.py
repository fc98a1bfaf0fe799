"""A user's choice of ensemble method, and the default when they make none."""

from dataclasses import dataclass, make_dataclass
from typing import Any

from bbshare_core.errors import check_choice
from bbshare_core.valuation.methods.base import EnsembleMethod, Settings
from bbshare_core.valuation.methods.registry import METHODS, SETTINGS
from bbshare_core.valuation.predictions import Predictions

DEFAULT = "learned"  # if there are enough labels

_Fields: Any = make_dataclass(
    "_Fields",
    [("name", str), *((s.name, type(s.default), s.default) for s in SETTINGS.values())],
    frozen=True,
)


@dataclass(frozen=True)
class Method(_Fields):  # type: ignore[misc]
    """An ensemble method by name, with settings as keywords: `Method("mwu", rounds=3)`.

    It has a field for every setting in the registry. Settings of other methods are kept but have
    no effect, so they are still there when the user switches back.
    """

    name: str

    def __post_init__(self) -> None:
        check_choice("method", self.name, METHODS)
        for name, setting in SETTINGS.items():
            setting.check(getattr(self, name))

    @property
    def definition(self) -> EnsembleMethod:
        """The registered object that describes and computes this method."""
        return METHODS[self.name]

    @property
    def settings(self) -> Settings:
        """The values of this method's own settings, by name."""
        return {setting.name: getattr(self, setting.name) for setting in self.definition.settings}

    @property
    def description(self) -> str:
        """The name with the settings in effect, as in "knowledge (threshold 0.9)"."""
        in_effect = self.definition.settings_in_effect(self.settings)
        values = ", ".join(f"{name} {value:g}" for name, value in in_effect.items())
        return f"{self.name} ({values})" if values else self.name


def default_method(predictions: Predictions, preferred: str = DEFAULT) -> Method:
    """Return the first of `preferred` and `learned` that has enough labels, or else `knowledge`."""
    for method in METHODS[preferred], METHODS[DEFAULT]:
        enough = predictions.label_count >= method.labels_wanted(predictions)
        if enough and not method.lacks(predictions):
            return Method(method.name)
    return Method("knowledge")


def usable_methods(predictions: Predictions) -> list[str]:
    """Return the names of the methods that can run with the labels in `predictions`."""
    return [name for name, m in METHODS.items() if not m.lacks(predictions)]

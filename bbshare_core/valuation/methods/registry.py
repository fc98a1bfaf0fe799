"""The list of ensemble methods. Pages, options and stored records all follow from it."""

from importlib import import_module

from bbshare_core.valuation.methods.base import EnsembleMethod

# Each class, by its module in this package, in the order in which the methods are shown.
_CLASSES = {
    "average": "Average",
    "majority": "Majority",
    "knowledge": "Knowledge",
    "mwu": "MultiplicativeWeights",
    "optimal": "Optimal",
    "learned.weights": "Learned",
    "skill.method": "Skill",
}
_METHODS: list[EnsembleMethod] = [
    getattr(import_module(f"{__package__}.{module}"), name)() for module, name in _CLASSES.items()
]
METHODS = {method.name: method for method in _METHODS}
# Two methods can share a setting by listing the same `Setting`.
SETTINGS = {setting.name: setting for method in _METHODS for setting in method.settings}

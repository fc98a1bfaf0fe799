"""In-memory caching for the expensive functions of predictions and ensembles."""

from collections.abc import Callable, Hashable
from threading import Condition, Lock
from typing import Any, ParamSpec, TypeVar

from cachetools import LRUCache, cached

_Args = ParamSpec("_Args")
_Result = TypeVar("_Result")


def cached_by_digest(
    capacity: int, size_of: Callable[[Any], int] | None = None, *, wait: bool = False
) -> Callable[[Callable[_Args, _Result]], Callable[_Args, _Result]]:
    """Return a decorator that keeps a function's most recent results, shared between threads.

    An argument that has a `digest` is identified by it, so equal predictions share one result.
    Callable arguments, such as a progress callback, are left out of the key.

    `capacity` is a number of results, or the total of `size_of(result)` if that is given. With
    `wait`, simultaneous calls with the same arguments wait for one computation.
    """
    condition = Condition() if wait else None
    return cached(LRUCache(capacity, size_of), _key, condition or Lock(), condition)


def is_cached(function: Any, *arguments: Hashable) -> bool:
    """Return whether a function that is `cached_by_digest` holds its result for `arguments`."""
    with function.cache_lock:
        return _key(*arguments) in function.cache


def _key(*arguments: Hashable, **keywords: Hashable) -> Hashable:
    given = (*arguments, *(keywords[name] for name in sorted(keywords)))
    return tuple(getattr(value, "digest", value) for value in given if not callable(value))

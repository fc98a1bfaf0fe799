"""Rendering the HTML templates."""

from datetime import UTC, datetime

from jinja2 import Environment, PackageLoader, StrictUndefined


def moment_text(seconds: float) -> str:
    """Write a time, given in seconds since 1970, so that it reads the same in every country."""
    moment = datetime.fromtimestamp(seconds, UTC)
    return f"{moment.day} {moment:%B %Y, %H:%M} UTC"


_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["moment"] = moment_text


def render(template: str, **values: object) -> bytes:
    """Return the named template as UTF-8, filled in with `values`, which are all escaped."""
    return _TEMPLATES.get_template(template).render(values).encode()


def macros(template: str, **values: object) -> object:
    """Return an object whose attributes are the named template's macros, which see `values`."""
    return _TEMPLATES.get_template(template).make_module(values)

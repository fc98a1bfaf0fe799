"""Rendering the HTML templates."""

from jinja2 import Environment, PackageLoader, StrictUndefined

_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(template: str, **values: object) -> bytes:
    """Return the named template as UTF-8, filled in with `values`, which are all escaped."""
    return _TEMPLATES.get_template(template).render(values).encode()

"""The HTML of all sites. Jinja escapes every value."""

import functools
import tomllib
import zlib
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from gui_gym.envs.web.sites.world import clock, money, short_date

_FOLDER = Path(__file__).parent


def render(template: str, **values: object) -> str:
    """Fill in a template of `pages/`."""
    return _environment().get_template(template).render(values)


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER / "pages"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {"money": money, "date": short_date, "clock": clock, "hue": _hue}
    environment.globals |= {"icon": _icon, "art": _art}
    return environment


@functools.cache
def _pictures() -> dict[str, Any]:
    return tomllib.loads((_FOLDER / "pictures.toml").read_text())


@functools.cache
def _icon(name: str) -> Markup:
    svg = Markup(
        '<svg class=icon viewBox="0 0 24 24" aria-hidden=true><path role=none d="{}"/></svg>'
    )
    return svg.format(_pictures()["icons"][name])


@functools.cache
def _art(kind: str, colour: str) -> Markup:
    layers = Markup().join(
        Markup('<path role=none class={} d="{}"/>').format(*layer)
        for layer in _pictures()["art"][kind].items()
    )
    svg = Markup('<svg class="art {}" viewBox="0 0 100 100" aria-hidden=true>{}</svg>')
    return svg.format(colour.lower(), layers)


def _hue(text: object) -> int:
    return zlib.crc32(str(text).encode()) % 360

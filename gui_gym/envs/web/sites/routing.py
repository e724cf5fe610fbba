"""From a request to the method that handles it. A method's annotations validate its arguments."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from typing import Annotated, Any, NamedTuple, get_origin

from pydantic import ConfigDict, Field, validate_call

Day = Annotated[date, Field(ge=date(2000, 1, 1), le=date(2099, 12, 31))]

_LIMITS = ConfigDict(str_max_length=2000)


class Shown(NamedTuple):
    """The answer to a GET: a template of the site, and the path of its place in the navigation."""

    template: str
    title: str
    section: str
    values: Mapping[str, object]


class Saved(NamedTuple):
    """The answer to a POST: a toast, and the address to show, by default the same as before."""

    toast: str
    then: str = ""


class RefusedError(Exception):
    """A site declines a form. The page stays as it is, and shows the message."""


class _Endpoint(NamedTuple):
    method: str
    path: re.Pattern[str]
    handler: Callable[..., Shown | Saved]
    parameters: Mapping[str, inspect.Parameter]


class Router:
    """One site's addresses. In a path, `{name}` stands for the argument of that name."""

    def __init__(self) -> None:
        self._endpoints: list[_Endpoint] = []

    def get[Handler: Callable[..., Any]](self, path: str) -> Callable[[Handler], Handler]:
        """Mark a method that shows a page. It must not change what checks compare."""
        return self._marker("GET", path)

    def post[Handler: Callable[..., Any]](self, path: str) -> Callable[[Handler], Handler]:
        """Mark a method that takes a form."""
        return self._marker("POST", path)

    def call(
        self, site: object, method: str, path: str, fields: Mapping[str, Sequence[str]]
    ) -> Shown | Saved | None:
        """Return what the handler does, or `None` if there is none. A blank field is absent."""
        for endpoint in self._endpoints:
            if endpoint.method == method and (match := endpoint.path.fullmatch(path)):
                arguments: dict[str, object] = {}
                for name, parameter in endpoint.parameters.items():
                    if texts := [text.strip() for text in fields.get(name, ()) if text.strip()]:
                        is_list = get_origin(parameter.annotation) is list
                        arguments[name] = texts if is_list else texts[0]
                return endpoint.handler(site, **arguments | match.groupdict())
        return None

    def _marker[Handler: Callable[..., Any]](
        self, method: str, path: str
    ) -> Callable[[Handler], Handler]:
        pattern = re.compile(re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", path))

        def mark(handler: Handler) -> Handler:
            _, *rest = inspect.signature(handler).parameters.items()
            checked = validate_call(config=_LIMITS)(handler)
            self._endpoints.append(_Endpoint(method, pattern, checked, dict(rest)))
            return handler

        return mark

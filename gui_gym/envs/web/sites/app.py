"""What all sites have in common: a look, a frame with navigation, and serving requests."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple
from urllib.parse import parse_qs, urlsplit

from pydantic import ValidationError

from gui_gym.controllers.browser import Folder, Request, Response
from gui_gym.envs.web.sites.rendering import render
from gui_gym.envs.web.sites.routing import RefusedError, Router, Saved, Shown
from gui_gym.envs.web.sites.tables import MissingRowError, Table
from gui_gym.envs.web.sites.world import World

_STATIC = Folder(Path(__file__).parent / "static")
_HUES = (18, 45, 150, 175, 205, 235, 260, 280, 305, 345)
_LOOKS = (
    ("light", "light", "light", "dark"),
    ("side", "side", "side flipped", "tabs", "tabs"),
    ("bar", "drawer"),
    ("plain", "inked", "coloured"),
    ("sharp", "soft", "round"),
    ("roomy", "compact"),
    ("sans", "sans", "serif"),
)
"""Classes of `site.css`. The seed picks one from each row."""


class Link(NamedTuple):
    """An entry of the navigation."""

    label: str
    path: str
    icon: str
    badge: int = 0
    search: str = ""
    """The label of the search box, if this place can be searched."""


class App(ABC):
    """One episode's copy of a site. It holds the state, and never learns what the task wants."""

    name: ClassVar[str]
    icon: ClassVar[str]
    router: ClassVar[Router]
    wording: ClassVar[Mapping[str, Sequence[str]]]
    """Synonyms, of which the seed picks one each. `{}` in a brand stands for a drawn name."""

    action: Link | None = None
    """The button in the header."""

    def __init__(self, world: World) -> None:
        draw = world.draw
        self.world = world
        self.origin = f"https://{self.name}.test"
        self.say = {key: draw.choice(texts) for key, texts in self.wording.items()}
        self.brand = self.say["brand"].format(draw.choice(world.projects))
        self.hue = draw.choice(_HUES)
        self.look = " ".join(draw.choice(row) for row in _LOOKS).split()
        self.neighbours: Sequence[App] = ()
        """The other sites that the episode can reach."""
        self._link_order = [0, *draw.sample(range(1, 5), 4)]

    @abstractmethod
    def links(self) -> Sequence[Link]:
        """Return up to five places, of which the first is the home page."""

    @property
    def tables(self) -> dict[str, Table[Any]]:
        """The whole state, by name."""
        return {name: each for name, each in vars(self).items() if isinstance(each, Table)}

    def __call__(self, request: Request) -> Response:
        if request.method != "POST":
            return self._show(request)
        form = parse_qs(request.body.decode(errors="replace"))
        try:
            saved = self.router.call(self, "POST", request.path, form)
        except RefusedError as refusal:
            return _refuse(str(refusal))
        except ValidationError as invalid:
            error = invalid.errors()[0]
            problem = "Fill this in" if error["type"] == "missing_argument" else error["msg"]
            return _refuse(f"{str(error['loc'][0]).capitalize()}: {problem}.")
        except MissingRowError:
            saved = None
        if not isinstance(saved, Saved):
            return _refuse("That no longer exists.")
        address = saved.then or form.get("here", ["/"])[0]
        shown = self._show(Request("GET", self.origin + address), saved.toast)
        return Response(shown.body, headers={"Content-Location": address})

    def _show(self, request: Request, toast: str = "") -> Response:
        query, status = parse_qs(urlsplit(request.url).query), 200
        try:
            shown = self.router.call(self, "GET", request.path, query)
        except MissingRowError, ValidationError:
            shown = None
        if not isinstance(shown, Shown):
            if (file := _STATIC(request)).status == 200:
                return file
            shown, status = Shown("", "Page not found", "", {}), 404
        links = self.links()
        searchable = [link for link in links if link.search]
        html = render(
            f"{self.name}/{shown.template}.html" if shown.template else "missing.html",
            site=self,
            title=shown.title,
            section=shown.section,
            links=[links[index] for index in self._link_order if index < len(links)],
            searched=next((s for s in searchable if s.path == shown.section), searchable[0]),
            query={name: texts[0] for name, texts in query.items()},
            toast=toast,
            **shown.values,
        )
        return Response(html.encode(), status, headers={"Cache-Control": "no-store"})


def _refuse(message: str) -> Response:
    return Response(message.encode(), 422, "text/plain; charset=utf-8")

"""The `eval` part of a WebArena task, checked when it is loaded."""

import json
import re
from collections.abc import Callable
from typing import Annotated, ClassVar, Literal, NamedTuple, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from gui_gym.config import unknown
from gui_gym.errors import ConfigError
from gui_gym.rewards.getters.spec import Spec, as_list

AGENTS_PAGE = "last"
IMPOSSIBLE = "N/A"

_CALL = re.compile(r"func:\s*(\w+)\((.*)\)")
_QUOTED = r"""['"]([\w.@+-]+)['"]"""
_ADDRESS_HELPERS = {
    "reddit_get_post_url": r"""['"]__last_url__['"]""",
    "shopping_get_latest_order_url": "",
}
_TEXT_HELPERS = {
    "gitlab_get_project_memeber_role": rf"__page__,\s*{_QUOTED}",
    "shopping_get_sku_latest_review_author": _QUOTED,
    "shopping_get_sku_latest_review_rating": _QUOTED,
}
"""The only names that may follow `func:`, with the form of their arguments."""


class Call(NamedTuple):
    """A `func:` text, which is parsed and never run."""

    name: str = ""
    argument: str = ""


def call_in(text: str, helpers: dict[str, str] = _ADDRESS_HELPERS | _TEXT_HELPERS) -> Call:
    """Parse a `func:` text. Any other gives a call without a name."""
    if not text.startswith("func:"):
        return Call()
    if not (call := _CALL.fullmatch(text)) or call[1] not in helpers:
        raise ConfigError(unknown("helper", call[1] if call else text, helpers))
    if not (arguments := re.fullmatch(helpers[call[1]], call[2].strip())):
        raise ConfigError(f"{call[1]} does not take the arguments {call[2]!r:.80}")
    return Call(call[1], *arguments.groups())


def alternatives(reference: str) -> list[str]:
    """Split a reference at its markers for "any one of these"."""
    return reference.split(" |OR| ")


def require_address(address: str) -> str:
    """Refuse what is neither a web address nor one that begins with a site's placeholder."""
    if not re.match(r"https?://|__[A-Z_]+__", address):
        raise ConfigError(f"{address!r:.80} must begin with http or a site, such as __GITLAB__")
    try:
        urlsplit(address)
    except ValueError as error:
        raise ConfigError(f"{address!r:.80} is not an address: {error}") from None
    return address


def _page(text: str) -> str:
    text = text.strip()
    is_named = text == AGENTS_PAGE or call_in(text, _ADDRESS_HELPERS).name
    return text if is_named else require_address(text)


def _locator(text: str) -> str:
    text = text.strip()
    is_script = text.startswith(("document.", "[...document."))
    if text and not is_script and not call_in(text, _TEXT_HELPERS).name:
        raise ConfigError("a locator is empty, or begins with document., [...document. or func:")
    return text


def _reference(text: str) -> str:
    if not all(each.strip(" \t\n'\"") for each in alternatives(text)):
        raise ConfigError("a reference must not be empty: saying nothing would pass")
    return text


Reference = Annotated[str, AfterValidator(_reference)]
References = Annotated[list[Reference], BeforeValidator(as_list)]


class Wanted(Spec):
    """What an answer or a page's text must be. All that is given must hold."""

    is_strict: ClassVar[bool] = True

    exact_match: Reference | None = None
    must_include: References = []  # noqa: RUF012
    must_exclude: References = []  # noqa: RUF012
    fuzzy_match: References = []  # noqa: RUF012

    @property
    def is_empty(self) -> bool:
        """Whether saying nothing would pass."""
        return not (self.exact_match or self.must_include or self.fuzzy_match)


class PageCheck(Spec):
    """One entry of `program_html`."""

    url: Annotated[str, AfterValidator(_page)]
    locator: Annotated[str, AfterValidator(_locator)] = ""
    prep_actions: Annotated[tuple[str, ...], BeforeValidator(as_list)] = ()
    required_contents: Wanted

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.required_contents.is_empty and not self.required_contents.must_exclude:
            raise ConfigError("required_contents is empty, so any page would pass")
        return self


class Evaluation(Spec):
    """A task's checks. Only those that `eval_types` names count."""

    eval_types: Annotated[
        list[Literal["string_match", "url_match", "program_html"]], BeforeValidator(as_list)
    ] = Field(min_length=1)
    reference_answers: Wanted = Wanted()
    reference_url: str = ""
    url_note: Literal["GOLD in PRED", "EXACT"] | None = None
    program_html: list[PageCheck] = []  # noqa: RUF012
    string_note: str = ""

    @model_validator(mode="after")
    def _check(self) -> Self:
        for kind, key, is_missing in (
            ("string_match", "reference_answers", self.reference_answers.is_empty),
            ("url_match", "reference_url", not self.reference_url),
            ("program_html", "program_html", not self.program_html),
        ):
            if kind in self.eval_types and is_missing:
                raise ConfigError(f"eval_types has {kind}, but {key} asks for nothing")
        if self.is_impossible and not self.string_note.strip():
            raise ConfigError(
                f"a task whose answer is {IMPOSSIBLE} needs the reason as string_note"
            )
        for address in self.addresses:
            require_address(address)
        return self

    @property
    def answer(self) -> Wanted | None:
        """What the agent must say, if anything."""
        return self.reference_answers if "string_match" in self.eval_types else None

    @property
    def addresses(self) -> list[str]:
        """Where the agent may end, if that matters."""
        return alternatives(self.reference_url) if "url_match" in self.eval_types else []

    @property
    def pages(self) -> list[PageCheck]:
        """What the sites must show."""
        return self.program_html if "program_html" in self.eval_types else []

    @property
    def is_impossible(self) -> bool:
        """Whether the right thing is to give up."""
        return self.answer is not None and self.answer.fuzzy_match == [IMPOSSIBLE]

    @property
    def needs_judge(self) -> bool:
        """Whether a model has to decide something."""
        wanted = [self.answer, *(check.required_contents for check in self.pages)]
        return any(each and each.fuzzy_match for each in wanted)

    def rewritten(self, rewrite: Callable[[str], str]) -> Self:
        """Return the checks after a change to their JSON."""
        text = self.model_dump_json(exclude_unset=True)
        changed = rewrite(text)
        return self if changed == text else self.model_validate(json.loads(changed))

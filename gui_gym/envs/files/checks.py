"""Checks as they are written in YAML: one thing to read, and what must be true of it."""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal, NamedTuple, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from gui_gym.controllers.android import Android
from gui_gym.envs.files.episode import look_at, memory_of
from gui_gym.envs.files.scoring import INFEASIBLE, MetricName, check_metric
from gui_gym.envs.files.steps import shell_line
from gui_gym.errors import ConfigError
from gui_gym.rewards import Guard, Milestone, State, answer_matches
from gui_gym.rewards.answers import parse_number
from gui_gym.rewards.getters import When, WrittenReading, system
from gui_gym.rewards.getters.downloads import GivenFile
from gui_gym.rewards.getters.look import as_text
from gui_gym.rewards.getters.spec import Spec, as_list
from gui_gym.rewards.judge import shared_judge
from gui_gym.rewards.metrics import METRICS

Place = Literal["page", "desktop", "vm", "device"]
PAGE_TEXT = "document.body.innerText"


def _compiles(pattern: str) -> str:
    try:
        re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise ConfigError(f"{pattern!r:.80} is not a regular expression: {error}") from None
    return pattern


Text = Annotated[str, Field(min_length=1)]
Pattern = Annotated[Text, AfterValidator(_compiles)]
CellName = Annotated[str, Field(pattern=r"^(.+\.)?[A-Za-z]{1,3}[0-9]{1,7}$")]
Checks = Annotated[list["Check"], BeforeValidator(as_list), Field(min_length=1)]


class Wanted(Spec):
    """An element, by whichever of these are given."""

    is_strict = True

    role: str | None = None
    name: str | None = None
    value: str | None = None
    state: str | None = None


class Check(Spec):
    """Holds if what it reads passes every test given. With no test, if that is there or true."""

    is_strict = True

    element: Wanted | None = None
    shows: Pattern | None = None
    screenshot: Text | None = None
    answer: int | float | Text | None = None
    url: Text | None = None
    script: Text | None = None
    document: Literal["text"] | None = None
    download: Text | None = None
    cell: CellName | None = None
    formula: CellName | None = None
    file: Text | None = None
    folder: Text | None = None
    window: Pattern | None = None
    command: Text | list[str] | None = None
    registry: Annotated[str, Field(pattern=r"^(HKCU|HKLM):?\\")] | None = None
    setting: Annotated[str, Field(pattern=r"^(system|secure|global)/\S+$")] | None = None
    getter: WrittenReading | None = None
    all_: Checks | None = None
    any_: Checks | None = None
    not_: Check | None = None

    at: Text | None = None
    equals: Any = None
    contains: Text | None = None
    matches: Pattern | None = None
    changed: bool | None = None
    metric: MetricName | None = None
    golden: GivenFile | None = None
    rules: dict[str, Any] | None = None
    options: dict[str, Any] = {}  # noqa: RUF012

    @property
    def kind(self) -> str:
        """What it reads."""
        return next(iter(self.model_fields_set & KINDS.keys()))

    @property
    def page_script(self) -> str | None:
        """What it asks of a page. A throw, as on a page without its element, reads as null."""
        if not (script := PAGE_TEXT if self.document else self.script):
            return None
        value = f"({script.strip().rstrip(';')}\n) ?? null"
        return f"(() => {{ try {{ return {value} }} catch {{ return null }} }})()"

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(kinds := sorted(self.model_fields_set & KINDS.keys())) != 1:
            known = ", ".join(name.rstrip("_") for name in KINDS)
            raise ConfigError(f"a check needs exactly one of {known}; this has {kinds or 'none'}")
        tests = self.model_fields_set & {"equals", "contains", "matches", "changed", "metric"}
        if tests and not KINDS[self.kind].has_value:
            raise ConfigError(f"`{self.kind.rstrip('_')}` is true or false, and takes no {tests}")
        if self.at and not self.page_script:
            raise ConfigError("`at` goes with `script` or `document`")
        if self.metric in (None, INFEASIBLE):
            if self.metric or self.golden or self.rules or self.options:
                raise ConfigError("`golden`, `rules` and `options` go with the name of a `metric`")
        else:
            check_metric(str(self.metric), self.options, bool(self.golden or self.rules))
        return self

    def __call__(self, state: State) -> bool:
        value = self._read(state)
        if self.changed is not None and self.changed != (value != self._first_value(state)):
            return False
        if self.equals is self.contains is self.matches is self.metric is None:
            return self.changed is not None or _is_there(self.kind, value)
        if value is None:
            return False
        return memory_of(state).latest(id(self), value, lambda: self._passes(value))

    def note(self, state: State) -> None:
        """Get ready at reset, so that a missing judge or file is not found out after the work."""
        if self.changed is not None:
            self._first_value(state)
        if self.screenshot:
            shared_judge()
        if self.golden:
            self.golden.read()

    def walk(self) -> Iterator[Check]:
        """Yield it and all the checks inside it."""
        yield self
        for each in [*(self.all_ or self.any_ or ()), *filter(None, [self.not_])]:
            yield from each.walk()

    def _first_value(self, state: State) -> Any:
        return memory_of(state).first(id(self), lambda: self._read(state))

    def _read(self, state: State) -> Any:
        if self.at:
            return state.controller.evaluate(self.page_script, self.at)
        return KINDS[self.kind].read(state, getattr(self, self.kind))

    def _passes(self, value: Any) -> bool:
        if self.metric:
            expected = self.golden.read() if self.golden else self.rules
            if METRICS[self.metric](value, expected, **self.options) < 1:
                return False
        value = as_text(value) if isinstance(value, bytes) else value
        is_list = isinstance(value, list)
        texts = list(map(str, value if is_list else [value]))
        return (
            (self.equals is None or _equal(value, self.equals))
            and (self.contains is None or self.contains in (texts if is_list else texts[0]))
            and (self.matches is None or any(re.search(self.matches, x, re.M) for x in texts))
        )


def _is_there(kind: str, value: object) -> bool:
    return value is not None if kind in ("file", "folder", "download") else bool(value)


def _equal(value: object, wanted: object) -> bool:
    """Text is compared without the space around it, and with a number as a number."""
    if isinstance(wanted, bool) or isinstance(value, bool):
        return str(value).strip().lower() == str(wanted).lower()
    if isinstance(value, str) and isinstance(wanted, int | float):
        return parse_number(value) is not None and answer_matches(value, wanted)
    if isinstance(value, int | float) and isinstance(wanted, str):
        return _equal(wanted, value)
    if isinstance(value, str) and isinstance(wanted, str):
        return value.strip() == wanted.strip()
    return value == wanted


def _has_element(state: State, wanted: Wanted) -> bool:
    return any(
        wanted.role in (None, each.role)
        and wanted.name in (None, each.name)
        and wanted.value in (None, each.value)
        and wanted.state in (None, *each.states)
        for each in state.elements
    )


def _shows(state: State, pattern: str) -> bool:
    return any(re.search(pattern, text) for x in state.elements for text in (x.name, x.value))


def _is_answer(state: State, wanted: float | str) -> bool:
    is_decimal = re.fullmatch(r"-?\d+\.\d+", str(wanted))
    return answer_matches(state.answer, Decimal(str(wanted)) if is_decimal else wanted)


def _is_at(state: State, wanted: str) -> bool:
    address = state.controller.url
    parts = urlsplit(address)
    return wanted in (address, parts.path, parts._replace(scheme="", netloc="").geturl())


def _probed(state: State, key: str) -> Any:
    return state.app.get(key) if isinstance(state.app, dict) else None


def _cell(index: int) -> Callable[[State, str], Any]:
    return lambda state, name: (_probed(state, name) or (None, None))[index]


def _in_home(path: str) -> str:
    return path if re.match(r"[/\\~%$]|[A-Za-z]:", path) else f"~/{path}"


def _in_front(state: State, pattern: str) -> bool:
    look = look_at(state)
    return bool(re.search(pattern, [*look.once(look.guest.window_titles), ""][0], re.IGNORECASE))


def _device(state: State) -> Android | None:
    return getattr(state.controller, "android", None)


def device_path(path: str) -> str:
    """Return a path on an Android device, which starts from the shared storage."""
    return str(PurePosixPath("/sdcard", path))


def device_command(command: str | list[str]) -> list[str]:
    """Return a line of the device's shell, or a program and its arguments, as the latter."""
    return ["sh", "-c", command] if isinstance(command, str) else command


def _file(state: State, path: str) -> bytes | None:
    android = _device(state)
    return android.read_file(device_path(path)) if android else look_at(state).file(_in_home(path))


def _setting(state: State, name: str) -> str | None:
    namespace, _, key = name.partition("/")
    value: str | None = state.controller.android.settings(namespace).get(key)
    return value


def _printed(state: State, command: str | list[str]) -> str:
    if android := _device(state):
        return android.printed(*device_command(command))
    how = shell_line(command) if isinstance(command, str) else {"command": command}
    return system.printed("stdout")(look_at(state), **how)


class Kind(NamedTuple):
    """Something that a check can read, and where."""

    read: Callable[[State, Any], Any]
    places: tuple[Place, ...] = ("page", "desktop", "vm", "device")
    has_value: bool = False


KINDS = {
    "element": Kind(_has_element),
    "shows": Kind(_shows),
    "screenshot": Kind(lambda state, statement: shared_judge().sees(state.screenshot, statement)),
    "answer": Kind(_is_answer),
    "url": Kind(_is_at, ("page",)),
    "script": Kind(_probed, ("page",), True),
    "document": Kind(_probed, ("page", "desktop"), True),
    "download": Kind(lambda state, name: state.controller.downloads.get(name), ("page",), True),
    "cell": Kind(_cell(0), ("desktop",), True),
    "formula": Kind(_cell(1), ("desktop",), True),
    "file": Kind(_file, ("desktop", "vm", "device"), True),
    "folder": Kind(lambda state, x: look_at(state).names(_in_home(x)), ("desktop", "vm"), True),
    "window": Kind(_in_front, ("desktop", "vm")),
    "command": Kind(_printed, ("vm", "device"), True),
    "setting": Kind(_setting, ("device",), True),
    "registry": Kind(lambda state, path: system.registry(look_at(state), path), ("vm",), True),
    "getter": Kind(lambda state, reading: reading(look_at(state)), ("vm",), True),
    "all_": Kind(lambda state, checks: all(each(state) for each in checks)),
    "any_": Kind(lambda state, checks: any(each(state) for each in checks)),
    "not_": Kind(lambda state, check: not check(state)),
}


class NamedCheck(Check):
    """A milestone or a guard, which is checked at every step."""

    name: Annotated[Text, AfterValidator(lambda name: name.replace(",", ""))]
    weight: float = Field(1, gt=0)
    sticky: bool = False

    @model_validator(mode="after")
    def _only_reads(self) -> Self:
        for each in self.walk():
            if each.getter and each.getter.when == When.END:
                raise ConfigError(f"{each.getter.type} can be read only at the end of an episode")
        return self

    def as_milestone(self) -> Milestone:
        """Return it as a milestone."""
        return Milestone(self.name, self, self.weight, self.sticky)

    def as_guard(self) -> Guard:
        """Return it as a guard."""
        return Guard(self.name, self)


class Checklist(Spec):
    """What a task is judged by, or what is added to an imported task's own evaluator."""

    success: Annotated[list[Check], BeforeValidator(as_list)] = []  # noqa: RUF012
    milestones: list[NamedCheck] = []  # noqa: RUF012
    guards: list[NamedCheck] = []  # noqa: RUF012

    def walk(self) -> Iterator[Check]:
        """Yield every check."""
        for check in (*self.success, *self.milestones, *self.guards):
            yield from check.walk()

    def succeeds(self, state: State) -> bool:
        """Whether all of `success` holds."""
        return all(check(state) for check in self.success)

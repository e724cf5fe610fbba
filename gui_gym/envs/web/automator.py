"""Web-automator specs: a JSON list of inputs, and of the JSON that each should produce."""

import itertools
import json
import re
from dataclasses import dataclass
from typing import Any, NoReturn

from pydantic import TypeAdapter, field_validator, model_validator

from gui_gym.controllers.browser.sites import origin_of
from gui_gym.elements import Size
from gui_gym.envs.files.source import TaskFile
from gui_gym.envs.task import Task
from gui_gym.envs.web.live import LiveController
from gui_gym.errors import ConfigError, ServiceError, SetupError
from gui_gym.rewards import State
from gui_gym.rewards.getters.spec import Spec, as_list, plain
from gui_gym.rewards.webarena.reading import visit
from gui_gym.settings import Settings
from gui_gym.yaml_files import require_modest

_ADDRESS = re.compile(r"(\bURL:\s*)?(https?://[^\s<>\"“”]+)", re.IGNORECASE)


class AutomatorTask(Spec):
    """One entry of a spec."""

    id: int | str
    input: str
    expected_output: Any = None
    output_schema: Any = None
    auth: bool = False

    @model_validator(mode="wrap")
    @classmethod
    def _require_an_output(cls, data: Any, read: Any) -> Any:
        """It may be null, so the field cannot simply be required."""
        task = read(data)
        if "expectedoutput" not in map(plain, data):
            raise ConfigError("expected_output is missing")
        return task

    @field_validator("expected_output")
    @classmethod
    def _require_json(cls, expected: Any) -> Any:
        """Python reads `NaN`, which no output could equal."""
        return parse_output(json.dumps(expected))

    @field_validator("input")
    @classmethod
    def _require_words(cls, text: str) -> str:
        if not text.strip():
            raise ConfigError("this is empty")
        return text

    @property
    def schema_text(self) -> str:
        """The output schema as text, or nothing if there is none."""
        schema = self.output_schema or ""
        return schema if isinstance(schema, str) else json.dumps(schema, ensure_ascii=False)

    def is_met_by(self, output: Any) -> bool:
        """Whether parsed JSON is the expected output."""
        return _same(output, self.expected_output)


ENTRY, _ENTRIES = TypeAdapter(AutomatorTask), TypeAdapter(list[AutomatorTask])


def parse_output(text: str | bytes) -> Any:
    """Parse an agent's JSON, or raise `ValueError`."""
    try:
        output = json.loads(text, parse_constant=_refuse_constant)
        require_modest(output)
    except RecursionError:
        raise ValueError("it is nested too deep") from None
    return output


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"JSON has no {name}")


def _same(output: Any, expected: Any) -> bool:
    """Python's equality, except that it takes 1 for `true`."""
    if isinstance(output, dict) and isinstance(expected, dict):
        return output.keys() == expected.keys() and all(
            _same(value, expected[key]) for key, value in output.items()
        )
    if isinstance(output, list) and isinstance(expected, list):
        return len(output) == len(expected) and all(map(_same, output, expected, strict=True))
    return output == expected and isinstance(output, bool) == isinstance(expected, bool)


@dataclass(frozen=True)
class AutomatorStart:
    """The first of the addresses that an input names. The others can be reached too."""

    addresses: tuple[str, ...]
    needs_login: bool

    def make_controller(self, size: Size, settings: Settings) -> _Controller:
        return _Controller(size, settings)


class _Controller(LiveController[AutomatorStart]):
    def reset(self, start: AutomatorStart) -> None:
        login = self._settings.auth_file if start.needs_login else None
        if start.needs_login and not login:
            raise SetupError(
                "this task needs a login. "
                "Give a Playwright auth file as auth_file= (GUI_GYM_AUTH_FILE)"
            )
        self._open(*start.addresses[:1], origins=start.addresses, login=login)
        self._first = next(iter(start.addresses), None)
        self._require_up(None)

    def require_still_up(self) -> None:
        """Raise `ServiceError` if the first address no longer opens."""
        self._require_up(self._first)

    def _require_up(self, hidden: str | None) -> None:
        if self._first and (status := visit(self.browser, hidden).status) >= 500:
            raise ServiceError(f"{self._first} answers with status {status}")


def recognises(file: TaskFile) -> bool:
    """Whether a file is meant as such a spec, even if a task lacks a part."""
    entries = [set(map(plain, each)) for each in as_list(file.data) if isinstance(each, dict)]
    return any("expectedoutput" in keys or keys >= {"id", "input"} for keys in entries)


def load(file: TaskFile) -> list[Task]:
    """Read the tasks. An id that comes again gets a number."""
    entries = file.validate(_ENTRIES, as_list(file.data))
    ids = {str(entry.id) for entry in entries}
    numbers: dict[str, Any] = {}
    tasks = []
    for entry in entries:
        name = str(entry.id)
        if name in numbers:
            name = next(x for number in numbers[name] if (x := f"{entry.id}-{number}") not in ids)
        numbers.setdefault(str(entry.id), itertools.count(2))
        tasks.append(_task(entry, name))
    return tasks


def _task(entry: AutomatorTask, name: str) -> Task:
    def score(state: State) -> float:
        state.controller.require_still_up()
        if state.answer and state.answer == entry.expected_output:
            return 1.0
        try:
            return float(entry.is_met_by(parse_output(state.answer)))
        except ValueError:
            return 0.0

    form = f", in this form: {entry.schema_text}" if entry.schema_text else "."
    return Task(
        name=name,
        start=AutomatorStart(_addresses_in(entry.input), entry.auth),
        instruction=f"{entry.input.strip()}\n\nGive the result as your answer, as JSON{form}",
        evaluator=score,
        judges_fail=True,  # Giving up scores 0, unless the site is down.
    )


def _addresses_in(text: str) -> tuple[str, ...]:
    """One that follows `URL:` comes first."""
    found = sorted(_ADDRESS.findall(text), key=lambda match: not match[0])
    return tuple(filter(origin_of, (_without_punctuation(address) for _, address in found)))


def _without_punctuation(address: str) -> str:
    """Drop what belongs to the sentence. A bracket that the address opened is its own."""
    address = address.rstrip(".,;:!?'`\u2019")
    for opening, closing in ("()", "[]"):
        if address.count(closing) > address.count(opening):
            address = address.removesuffix(closing)
    return address.rstrip(".,;:!?'`\u2019")

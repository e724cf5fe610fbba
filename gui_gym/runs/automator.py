"""Running an outside web automator on a spec, one process for each task."""

import contextlib
import json
import math
import os
import re
import selectors
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from gui_gym.envs.files.source import TaskFile
from gui_gym.envs.web import automator as specs
from gui_gym.errors import ConfigError
from gui_gym.rewards.getters.spec import as_list

MOST_OUTPUT_BYTES = 1 << 20

_QUOTED_CHARACTERS = 500
_POLL_SECONDS = 0.05
_SHORTEST_SECRET = 4
_PUBLIC_KEYS = ("name", "domain", "path", "origin", "sameSite")
"""What a Playwright auth file says about its secrets."""

# Its standard input closes however we end, even on SIGKILL, and the process group then ends too.
_LAUNCH = """
exec 3<&0 </dev/null
(read _ <&3; kill -s KILL 0) >/dev/null 2>&1 &
exec "$@" 3<&-
"""

Failure = dict[str, Any]


class Outcome(NamedTuple):
    """A run's report, and the file that holds it."""

    report: dict[str, Any]
    path: Path


def run_automator(
    program: str,
    spec: Path,
    auth_file: Path | None = None,
    *,
    time_limit: float,
    reports: Path = Path("reports"),
    on_result: Callable[[str, Failure | None], object] = lambda *_: None,
) -> Outcome:
    """Run every task, and write the report. `on_result` hears each id, and how it failed.

    A task that cannot be read, run or parsed fails, and the run goes on.
    """
    file = TaskFile(spec)
    if not specs.recognises(file):
        file.refuse("a spec is a JSON list of tasks, each with id, input and expected_output")
    runner = _Runner(program, file, auth_file, time_limit)
    path = reports / f"{datetime.now().isoformat()}.txt"
    entries = as_list(file.data)
    report: dict[str, Any] = {"total_tasks": len(entries), "passed_tasks": 0, "failed_tasks": []}
    _write(report, path)
    for entry in entries:
        failure = runner.secrets.hidden_in(runner.attempt(entry))
        report["passed_tasks"] += not failure
        report["failed_tasks"] += [failure] if failure else []
        _write(report, path)
        on_result(str(_failure(entry)["id"]), failure)
    return Outcome(report, path)


def _write(report: dict[str, Any], path: Path) -> None:
    """After each task, so that a run that is stopped keeps what it found."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".new").write_text(json.dumps(report, indent=4))
        path.with_suffix(".new").replace(path)
    except OSError as error:
        raise ConfigError(f"cannot write a report in {path.parent}: {error.strerror}") from None


def _failure(entry: Any, **found: Any) -> Failure:
    given = entry if isinstance(entry, dict) else {}
    with contextlib.suppress(ValueError):
        given = dict(specs.ENTRY.validate_python(entry))
    return {
        "id": given.get("id"),
        "description": given.get("input"),
        "expected_output": given.get("expected_output"),
        "actual_output": None,
        **found,
    }


class _Runner:
    def __init__(
        self, program: str, file: TaskFile, auth_file: Path | None, time_limit: float
    ) -> None:
        if not (found := shutil.which(os.path.expanduser(program))):  # noqa: PTH111 - keeps `./`
            raise ConfigError(
                f"{program!r} is not a program. Give its path, such as ./automator.py, "
                "and make it executable with chmod +x"
            )
        if not time_limit > 0:
            raise ConfigError(f"the time limit must be above 0 seconds, got {time_limit}")
        self._program, self._file, self._time_limit = str(Path(found).absolute()), file, time_limit
        self._auth_file = auth_file and auth_file.expanduser().absolute()
        self.secrets = _Secrets()
        try:
            self.secrets.learn(self._auth_file)
        except OSError as error:
            raise ConfigError(f"the auth file {auth_file}: {error.strerror}") from None

    def attempt(self, entry: Any) -> Failure | None:
        """Run one task. Returns nothing if it passed."""
        try:
            task = self._file.validate(specs.ENTRY, entry)
        except ConfigError as error:
            return _failure(entry, error=str(error))
        login = self._auth_file if task.auth else None
        command = [self._program, "-i", task.input]
        command += ["-o", task.schema_text] if task.schema_text else []
        command += ["--auth", str(login)] if login else []
        try:
            ended = _run(command, self._time_limit)
        except (OSError, ValueError) as error:
            return _failure(entry, error=f"the program could not be started: {error}")
        with contextlib.suppress(OSError):
            self.secrets.learn(login)  # The program may have renewed them.
        if not (problem := ended.problem):
            try:
                output = specs.parse_output(ended.stdout)
                return None if task.is_met_by(output) else _failure(entry, actual_output=output)
            except ValueError as error:
                problem = f"its output is not JSON ({error}); exit status {ended.status}"
        # Logs hold secrets in forms that no search would find, such as a header's base64.
        quoted = {} if login else {"stdout": ended.stdout, "stderr": ended.stderr}
        return _failure(entry, error=problem, **{k: self._end_of(v) for k, v in quoted.items()})

    def _end_of(self, printed: bytes) -> str:
        return str(self.secrets.hidden_in(printed.decode(errors="replace")))[-_QUOTED_CHARACTERS:]


class _Ended(NamedTuple):
    stdout: bytes
    stderr: bytes
    status: int
    problem: str
    """Why we ended it, if we did."""


def _run(command: Sequence[str], time_limit: float) -> _Ended:
    pipe = subprocess.PIPE
    launch = ["/bin/sh", "-c", _LAUNCH, "gui-gym", *command]
    stdout, stderr = bytearray(), bytearray()
    with subprocess.Popen(launch, 0, None, pipe, pipe, pipe, start_new_session=True) as process:
        try:
            problem = _collect(process, stdout, stderr, time_limit)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    return _Ended(bytes(stdout), bytes(stderr), process.returncode, problem)


def _collect(
    process: subprocess.Popen[bytes], stdout: bytearray, stderr: bytearray, time_limit: float
) -> str:
    """Read until the program exits, and not until its pipes close: a child may hold them open."""
    assert process.stdout
    assert process.stderr
    deadline = time.monotonic() + time_limit
    with selectors.DefaultSelector() as selector:
        selector.register(process.stdout, selectors.EVENT_READ, stdout)
        selector.register(process.stderr, selectors.EVENT_READ, stderr)
        while True:
            has_exited = process.poll() is not None
            for key, _ in selector.select(0 if has_exited else _POLL_SECONDS):
                if not (chunk := os.read(key.fd, MOST_OUTPUT_BYTES)):
                    selector.unregister(key.fd)
                key.data.extend(chunk)
            del stderr[:-MOST_OUTPUT_BYTES]
            if len(stdout) > MOST_OUTPUT_BYTES:
                return f"it printed over {MOST_OUTPUT_BYTES >> 20} MB"
            if has_exited:
                return ""
            if time.monotonic() > deadline:
                return f"it took over {time_limit:g} s"


class _Secrets:
    """The values in an auth file, which has no set format."""

    def __init__(self) -> None:
        self._values: set[str] = set()

    def learn(self, auth_file: Path | None) -> None:
        if not auth_file or auth_file.is_dir():
            return
        text = auth_file.read_text("utf-8-sig", errors="replace")
        forms = {
            form
            for value in _values_in(text)
            for form in (value, quote(value, safe=""), unquote(value), json.dumps(value)[1:-1])
        }
        self._values |= {form for form in forms if len(form) >= _SHORTEST_SECRET}

    def hidden_in(self, value: Any, *, is_ours: bool = True) -> Any:
        """Return JSON with each secret replaced. The keys of the outermost object are ours."""
        if isinstance(value, list):
            return [self.hidden_in(each, is_ours=False) for each in value]
        if isinstance(value, dict):
            return {
                key if is_ours else self.hidden_in(key): self.hidden_in(each, is_ours=False)
                for key, each in value.items()
            }
        if value is None or isinstance(value, bool):
            return value
        text = str(value)
        for secret in sorted((x for x in self._values if x in text), key=len, reverse=True):
            text = text.replace(secret, "[secret]")
        is_json = not isinstance(value, float) or math.isfinite(value)
        return value if is_json and text == str(value) else text


def _values_in(data: Any) -> Iterator[str]:
    if isinstance(data, dict):
        yield from _values_in([each for key, each in data.items() if key not in _PUBLIC_KEYS])
    elif isinstance(data, list):
        for each in data:
            yield from _values_in(each)
    elif isinstance(data, str):
        yield data
        try:
            inner = specs.parse_output(data)  # Pages store JSON as text.
        except ValueError:
            yield from re.split(r"[\s=:,;\"']+", data)
            yield from re.findall(r"[=:] *(.*\S)", data)
        else:
            yield from _values_in(inner)
    elif data is not None and not isinstance(data, bool):
        yield str(data)

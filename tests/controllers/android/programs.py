"""The test device's shell. It runs nothing on this machine, and rejects what it does not know."""

import base64
import hashlib
import re
import shlex
import sqlite3
from pathlib import PurePosixPath
from typing import NamedTuple

from tests.controllers.android import apps

MAIN = ["-a", "android.intent.action.MAIN", "-c", "android.intent.category.LAUNCHER"]
_QUOTED = re.compile(r"""'[^']*'|"'\"""")
_PLAIN = re.compile(r"[\w@%+=:,./ -]*", re.ASCII)
_CRASH = "\nException occurred while executing 'text':\njava.lang.NullPointerException\n"


class Result(NamedTuple):
    stdout: str = ""
    stderr: str = ""
    status: int = 0


class UnknownCommandError(Exception):
    pass


def words_of(line):
    """Split a line in which a real shell would find nothing to expand, redirect or chain."""
    if not _PLAIN.fullmatch(_QUOTED.sub("", line)):
        raise UnknownCommandError
    return shlex.split(line)


def run(phone, words, is_root=False):
    result = PROGRAMS.get(words[0], _unknown)(phone, words[1:], is_root)
    return result if isinstance(result, Result) else Result(result or "")


def _unknown(*_):
    raise UnknownCommandError


def _su(phone, words, _):
    if not phone.has_root:
        return Result("", "/system/bin/sh: su: inaccessible or not found\n", 127)
    return run(phone, words[1:], True) if words[0] == "0" else _unknown()


def _input(phone, words, _):
    match words:
        case ["text", text] if text.isascii():
            phone.enter(text.replace("%s", " "))
        case ["text", _]:
            return Result("", _CRASH, 255)
        case ["tap", x, y]:
            phone.tap(int(x), int(y))
        case ["swipe", *numbers] if len(numbers) == 5:
            phone.swipes.append(tuple(map(int, numbers)))
        case ["keyevent", code]:
            phone.press(int(code))
        case ["keycombination", "113", code] if int(phone.properties["ro.build.version.sdk"]) >= 33:
            phone.press(int(code), has_ctrl=True)
        case _:
            _unknown()
    return None


def _settings(phone, words, _):
    values = phone.values[words[1]]
    match [words[0], *words[2:]]:
        case ["list"]:
            return "".join(f"{key}={value}\n" for key, value in values.items())
        case ["get", key]:
            return f"{values.get(key, 'null')}\n"
        case ["put", key, value]:
            values[key] = value
        case ["delete", key]:
            return f"Deleted {int(values.pop(key, None) is not None)} rows\n"
        case _:
            _unknown()
    return None


def _switch(phone, key, state):
    phone.values["global"][key] = {"enable": "1", "disable": "0"}[state]


def _cmd(phone, words, _):
    match words:
        case ["package", "query-activities", "--brief", *intent] if intent == MAIN:
            found = (
                f"  Activity #{number}:\n    priority=0 match=0x108000\n    {package}/{activity}\n"
                for number, (package, (activity, _)) in enumerate(phone.apps.items())
            )
            return f"{len(phone.apps)} activities found:\n{''.join(found)}"
        case ["connectivity", "airplane-mode", state]:
            radios = phone.values["global"]
            for key, paused in (("wifi_on", "3"), ("bluetooth_on", "2")):
                change = {"1": paused} if state == "enable" else {paused: "1"}
                radios[key] = change.get(radios[key], radios[key])
            return _switch(phone, "airplane_mode_on", state)
    return _unknown()


def _am(phone, words, _):
    match words:
        case ["force-stop", package]:
            return phone.stop(package)
        case ["start", "-W", *intent, "-f", _, "-n", component] if intent == MAIN:
            package, activity = component.split("/")
            if phone.apps.get(package, [None])[0] != activity:
                return Result("Starting: Intent\n", "Error: Activity class does not exist.\n")
            phone.open(package)
            return "Starting: Intent\nStatus: ok\nComplete\n"
        case ["start", "-W", "-n", apps.HTML_VIEWER, "-d", page] if "<textarea" in page:
            phone.stop(apps.NOTES)
            phone.open(apps.NOTES)
            return "Starting: Intent\nStatus: ok\nComplete\n"
        case ["start", "-W", "-a", "android.intent.action.SET_ALARM", "-p", apps.CLOCK, *extras]:
            names = (name.rpartition(".")[2] for name in extras[1::3])
            given = dict(zip(names, extras[2::3], strict=True))
            phone.database.execute(
                "INSERT INTO alarm_templates VALUES (NULL, ?, ?, 0, 1, 1, ?)",
                (int(given["HOUR"]), int(given["MINUTES"]), given["MESSAGE"]),
            )
            return "Starting: Intent\nStatus: ok\nComplete\n"
    return _unknown()


def _pm(phone, words, _):
    match words:
        case ["clear", package] if package in (*phone.apps, *apps.ERASED_WITH):
            phone.stop(package)
            phone.database.executescript(apps.ERASED_WITH.get(package, ""))
            return "Success\n"
        case ["clear", _]:
            return Result("", "Failed\n", 1)
    return _unknown()


def _content(phone, words, _):
    """A provider's error comes with status 0, and no value is escaped."""
    pairs = list(zip(words[1::2], words[2::2], strict=True))
    options = dict(pairs)
    binds = [value.split(":", 2) for key, value in pairs if key == "--bind"]
    values = {name: int(value) if kind == "i" else value for name, kind, value in binds}
    table, where = apps.TABLES.get(options["--uri"]), options.get("--where", "1")
    columns = options.get("--projection", "").split(":")
    statement = {
        "query": f"SELECT {', '.join(columns)} FROM {table} WHERE {where}",
        "insert": f"INSERT INTO {table} ({', '.join(values)}) VALUES (:{', :'.join(values)})",
        "update": f"UPDATE {table} SET {', '.join(f'{x} = :{x}' for x in values)} WHERE {where}",
        "delete": f"DELETE FROM {table} WHERE {where}",
    }[words[0]]
    try:
        rows = phone.database.execute(statement, values).fetchall()
    except sqlite3.Error as error:
        return Result("", f"Error while accessing provider:{options['--uri']}\n{error}\n")
    if words[0] != "query":
        orphans = "raw_contact_id NOT IN (SELECT _id FROM raw_contacts)"
        phone.database.execute(f"DELETE FROM data WHERE {orphans}")
        return None
    cells = (zip(columns, row, strict=True) for row in rows)
    lines = (", ".join(f"{k}={'NULL' if v is None else v}" for k, v in row) for row in cells)
    return "".join(f"Row: {n} {line}\n" for n, line in enumerate(lines)) or "No result found.\n"


def _sqlite(phone, words, is_root):
    *flags, path, script = words
    if not is_root or path not in (apps.ALARMS, apps.MESSAGES) or flags not in ([], ["-readonly"]):
        return Result("", f'Error: unable to open database "{path}"\n', 1)
    try:
        rows = [row for each in script.split(";") for row in phone.database.execute(each)]
    except sqlite3.Error as error:
        return Result("", f"Error: {error}\n", 1)
    return "".join("|".join(map(str, row)) + "\n" for row in rows)


def _test(phone, words, _):
    tables = [name for (name,) in phone.database.execute("SELECT name FROM sqlite_master")]
    has_alarms = words[1] == apps.ALARMS and "alarm_templates" in tables
    return Result(status=int(phone.files.get(words[1]) is None and not has_alarms))


def _below(phone, root):
    return [path for path in phone.files if PurePosixPath(path).is_relative_to(root)]


def _missing(path):
    return Result("", f"{path}: No such file or directory\n", 1)


def _find(phone, words, _):
    if words[1:] != ["-exec", "stat", "-c", "%A %s %n", "{}", "+"]:
        _unknown()
    files = ((path, phone.files[path]) for path in _below(phone, words[0]))
    lines = (
        f"drwxrws--- 4096 {path}\n" if content is None else f"-rw-rw---- {len(content)} {path}\n"
        for path, content in files
    )
    return "".join(lines) or _missing(words[0])


def _rm(phone, words, _):
    if words[0] not in ("-f", "-rf"):
        _unknown()
    for path in _below(phone, words[1]):
        del phone.files[path]


def _cp(phone, words, _):
    phone.write(words[1], phone.files[words[0]])


def _mv(phone, words, _):
    phone.write(words[1], phone.files.pop(words[0]))


def _with_file(print_):
    def program(phone, words, _):
        content = phone.files.get(words[0])
        return _missing(words[0]) if content is None else print_(content)

    return program


def _uiautomator(phone, words, _):
    if phone.has_server:
        return Result("", "Killed\n", 137)
    phone.write(words[1], phone.dump(by_server=False).encode())
    return f"UI hierchary dumped to: {words[1]}\n"


def _dumpsys(phone, words, _):
    focus = "NotificationShade" if phone.is_locked else f"{phone.package}/.Main"
    showing = f"  isKeyguardShowing={str(phone.is_locked).lower()}\n"
    return (
        f"  mCurrentFocus=Window{{1 u0 {focus}}}\n{showing}" if words == ["window"] else _unknown()
    )


PROGRAMS = {
    "am": _am,
    "base64": _with_file(lambda content: base64.encodebytes(content).decode()),
    "cat": _with_file(bytes.decode),
    "cmd": _cmd,
    "content": _content,
    "cp": _cp,
    "date": lambda _, words, is_root: None if is_root else _unknown(),
    "dumpsys": _dumpsys,
    "find": _find,
    "getprop": lambda phone, words, _: f"{phone.properties.get(words[0], '')}\n",
    "id": lambda _, words, is_root: "0\n" if is_root else "2000\n",
    "input": _input,
    "mkdir": lambda phone, words, _: phone.write(words[-1], None),
    "mv": _mv,
    "pm": _pm,
    "rm": _rm,
    "setprop": lambda phone, words, _: phone.properties.update([words]),
    "settings": _settings,
    "sh": lambda phone, words, is_root: run(phone, words_of(words[1]), is_root),
    "sha1sum": _with_file(lambda content: f"{hashlib.sha1(content).hexdigest()}  -\n"),
    "sqlite3": _sqlite,
    "stat": lambda _, words, __: None if words == ["/sdcard/Android"] else _unknown(),
    "su": _su,
    "svc": lambda phone, words, _: _switch(phone, f"{words[0]}_on", words[1]),
    "test": _test,
    "uiautomator": _uiautomator,
    "wm": lambda _, words, __: None if words == ["dismiss-keyguard"] else _unknown(),
}

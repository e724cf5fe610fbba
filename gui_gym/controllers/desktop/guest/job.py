"""Answers the controller on LibreOffice's UI thread, one line of JSON for each line of JSON."""

import ctypes
import importlib
import json
import mmap
import os
import traceback
from collections.abc import Callable
from typing import Any

uno, unohelper = map(importlib.import_module, ("uno", "unohelper"))
atk, widgets = map(importlib.import_module, ("guest.atk", "guest.widgets"))

_LINE = 3
_G_IO_IN = 1
_Watch = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int, ctypes.c_int, ctypes.c_void_p)


def _map_clock() -> None:
    """Let libfaketime find the time in memory. Opening its file each time is a fifth of a step."""
    libc = ctypes.CDLL(None)
    libc.mmap.restype = ctypes.c_void_p
    with open(os.environ["FAKETIME_TIMESTAMP_FILE"], "rb") as file:  # noqa: PTH123
        variable = file.read().index(b"FAKETIME=")
        size, offset = ctypes.c_size_t(mmap.PAGESIZE), ctypes.c_long(0)
        address = libc.mmap(None, size, mmap.PROT_READ, mmap.MAP_SHARED, file.fileno(), offset)
    libc.putenv(ctypes.c_void_p(address + variable))


def _next_timer() -> int:
    """Return the milliseconds until the main loop has something to do, or -1 if it never will."""
    glib, priority, timeout = atk.GTK, ctypes.c_int(), ctypes.c_int()
    glib.g_main_context_default.restype = ctypes.c_void_p
    context = ctypes.c_void_p(glib.g_main_context_default())
    glib.g_main_context_prepare(context, ctypes.byref(priority))
    glib.g_main_context_query(context, priority, ctypes.byref(timeout), None, 0)
    return timeout.value


class _Server:
    def __init__(self, context: Any) -> None:
        self._desktop = context.getByName("/singletons/com.sun.star.frame.theDesktop")
        self._requests = os.fdopen(_LINE, "rb")
        self._replies = os.fdopen(_LINE, "wb", closefd=False)
        self._probe: Callable[[Any], object] | None = None
        self._document: Any = None
        self._watch = _Watch(self._answer)
        os.set_inheritable(_LINE, False)
        _map_clock()
        atk.GTK.g_unix_fd_add(_LINE, _G_IO_IN, self._watch, None)

    def _answer(self, *_: object) -> bool:
        if not (line := self._requests.readline()):
            return False
        try:
            reply = json.dumps(self._reply(**json.loads(line)), ensure_ascii=False, allow_nan=False)
        except Exception:  # noqa: BLE001 (the controller raises it)
            reply = json.dumps({"error": traceback.format_exc()})
        self._replies.write(reply.encode(errors="replace") + b"\n")
        self._replies.flush()
        return True

    def _reply(self, source: str | None = None, tree: bool | None = None) -> dict[str, object]:
        if source is None and tree is None:
            return {"next_timer": _next_timer()}
        try:
            if source is not None:
                return self._load(source)
            if self._probe and not self._find_document():
                return {"closed": True}
            app = self._probe(self._document) if self._probe else None
        except Exception:  # noqa: BLE001 (the controller raises it)
            return {"probe_error": traceback.format_exc()}
        return {"app": app, "windows": widgets.windows(self._documents()) if tree else []}

    def _load(self, source: str) -> dict[str, object]:
        if source:
            names: dict[str, Any] = {"__name__": "probe"}
            exec(compile(source, "<probe>", "exec"), names)
            self._probe = names["probe"]
        return {}

    def _documents(self) -> list[Any]:
        return [each for each in self._desktop.getComponents() if hasattr(each, "storeToURL")]

    def _find_document(self) -> bool:
        """Keep to the first document. Reloading it makes a new one, with the same address."""
        documents = self._documents()
        if self._document is None or self._document not in documents:
            is_first = self._document is None
            found = [each for each in documents if is_first or each.getURL() == self._address]
            if not found:
                return False
            self._document = found[0]
        self._address: str = self._document.getURL()
        return True


class Job(unohelper.Base, uno.getClass("com.sun.star.task.XJob")):  # type: ignore[name-defined,misc]
    """What LibreOffice runs as it starts."""

    server: _Server | None = None

    def __init__(self, context: Any) -> None:
        self._context = context

    def execute(self, _arguments: object) -> None:
        Job.server = Job.server or _Server(self._context)


g_ImplementationHelper = unohelper.ImplementationHelper()  # noqa: N816
g_ImplementationHelper.addImplementation(Job, "gui_gym.Job", ("gui_gym.Job",))

"""LibreOffice, read by the code in `guest/` that runs inside it."""

import re
import shutil
import socket
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import orjson

from gui_gym.controllers.desktop.application import Application
from gui_gym.controllers.desktop.clock import Clock
from gui_gym.controllers.desktop.programs import OFFICE
from gui_gym.controllers.desktop.registry import registry_layer
from gui_gym.controllers.desktop.sandbox import Sandbox
from gui_gym.controllers.desktop.tree import Window
from gui_gym.errors import ApplicationLostError, BackendError, TaskError

MOST_REPLY_BYTES = 64 << 20
"""The limit on a step's tree and the probe's result, as JSON. A tree is a thousandth of that."""

_GUEST = Path(__file__).with_name("guest")
_WORK_SLICE_MILLISECONDS = 20
"""LibreOffice updates its toolbars a slice at a time, with a timer this short between slices."""

_SERVICES = """\
<components xmlns="http://openoffice.org/2010/uno-components">
<component loader="com.sun.star.loader.Python" uri="file://{guest}/job.py">
<implementation name="gui_gym.Job"><service name="gui_gym.Job"/></implementation>
</component></components>"""


class Office:
    """Our line to it is a socket without a name, so no path leads the agent there."""

    def __init__(
        self, start: Application, sandbox: Sandbox, clock: Clock, timeout: float, cleanup: ExitStack
    ) -> None:
        self._probe = start.probe
        self._line, self._their_end = map(cleanup.enter_context, socket.socketpair())
        self._line.settimeout(timeout)
        self._replies = cleanup.enter_context(self._line.makefile("rb"))
        fixed, state = sandbox.inside("fixed"), sandbox.inside("state")
        _install(sandbox)
        layers = (
            *(f"{kind}:file://{OFFICE}/share/registry" for kind in ("xcsxcu", "res")),
            f"xcsxcu:file://{fixed}/registry",
            f"user:!file://{state}/office/user/registrymodifications.xcu",
        )
        document = f"{sandbox.inside('home')}/{start.opens}" if start.opens else f"--{start.name}"
        self.command: Sequence[str] = (
            *(f"{OFFICE}/program/soffice.bin", "--nologo", "--norestore", "--nolockcheck"),
            f"-env:UserInstallation=file://{state}/office",
            f"-env:CONFIGURATION_LAYERS={' '.join(layers)}",
            f"-env:URE_MORE_SERVICES=<file://{OFFICE}/program/services>* file://{fixed}/job.xml",
            *_text_import(start),
            document,
        )
        self.descriptors: Sequence[int] = [self._their_end.fileno()]
        self.variables = {
            **dict.fromkeys(("SAL_DISABLE_OPENCL", "SAL_DISABLEGL", "SAL_DISABLE_CUPS"), "1"),
            **dict.fromkeys(("NO_AT_BRIDGE", "PYTHONNOUSERSITE", "PYTHONSAFEPATH"), "1"),
            "DISABLE_EXTENSION_SYNCHRONIZATION": "1",
            "SAL_USE_VCLPLUGIN": "gtk3",
            "SAL_RAND_REPEATABLE": "1",
            "FAKETIME": clock.reading,  # Until guest/job.py maps the clock in its place.
            "PYTHONPATH": fixed,
            "LD_ORIGIN_PATH": f"{OFFICE}/program",  # The loader has no /proc to tell it.
        }

    def has_started(self) -> bool:
        self._their_end.close()
        return self._exchange(source=self._probe) is not None

    def is_working(self) -> bool:
        return 0 <= int(self._exchange()["next_timer"]) <= _WORK_SLICE_MILLISECONDS

    def look(self, tree: bool) -> tuple[Sequence[Window], Any]:
        reply = self._exchange(tree=tree)
        if reply.get("closed"):
            raise ApplicationLostError("the document was closed")
        return reply["windows"], reply["app"]

    def _exchange(self, **request: object) -> dict[str, Any]:
        self._line.sendall(orjson.dumps(request) + b"\n")
        line = self._replies.readline(MOST_REPLY_BYTES)
        if len(line) == MOST_REPLY_BYTES:
            raise TaskError(
                f"the probe returned over {MOST_REPLY_BYTES >> 20} MB. Have it read less"
            )
        if not line.endswith(b"\n"):
            raise ConnectionError("LibreOffice has ended")
        reply: dict[str, Any] = orjson.loads(line)
        if "probe_error" in reply:
            raise TaskError(f"the probe failed:\n{reply['probe_error']}")
        if "error" in reply:
            raise BackendError(f"LibreOffice could not be read:\n{reply['error']}")
        return reply


def _text_import(start: Application) -> list[str]:
    """Name the separator of a CSV file, or a dialog would ask for it."""
    if not start.opens or not start.opens.lower().endswith((".csv", ".tsv")):
        return []
    lines = start.files[start.opens][: 2**16].splitlines()[:50]
    # A decimal comma is on most lines of a file with semicolons, but seldom on more than they are.
    separator = max(b"\t;,|", key=lambda each: sum(each in line for line in lines))
    return [f"--infilter=Text - txt - csv (StarCalc):{separator},34,76"]


def _install(sandbox: Sandbox) -> None:
    """Make the profile look used: LibreOffice would otherwise fill it, and start a second time."""
    shutil.copytree(_GUEST, sandbox.folder / "fixed/guest", ignore=lambda *_: ["__pycache__"])
    services = _SERVICES.format(guest=f"{sandbox.inside('fixed')}/guest")
    (sandbox.folder / "fixed/job.xml").write_text(services)
    (sandbox.folder / "fixed/registry").mkdir()
    (sandbox.folder / "fixed/registry/gui-gym.xcd").write_bytes(registry_layer())
    user = sandbox.folder / "state/office/user"
    shutil.copytree(f"{OFFICE}/presets/config", user / "config")
    build = re.findall(r"(?m)^buildid=(.*)", Path(OFFICE, "program/versionrc").read_text())
    (user / "extensions").mkdir()
    (user / "extensions/buildid").write_text("".join(build))

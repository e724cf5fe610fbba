"""Taking a VM back to its clean state: a QEMU snapshot, or the user's own command."""

import asyncio
import contextlib
import os
import re
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable
from typing import Any

from qemu.qmp import ConnectError, QMPClient, QMPError

from gui_gym.background import in_background
from gui_gym.controllers.machines import UnreachableError, Vm
from gui_gym.controllers.vm.remote import PROBE_SECONDS, RemoteGuest
from gui_gym.errors import BackendError, SetupError
from gui_gym.settings import Settings

_POLL_SECONDS = 0.25


class Monitor:
    """QEMU's monitor. It serves one client at a time, so each call connects anew."""

    def __init__(self, address: str, timeout: float) -> None:
        self._address = address
        self._timeout = timeout

    def snapshots(self) -> list[str]:
        """Return the names of the snapshots that can be restored."""
        whole, *_ = self._command("info snapshots").partition("List of partial")
        return re.findall(r"^-- +(\S+)", whole, re.MULTILINE)

    def save(self, name: str) -> None:
        """Save memory and disks."""
        if refusal := self._refusal(f"savevm {name}"):
            raise SetupError(
                f"QEMU cannot save a snapshot: {refusal}. Every writable disk must be qcow2, "
                "and the firmware's variables too; or else give a reset_command"
            )

    def restore(self, name: str) -> None:
        """Go back to a snapshot, and run on from there."""
        # A failed `loadvm` leaves the VM paused.
        if name not in self.snapshots():
            raise SetupError(
                f"QEMU at {self._address} has no snapshot {name!r}. "
                "Make it with `gui-gym doctor --snapshot` while the VM is clean"
            )
        if refusal := self._refusal(f"loadvm {name}") or self._refusal("cont"):
            raise BackendError(f"QEMU at {self._address} cannot restore {name!r}: {refusal}")

    def _refusal(self, line: str) -> str:
        """A failure comes back as the text of a good reply."""
        lines = self._command(line).splitlines()
        return " ".join(each for each in lines if "warning:" not in each).strip()

    def _command(self, line: str) -> str:
        try:
            # On a thread of its own, since the caller's may already be running an event loop.
            return str(in_background(lambda: asyncio.run(self._send(line))).result())
        except TimeoutError:
            raise BackendError(
                f"QEMU at {self._address} did not answer {line!r} in time. "
                "It serves one client at a time: close any other"
            ) from None
        except (QMPError, OSError, EOFError) as error:
            kind = UnreachableError if isinstance(error, ConnectError) else BackendError
            raise kind(f"QEMU's monitor at {self._address} failed: {error}") from error

    async def _send(self, line: str) -> Any:
        host, _, port = self._address.removeprefix("tcp:").rpartition(":")
        is_port = host and port.isdecimal() and int(port) < 2**16
        address = (host, int(port)) if is_port else self._address.removeprefix("unix:")
        client = QMPClient()
        await asyncio.wait_for(client.connect(address), min(self._timeout, 2 * PROBE_SECONDS))
        try:
            reply = client.execute("human-monitor-command", {"command-line": line})
            return await asyncio.wait_for(reply, self._timeout)
        finally:
            await client.disconnect()


def restore(vm: Vm, settings: Settings) -> RemoteGuest:
    """Restore a VM in its own way, and wait until its server answers."""
    deadline = time.monotonic() + settings.reset_timeout
    if vm.qmp:
        Monitor(vm.qmp, settings.reset_timeout).restore(vm.snapshot)
    elif vm.reset_command:
        run_reset_command(vm.reset_command, settings.reset_timeout)
    return once_answering(lambda: RemoteGuest(vm.url, settings), deadline)


def once_answering[T](ask: Callable[[], T], deadline: float) -> T:
    """Ask a server that is starting, until it answers or `time.monotonic` passes `deadline`."""
    while True:
        try:
            return ask()
        except BackendError:
            if time.monotonic() + _POLL_SECONDS > deadline:
                raise
            time.sleep(_POLL_SECONDS)


def run_reset_command(command: str, timeout: float) -> None:
    """Run the user's shell command to its end."""
    # Not a pipe, which a VM that the command leaves running would hold open.
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        process = subprocess.Popen(
            command,
            shell=True,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        try:
            process.wait(timeout)
        except subprocess.TimeoutExpired:
            raise BackendError(f"reset_command took over {timeout:g} s: {command}") from None
        finally:
            if process.returncode is None:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        if process.returncode:
            output.seek(0)
            kind = SetupError if process.returncode in (126, 127) else BackendError
            said = output.read().strip()[-500:]
            raise kind(f"reset_command ended with {process.returncode}: {command}: {said}")

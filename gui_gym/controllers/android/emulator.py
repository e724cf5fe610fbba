"""Starting and stopping an emulator for the user."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

from gui_gym.config import unknown
from gui_gym.errors import SetupError

_SDK_VARIABLES = ("ANDROID_HOME", "ANDROID_SDK_ROOT")
_USUAL_SDKS = ("~/Android/Sdk", "~/Library/Android/sdk")
_FLAGS = ("-no-window", "-no-audio", "-no-boot-anim", "-no-snapshot-save", "-no-metrics")
_TETHERED = 'exec 3<&0; (read _ <&3; kill -TERM 0) & exec "$@" </dev/null'
"""Standard input closes however its owner ends, and the process group then ends too."""

_SECONDS_TO_END = 10


class Emulator:
    """A running AVD. Its ports are free ones, which no adb server scans."""

    def __init__(self, avd: str, adb_server_port: int, timeout: float) -> None:
        program = _find_program()
        _require_avd(program, avd, timeout)
        console_port, adb_port = _free_ports()
        self.console = f"127.0.0.1:{console_port}"
        self.serial = f"emulator-{adb_port - 1}"
        self._avd = avd
        self._log = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        command = [program, "-avd", avd, "-ports", f"{console_port},{adb_port}", *_FLAGS]
        self._process = subprocess.Popen(
            ["/bin/sh", "-c", _TETHERED, "sh", *command],
            stdin=subprocess.PIPE,
            stdout=self._log,
            stderr=self._log,
            # It announces itself to the server on this port.
            env={**os.environ, "ANDROID_ADB_SERVER_PORT": str(adb_server_port)},
            start_new_session=True,
        )

    def require_running(self) -> None:
        """Raise `SetupError`, with its last words, if it has ended."""
        if (status := self._process.poll()) is not None:
            self._log.seek(0)
            said = self._log.read().strip()[-500:]
            raise SetupError(f"the emulator of {self._avd} ended with status {status}: {said}")

    def close(self) -> None:
        """Stop it."""
        with self._log, self._process as process:
            assert process.stdin
            process.stdin.close()
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(_SECONDS_TO_END)
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)


def _find_program() -> str:
    sdks = [*filter(None, map(os.environ.get, _SDK_VARIABLES)), *_USUAL_SDKS]
    folders = [*(str(Path(sdk, "emulator").expanduser()) for sdk in sdks), *os.get_exec_path()]
    if program := shutil.which("emulator", path=os.pathsep.join(folders)):
        return program
    raise SetupError(
        "avd= needs the Android SDK's emulator. Install it with `sdkmanager emulator`, "
        "and set ANDROID_HOME to the SDK's folder"
    )


def _require_avd(program: str, avd: str, timeout: float) -> None:
    try:
        listing = subprocess.check_output([program, "-list-avds"], text=True, timeout=timeout)
    except (OSError, subprocess.SubprocessError) as error:
        raise SetupError(f"the emulator cannot list its AVDs: {error}") from None
    # Some releases log on standard output, in lines that have spaces.
    avds = [line for line in listing.splitlines() if len(line.split()) == 1]
    if avd not in avds:
        raise SetupError(f"{unknown('AVD', avd, avds)}. `avdmanager create avd` makes one")


def _free_ports() -> tuple[int, int]:
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        return a.getsockname()[1], b.getsockname()[1]

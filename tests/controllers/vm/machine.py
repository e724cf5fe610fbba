"""A real X desktop with a home of its own, which stands in for the inside of a VM."""

import subprocess
import sys
import time
from importlib import resources
from pathlib import Path

from PIL import ImageGrab

BUS_CONFIGURATION = """<busconfig><listen>unix:path={socket}</listen><auth>EXTERNAL</auth>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/>
</policy></busconfig>"""
XDG_OPEN = """#!/bin/sh
case "$1" in *.txt) exec mousepad --disable-server "$1";; *) exec soffice --nologo --norestore "$1";; esac
"""


def wait_until(holds, seconds=90):
    deadline = time.monotonic() + seconds
    while not holds():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


class Machine:
    """Everything that runs on it is in one process group, which ends with the tests."""

    def __init__(self, folder, size=(800, 600)):
        self.size = size
        self.home = Path(folder, "home")
        self.programs = Path(folder, "bin")
        for each in (self.home / "Desktop", self.home / "Documents", self.programs):
            each.mkdir(parents=True)
        self.add_program("python", f'#!/bin/sh\nexec "{sys.executable}" -S "$@"\n')
        self.add_program("xdg-open", XDG_OPEN)
        bus = Path(folder, "bus")
        self.variables = {
            "HOME": str(self.home),
            "PATH": f"{self.programs}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "SAL_USE_VCLPLUGIN": "gtk3",
            **dict.fromkeys(("DBUS_SESSION_BUS_ADDRESS", "AT_SPI_BUS_ADDRESS"), f"unix:path={bus}"),
        }
        leader = ["sh", "-c", "read _; kill -KILL 0"]
        self._leader = subprocess.Popen(leader, stdin=subprocess.PIPE, process_group=0)
        self._started = []
        screen = f"{size[0]}x{size[1]}x24"
        self.variables["DISPLAY"] = ":" + self._first_line(
            ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", screen]
        )
        bus.with_suffix(".xml").write_text(BUS_CONFIGURATION.format(socket=bus))
        self._first_line(["dbus-daemon", f"--config-file={bus}.xml", "--print-address"])
        self.start(["/usr/libexec/at-spi2-registryd"])
        local = resources.files("gui_gym.controllers.desktop") / "profile" / "openbox.xml"
        rules, ready = Path(folder, "openbox.xml"), Path(folder, "ready")
        rules.write_text(local.read_text().replace("<focus>no</focus>", ""))
        self.start(["openbox", "--config-file", str(rules), "--startup", f"touch {ready}"])
        wait_until(ready.exists)

    def add_program(self, name, script):
        (self.programs / name).write_text(script)
        (self.programs / name).chmod(0o755)

    def start(self, command, **options):
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        place = {"env": self.variables, "cwd": self.home, "process_group": self._leader.pid}
        self._started = [each for each in self._started if each.poll() is None]
        self._started.append(process := subprocess.Popen(command, **place, **quiet | options))
        return process

    def run(self, command, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        process = self.start(command, **pipes, **options)
        return *process.communicate(timeout=120), process.returncode

    def expand(self, path):
        return f"{self.home}{path[1:]}" if path.startswith("~/") else path

    def screenshot(self):
        return ImageGrab.grab(xdisplay=self.variables["DISPLAY"])

    def tree(self):
        xml, errors, code = self.run(["/usr/bin/python3", Path(__file__).with_name("walker.py")])
        assert code == 0, errors
        return xml

    def close(self):
        # Xvfb removes its socket only if it is asked to end.
        self._started[0].terminate()
        self._started[0].wait()
        self._leader.communicate()
        for process in self._started:
            process.wait()

    def _first_line(self, command):
        with self.start(command, stdout=subprocess.PIPE, text=True).stdout as output:
            return output.readline().strip()

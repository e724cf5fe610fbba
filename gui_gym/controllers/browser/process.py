"""Finding, starting, sharing and stopping browsers."""

import atexit
import os
import shutil
import subprocess
import threading
from pathlib import Path

from gui_gym.controllers.browser.devtools import Connection
from gui_gym.disk import Scratch
from gui_gym.errors import BackendError, SetupError
from gui_gym.settings import Settings

UNREACHABLE_HOST = "nowhere.invalid"
DOWNLOADED_BROWSERS = Path("~/.cache/gui-gym/browsers").expanduser()

_PROGRAMS = (
    "chromium-headless-shell",
    "chrome-headless-shell",
    *("chromium", "google-chrome", "google-chrome-stable", "chromium-browser"),
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
)
_DISABLED_FEATURES = (
    # These give each navigation a new process, frame or compositor, which triples a reset.
    *("BackForwardCache", "ProactivelySwapBrowsingInstance", "RenderDocument"),
    *("SpareRendererForSitePerProcess", "IsolateSandboxedIframes", "PaintHolding"),
    # This holds the page's tasks back until a frame comes.
    "DeferRendererTasksAfterInput",
)
_FLAGS = (
    *("--headless", "--remote-debugging-pipe", "--no-first-run", "--no-startup-window"),
    *("--disable-gpu", "--disable-dev-shm-usage", "--mute-audio", "--lang=en-US"),
    *("--disable-partial-raster", "--disable-smooth-scrolling", "--force-color-profile=srgb"),
    *("--disable-threaded-animation", "--disable-checker-imaging", "--disable-field-trial-config"),
    *("--disable-background-timer-throttling", "--disable-renderer-backgrounding"),
    *("--disable-backgrounding-occluded-windows", "--disable-ipc-flooding-protection"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--disable-extensions", "--disable-breakpad", "--disable-quic", "--disable-hang-monitor"),
    *("--password-store=basic", "--use-mock-keychain", "--disable-popup-blocking"),
    *("--disable-site-isolation-trials", "--enable-features=NetworkServiceInProcess2"),
    "--blink-settings=imageAnimationPolicy=2",
    # Otherwise a new document drops input until its first frame has been committed.
    "--allow-pre-commit-input",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    f"--proxy-server={UNREACHABLE_HOST}",
    f"--host-resolver-rules=MAP {UNREACHABLE_HOST} ~NOTFOUND",
    f"--disable-features={','.join(_DISABLED_FEATURES)}",
)
_FRAMES_ON_REQUEST = (
    *("--enable-begin-frame-control", "--run-all-compositor-stages-before-draw"),
    *("--disable-new-content-rendering-timeout", "--disable-image-animation-resync"),
)

_HOLD_NEW_TABS = {
    "autoAttach": True,
    "waitForDebuggerOnStart": True,
    "flatten": True,
    "filter": [{"type": "page"}],
}

# The browser exits when its pipe closes, also if we are killed. The shell outlives it to clean up.
_LAUNCH = """
folder=$1; shift
"$@" 3<&0 4>&1 </dev/null >"$folder/log" 2>&1
log=$(tail -c 2000 "$folder/log")
rm -rf "$folder"
printf %s "$log" >&2
"""
# This ends that shell too, so it is a process of its own, which goes on if we are killed meanwhile.
_KILL = 'kill -s KILL -- "-$1"; rm -rf "$2"'


def find_browser(settings: Settings) -> str:
    """Return the path of the browser to use, or raise `SetupError`."""
    if settings.browser:
        if program := shutil.which(Path(settings.browser).expanduser()):
            return program
        raise SetupError(
            f"the browser {settings.browser!r} is not a program. Correct or unset GUI_GYM_BROWSER"
        )
    downloaded = sorted(DOWNLOADED_BROWSERS.glob("*/*/*headless[-_]shell"), reverse=True)
    for candidate in (*map(str, downloaded), *_PROGRAMS):
        if (program := shutil.which(candidate)) and not _is_snap(program):
            return program
    raise SetupError("no Chromium or Chrome was found. Run `gui-gym setup web`")


def _is_snap(program: str) -> bool:
    """A snap cannot use our folders. Ubuntu's `chromium-browser` is a script that starts one."""
    with Path(program).open("rb") as file:
        return program.startswith("/snap/") or b"/snap/bin/" in file.read(4096)


class Browser:
    """One running browser. `acquire` shares it between the envs of this process."""

    _running: list[Browser] = []  # noqa: RUF012
    _sharing = threading.RLock()
    _known_to_start: set[Settings] = set()  # noqa: RUF012

    def __init__(self, settings: Settings, scale: float) -> None:
        program = find_browser(settings)
        self.frames_on_request = "headless" in Path(program).name and os.uname().sysname == "Linux"
        """Whether it has `beginFrame`, the fastest way to capture."""
        self.drawing = threading.Lock()
        """Held during `beginFrame`: two at once crash the browser."""
        self.version = ""
        """Known once it has started."""
        self._made_for = (settings, scale)
        self._users = 0
        self._scratch = Scratch()
        self.folder = str(self._scratch.path)
        flags = [*_FLAGS, f"--user-data-dir={self.folder}/profile"]
        # A requested frame ignores a scale that is only emulated.
        flags += [f"--force-device-scale-factor={scale}"]
        flags += _FRAMES_ON_REQUEST if self.frames_on_request else ()
        if os.geteuid() == 0 or settings.isolation == "none":
            # With no sandbox around it, a process of its own only slows the compositor down.
            flags += ["--no-sandbox", "--in-process-gpu"]
        self.process = subprocess.Popen(
            ["/bin/sh", "-c", _LAUNCH, "gui-gym", self.folder, program, *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
            env={**os.environ, "TMPDIR": self.folder, "TZ": "UTC", "LANGUAGE": "en_US"},
        )
        assert self.process.stdin
        assert self.process.stdout
        self.connection = Connection(
            self.process.stdin.fileno(), self.process.stdout.fileno(), settings.timeout
        )

    @classmethod
    def acquire(cls, settings: Settings, scale: float) -> Browser:
        """Return a working browser with room for one more env. Pair it with `release`."""
        with cls._sharing:
            for browser in cls._running:
                has_room = browser._users < settings.envs_per_browser
                is_alike = browser._made_for == (settings, scale)
                if has_room and is_alike and not browser.connection.failure:
                    break
            else:
                browser = cls(settings, scale)
                cls._running.append(browser)
            if not browser.version:
                browser._await_start()
            browser._users += 1
            return browser

    def release(self) -> None:
        """Stop the browser if no other env uses it."""
        with self._sharing:
            self._users -= 1
            if self._users <= 0:
                self._stop()

    def _await_start(self) -> None:
        try:
            self.connection.call("Target.setAutoAttach", **_HOLD_NEW_TABS)
            self.version = self.connection.call("Browser.getVersion")["product"].split("/")[-1]
            self._known_to_start.add(self._made_for[0])
        except BackendError as error:
            assert self.process.stderr
            self._kill()
            log = self.process.stderr.read().decode(errors="replace").strip()
            self._stop()
            if self._made_for[0] in self._known_to_start:
                raise BackendError(f"the browser did not start this time: {error}") from error
            if "sandbox" in log.lower():
                raise SetupError(
                    "Chromium cannot start its sandbox, since this machine forbids user "
                    "namespaces. Run `gui-gym setup web`, or set GUI_GYM_ISOLATION=none"
                ) from error
            raise SetupError(
                f"the browser did not start ({error}). Run `gui-gym setup web`. {log[-1000:]}"
            ) from error

    def _kill(self) -> None:
        if self.process.returncode is None:
            command = ["/bin/sh", "-c", _KILL, "gui-gym", str(self.process.pid), self.folder]
            subprocess.run(command, stderr=subprocess.DEVNULL, start_new_session=True, check=False)
            self.process.wait()

    def _stop(self) -> None:
        if self in self._running:
            self._running.remove(self)
            self._kill()
            self._close_pipes()
            self._scratch.remove()

    def _close_pipes(self) -> None:
        self.connection.fail("the browser was closed")
        self._scratch.disown()
        for pipe in (self.process.stdin, self.process.stdout, self.process.stderr):
            assert pipe
            pipe.close()

    @classmethod
    def _stop_all(cls) -> None:
        for browser in list(cls._running):
            browser._stop()

    @classmethod
    def _disown_all(cls) -> None:
        """In a forked child, let go of the parent's browsers so that they still die with it."""
        cls._sharing = threading.RLock()
        while cls._running:
            cls._running.pop()._close_pipes()


atexit.register(Browser._stop_all)
os.register_at_fork(after_in_child=Browser._disown_all)

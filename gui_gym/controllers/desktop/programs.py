"""The system programs that a desktop is made of."""

import platform
from pathlib import Path

from gui_gym.errors import SetupError

PACKAGES = (
    *("bubblewrap", "libfaketime", "xvfb", "xkb-data", "x11-xkb-utils", "openbox", "mousepad"),
    *("libreoffice-calc", "libreoffice-writer", "libreoffice-impress", "libreoffice-gtk3"),
    *("python3-uno", "adwaita-icon-theme", "librsvg2-common"),
    *("fonts-crosextra-carlito", "fonts-liberation2", "fonts-dejavu-core"),
    *("fonts-noto-cjk", "fonts-noto-color-emoji"),
)
"""What Debian and Ubuntu call them. None of the packages that they recommend is needed."""

OFFICE = "/usr/lib/libreoffice"
_NEEDED_BY_ALL = {"xvfb": "/usr/bin/Xvfb", "openbox": "/usr/bin/openbox"}
_NEEDED_BY_OFFICE = {
    "libreoffice-gtk3": f"{OFFICE}/program/libvclplug_gtk3lo.so",
    "python3-uno": f"{OFFICE}/program/libpythonloaderlo.so",
}
_NEEDED = {
    "notepad": {"mousepad": "/usr/bin/mousepad"},
    **{
        name: {f"libreoffice-{name}": f"{OFFICE}/program/s{name}", **_NEEDED_BY_OFFICE}
        for name in ("calc", "writer", "impress")
    },
}


def require_linux() -> None:
    """Raise `SetupError` on any other system."""
    if platform.system() != "Linux":
        raise SetupError("the local desktop needs Linux. Use a container, or a VM with url=")


def require_programs(application: str) -> None:
    """Raise `SetupError` unless this machine can run the application."""
    require_linux()
    needed = {**_NEEDED_BY_ALL, **_NEEDED[application]}
    if missing := [package for package, file in needed.items() if not Path(file).exists()]:
        raise _not_installed(", ".join(missing))
    find_faketime()
    if not all(Path("/proc/thread-self", name).exists() for name in ("schedstat", "children")):
        raise SetupError(
            "this kernel does not say when a process is idle (/proc has no schedstat or children), "
            "so the local desktop cannot run. Use a stock Linux kernel, or a VM with url="
        )


def find_faketime() -> str:
    """Return the path of the library that freezes a program's clock."""
    for library in Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"):
        return str(library)
    raise _not_installed("libfaketime")


def _not_installed(packages: str) -> SetupError:
    return SetupError(f"not installed: {packages}. Run `gui-gym setup desktop`")

"""Installs the system programs that only the tests need. `make test` runs it."""

import platform
import shutil

from gui_gym.runs.install import apt_install

PACKAGES = (
    *("qemu-system-x86", "qemu-utils"),  # Snapshots.
    *("dbus-daemon", "at-spi2-core", "python3-pyatspi"),  # The tree of the stand-in for a VM.
    *("libjs-jquery-ui-docs", "libjs-requirejs", "python3-doc"),  # Pages that others wrote.
    *("php-cgi", "php-cli", "dokuwiki"),  # Without the first, the wiki would bring Apache.
)

if __name__ == "__main__":
    if shutil.which("apt-get"):
        # Ubuntu has ordinary Chromium only as a snap, and the tests that need it then skip.
        is_debian = platform.freedesktop_os_release()["ID"] == "debian"
        apt_install([*PACKAGES, "chromium"] if is_debian else PACKAGES)
    else:
        print("Some tests need this system's equivalents of:", *PACKAGES)

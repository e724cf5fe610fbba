"""The variables that a desktop's programs start with. They inherit none of ours."""

from gui_gym.controllers.desktop.programs import find_faketime
from gui_gym.controllers.desktop.sandbox import Sandbox


def plain(sandbox: Sandbox) -> dict[str, str]:
    """Return what every program gets."""
    return {
        "FONTCONFIG_FILE": f"{sandbox.inside('fixed')}/profile/fonts.conf",
        "HOME": sandbox.inside("display"),
        "LANG": "C.UTF-8",
        "PATH": "/nowhere",
        "TZ": "UTC0",
    }


def frozen_time(sandbox: Sandbox) -> dict[str, str]:
    """Return what makes a program follow the desktop's `Clock`."""
    return {
        "FAKETIME_FORCE_MONOTONIC_FIX": "0",
        "FAKETIME_NO_CACHE": "1",
        "FAKETIME_TIMESTAMP_FILE": f"{sandbox.inside('fixed')}/clock",
        "LD_PRELOAD": find_faketime(),
        "NO_FAKE_STAT": "1",
    }


def gtk_session(sandbox: Sandbox) -> dict[str, str]:
    """Return what gives a GTK program a home, and keeps it from looking for services."""
    state = sandbox.inside("state")
    return {
        **dict.fromkeys(("TMPDIR", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"), state),
        **dict.fromkeys(("DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS"), "disabled:"),
        "GDK_GL": "disable",
        "GDK_RENDERING": "image",
        "GIO_USE_VFS": "local",
        "GIO_USE_VOLUME_MONITOR": "unix",
        "GSETTINGS_BACKEND": "keyfile",
        "GTK_IM_MODULE": "gtk-im-context-simple",
        "HOME": sandbox.inside("home"),
        "USER": "user",
        "XDG_CONFIG_HOME": f"{state}/config",
    }

"""Facts that Windows keeps outside the content of files."""

import importlib
from pathlib import Path
from typing import Any

_ROOTS = {"HKCU": "HKEY_CURRENT_USER", "HKLM": "HKEY_LOCAL_MACHINE"}
_HIDDEN = 2


def registry(path: str) -> Any:
    """Return the value at `ROOT\\key\\name`, with bytes as a list."""
    winreg = importlib.import_module("winreg")
    root, *keys, name = path.split("\\")
    root = root.rstrip(":").upper()
    try:
        with winreg.OpenKey(getattr(winreg, _ROOTS.get(root, root)), "\\".join(keys)) as key:
            value = winreg.QueryValueEx(key, name)[0]
    except FileNotFoundError:
        return None
    return list(value) if isinstance(value, bytes) else value


def hidden(path: str) -> bool:
    """Whether a file exists and is hidden."""
    file = Path(path).expanduser()
    if not file.exists():
        return False
    return file.name.startswith(".") or bool(
        getattr(file.stat(), "st_file_attributes", 0) & _HIDDEN
    )


def main(verb: str, path: str) -> Any:
    """Call one of the functions above."""
    return {"registry": registry, "hidden": hidden}[verb](path)

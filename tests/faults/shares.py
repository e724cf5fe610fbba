"""How the 500 faults of `make test-full` are shared out, and how many `make test` injects."""

import pytest

TASKS = {
    "web": ("gui/MiniWoB-login-user-v0", None),
    "editor": ("gui/WAA-notepad-v0", "append-line"),
    "office": ("gui/LibreOffice-writer-v0", "align-title"),
}
SHARES = {
    "under evaluation": {
        "web": (2, 130),
        "editor": (2, 60),
        "office": (0, 10),
        "vm": (0, 9),
        "android": (2, 45),
    },
    "under training": {"web": (2, 48), "editor": (0, 24), "vm": (0, 6), "android": (0, 12)},
    "killed owner": {"web": (0, 20), "editor": (1, 10)},
    "killed job": {"web": (0, 10), "editor": (0, 6)},
    "stalled owner": {"web": (0, 8), "editor": (1, 8)},
    "ctrl-c in an env": {"web": (0, 15), "editor": (1, 10)},
    "ctrl-c in an evaluation": {"web": (1, 6), "editor": (0, 4)},
    "killed worker": {"web": (1, 8), "editor": (0, 4)},
    "stalled worker": {"web": (1, 4), "editor": (0, 2)},
    "full temporary disk": {"web": (0, 8), "editor": (1, 6), "office": (0, 2)},
    "full run folder": {"memory": (2, 15)},
    "full training folder": {"memory": (1, 4)},
    "side by side": {"web": (1, 4), "editor": (0, 2)},
}
assert sum(full for backends in SHARES.values() for _, full in backends.values()) == 500


def shared_out(kind):
    """Run a test on each backend. The fixture `faults` is then its share."""
    cases = [
        pytest.param(backend, counts, id=backend, marks=() if counts[0] else pytest.mark.full)
        for backend, counts in SHARES[kind].items()
    ]
    return pytest.mark.parametrize(("backend", "faults"), cases, indirect=["faults"])

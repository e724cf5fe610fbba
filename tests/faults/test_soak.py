import resource
import subprocess
import sys

import pytest

from gui_gym.controllers.desktop.activity import Activity
from tests.faults.host import ROOT

SOAK = """
import runpy, sys
soak = runpy.run_path("benchmarks/soak.py")
first, last = soak["soak"](["gui/MiniWoB-click-option-v0"], int(sys.argv[1]))
print(*(last[key] / first[key] for key in ("megabytes", "open_files", "processes")))
print(soak["crowd"]("gui/MiniWoB-enter-text-v0", 2)[0])
"""


def test_the_soak_runs_and_its_counts_stay_flat(count):
    """In a process of its own, since it measures all that is below it."""
    command = [sys.executable, "-c", SOAK, str(count(10, 1000))]
    printed = subprocess.check_output(command, cwd=ROOT)
    memory, files, processes, right = map(float, printed.split())
    # A few episodes end while the browser is still warming up, and other tests move its PSS.
    assert max(files, processes, count(0, memory)) < count(2, 1.1)
    assert right == 2


@pytest.mark.parametrize(
    ("limits", "raised"), [((1024, 2**19), 2**14), ((1024, 4096), 4096), ((2**19, 2**19), 2**19)]
)
def test_desktops_raise_the_soft_limit_on_open_files(monkeypatch, limits, raised):
    told = []
    monkeypatch.setattr(resource, "getrlimit", lambda _: limits)
    monkeypatch.setattr(resource, "setrlimit", lambda _, new: told.append(new))
    Activity()
    assert told == [(raised, limits[1])]

import subprocess
import sys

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
    command = [sys.executable, "-c", SOAK, str(count(20, 1000))]
    printed = subprocess.check_output(command, cwd=ROOT)
    memory, files, processes, right = map(float, printed.split())
    # A few episodes end while the browser is still warming up.
    assert max(memory, files, processes) < count(2, 1.1)
    assert right == 2

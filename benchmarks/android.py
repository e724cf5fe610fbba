"""Time a 1080x2400 frame on its way to numpy, beside adbutils' own ways, through real adb.

    python -m benchmarks.android

The device is the tests' own, in another process, so this measures the host's side and no Android.
As a device does, it encodes a PNG when it is asked for one. The row "PNG ready" takes even that
cost away from adbutils. All ways take turns, and each must give the same RGB array.
"""

import argparse
import contextlib
import json
import multiprocessing
import statistics
import time

import adbutils
import numpy as np

from gui_gym.controllers.android.adb import Link
from gui_gym.controllers.android.frames import capture
from tests.controllers.android.adbd import AdbServer
from tests.controllers.android.device import Phone

WIDTH, HEIGHT = 1080, 2400


def serve(pipe):
    phones = [Phone(size=(WIDTH, HEIGHT)) for _ in range(2)]
    png = phones[1].png()
    phones[1].png = lambda: png
    pipe.send([each.serial for each in phones])
    with contextlib.suppress(EOFError):
        pipe.recv()


def by_shell(device):
    raw = device.shell("screencap", encoding=None)
    return np.frombuffer(raw, np.uint8, offset=16).reshape(HEIGHT, WIDTH, 4)[..., :3]


def measure(adb, serials, count):
    client = adbutils.AdbClient("127.0.0.1", adb.port)
    for serial in serials:
        client.connect(serial)
    device, ready = map(client.device, serials)
    link = Link(adb.client, serials[0])
    ways = {
        "gui-gym": lambda: capture(link).pixels(),
        "adbutils screenshot()": lambda: np.asarray(device.screenshot(error_ok=False)),
        "adbutils screenshot(), PNG ready": lambda: np.asarray(ready.screenshot(error_ok=False)),
        "adbutils shell()": lambda: by_shell(device),
    }
    expected, times = ways["gui-gym"](), {name: [] for name in ways}
    for number in range(count):
        for name, way in ways.items():
            if "shell" not in name or number < 3:  # It takes seconds.
                start = time.perf_counter()
                pixels = way()
                times[name].append((time.perf_counter() - start) * 1000)
                assert np.array_equal(pixels, expected), name
    ours = statistics.median(times["gui-gym"])
    return {
        name: {
            "median_ms": round(statistics.median(each), 1),
            "times_ours": round(statistics.median(each) / ours, 1),
            "n": len(each),
        }
        for name, each in times.items()
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--frames", type=int, default=40)
    count = parser.parse_args().frames
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.Process(target=serve, args=[theirs], daemon=True).start()
    with contextlib.closing(AdbServer()) as adb:
        print(json.dumps(measure(adb, ours.recv(), count), indent=2))


if __name__ == "__main__":
    main()

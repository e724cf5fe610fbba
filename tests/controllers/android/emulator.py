"""Stands in for the SDK's `emulator` program, and runs a test device."""

import os
import socket
import sys
import threading
import time
from pathlib import Path

if sys.argv[1:] == ["-list-avds"]:
    print("INFO    | Storing crashdata\nPixel_6\nBroken")
elif sys.argv[2] == "Broken":
    sys.exit("x86_64 emulation currently requires hardware acceleration!")
else:
    from tests.controllers.android.device import Phone

    Path(os.environ["ANDROID_HOME"], "pid").write_text(str(os.getpid()))
    ports = [int(port) for port in sys.argv[sys.argv.index("-ports") + 1].split(",")]
    phone = Phone(ports=ports)
    phone.properties["sys.boot_completed"] = ""
    request = f"host:emulator:{ports[1]}"
    with socket.create_connection(("127.0.0.1", os.environ["ANDROID_ADB_SERVER_PORT"])) as server:
        server.sendall(f"{len(request):04x}{request}".encode())
    while not phone.commands:
        time.sleep(0.01)
    phone.properties["sys.boot_completed"] = "1"
    threading.Event().wait()

"""Debian's DokuWiki, set up by running the blocks of docs/your-site.md."""

import contextlib
import re
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from tests.ports import reserved_port

GUIDE = Path(__file__).parents[1] / "docs" / "your-site.md"


class Guide:
    """The guide's blocks, for a wiki on `port` in `folder`."""

    def __init__(self, folder, port):
        self.folder = folder
        self.host = f"127.0.0.1:{port}"
        self._text = GUIDE.read_text().replace("127.0.0.1:8080", self.host)

    def block(self, words):
        blocks = re.findall(r"^```\w+\n(.*?)^```", self._text, re.DOTALL | re.MULTILINE)
        [block] = [each for each in blocks if words in each]
        return block

    def run(self, *program, words):
        subprocess.run([*program, self.block(words)], cwd=self.folder, check=True)


@contextlib.contextmanager
def running_wiki(folder):
    """Follow the guide's first three steps."""
    if not (shutil.which("php") and Path("/usr/share/dokuwiki").is_dir()):
        pytest.skip("DokuWiki is not installed")
    with reserved_port() as port:
        guide = Guide(folder, port)
        guide.run("sh", "-ec", words="mkdir -p wiki")
        serve = ["sh", "-c", f"exec {guide.block('php -d').strip()}"]
        with subprocess.Popen(serve, cwd=folder, stderr=subprocess.PIPE, text=True) as server:
            try:
                assert "started" in server.stderr.readline()
                threading.Thread(target=server.stderr.read, daemon=True).start()
                guide.run(sys.executable, "-c", words="sync_playwright")
                guide.run("sh", "-ec", words="wiki/clean")
                yield guide
            finally:
                server.kill()

"""A server with the routes and quirks of WAA's or OSWorld's, in front of a `Machine`.

It listens on loopback, below a secret path, since it runs any command.
"""

import collections
import io
import secrets
import shlex
import threading
from pathlib import Path

import flask
from werkzeug.serving import WSGIRequestHandler, make_server

EMPTY_TREE = '<desktop-frame name="main"/>'


class _Unlogged(WSGIRequestHandler):
    def log(self, *_):
        pass


class StockServer:
    """`asked` lists the routes called. Each item of `faults[route]` replaces one reply.

    A fault is a function of the real handler. `tree`, if given, replaces the machine's own.
    """

    def __init__(self, machine, *, waa=False, tree=None, port=0, secret=None):
        self.machine, self.waa, self.tree = machine, waa, tree
        self.asked = []
        self.faults = collections.defaultdict(list)
        self.secret = secret or secrets.token_hex(8)
        app = flask.Flask(__name__)
        app.logger.disabled = True
        routes = {
            "GET /platform": lambda: "Linux",
            "GET /screenshot": self._screenshot,
            "GET /accessibility": lambda: {"AT": self.tree or machine.tree()},
            "POST /execute": self._execute,
            "POST /setup/launch": self._launch,
            "POST /file": self._file,
            "POST /setup/upload": self._upload,
        }
        if waa:
            app.register_error_handler(Exception, _error)
            routes |= {
                "GET /probe": lambda: {"status": "Probe successful"},
                "POST /setup/close_all": lambda: "All windows closed successfully.",
                "POST /setup/clear_task_files": self._clear_downloads,
                "POST /folder_exists": self._folder_exists,
            }
        for line, handler in routes.items():
            method, route = line.split()
            view = self._view(route, handler)
            app.add_url_rule(f"/{self.secret}{route}", route, view, methods=[method])
        self._http = make_server("127.0.0.1", port, app, True, request_handler=_Unlogged)
        self.port = self._http.server_port
        self.url = f"http://127.0.0.1:{self.port}/{self.secret}"
        self._thread = threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True)
        self._thread.start()

    def close(self):
        self._http.shutdown()
        self._thread.join()

    def _view(self, route, handler):
        def view():
            self.asked.append(route)
            return self.faults[route].pop(0)(handler) if self.faults[route] else handler()

        return view

    def _screenshot(self):
        file = io.BytesIO()
        self.machine.screenshot().save(file, "PNG", compress_level=1)
        return flask.Response(file.getvalue(), mimetype="image/png")

    def _command(self, shell):
        command = flask.request.json["command"]
        if isinstance(command, str):
            return command if shell else shlex.split(command)
        return list(map(self.machine.expand, command))

    def _execute(self):
        shell = flask.request.json.get("shell", False)
        try:
            output, error, code = self.machine.run(self._command(shell), shell=shell)
        except (OSError, ValueError) as error:
            return _error(error)
        return {"status": "success", "output": output, "error": error, "returncode": code}

    def _launch(self):
        shell = self.waa or flask.request.json.get("shell", False)
        command = self._command(shell)
        try:
            is_line = isinstance(command, str) or not shell
            self.machine.start(command if is_line else shlex.join(command), shell=shell)
        except OSError as error:
            return _error(error)
        return f"{command} launched successfully"

    def _file(self):
        try:
            return Path(self.machine.expand(flask.request.form["file_path"])).read_bytes()
        except FileNotFoundError:
            return {"error": "File not found"}, 404

    def _upload(self):
        flask.request.files["file_data"].save(self.machine.expand(flask.request.form["file_path"]))
        return "File Uploaded"

    def _clear_downloads(self):
        for file in filter(Path.is_file, self.machine.home.glob("Downloads/*")):
            file.unlink()
        return "Task files cleared"

    def _folder_exists(self):
        if Path(flask.request.json["path"], flask.request.json["folder_name"]).is_dir():
            return {"status": "success"}
        return {"status": "error", "message": "Folder does not exist"}, 400


def _error(error):
    return {"status": "error", "message": str(error)}, 500

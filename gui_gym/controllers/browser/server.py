"""A real site that the user's own command resets before each episode."""

from typing import NamedTuple

from gui_gym.controllers.browser.controller import BrowserController
from gui_gym.controllers.browser.page import Page
from gui_gym.controllers.browser.sites import origin_of
from gui_gym.controllers.machines import Lease
from gui_gym.controllers.vm.restoring import run_reset_command
from gui_gym.errors import BackendError, ServiceError, SetupError


class _Server(NamedTuple):
    identity: str


class ServerController(BrowserController):
    """Keeps the site to itself from a reset until it is closed or shows another."""

    _lease: Lease[_Server] | None = None

    def reset(self, start: Page) -> None:
        server = _Server(str(origin_of(start.url)))
        if self._lease and self._lease.machine != server:
            self._release()
        if start.is_real and (command := self._settings.site_reset_command):
            self._hold(server)
            self._leave_pages()
            try:
                run_reset_command(command, self._settings.reset_timeout)
            except BackendError as error:
                raise ServiceError(str(error).replace("reset", "site_reset", 1)) from error
        super().reset(start)

    def close(self) -> None:
        super().close()
        self._release()

    def _hold(self, server: _Server) -> None:
        lease = self._lease or Lease(server)
        if not self._lease and not lease.take():
            raise SetupError(
                f"{server.identity} is in use by another env, whose work would count here too. "
                "Close that env, or give each a copy of the site"
            )
        self._lease = lease

    def _release(self) -> None:
        lease, self._lease = self._lease, None
        if lease:
            lease.release()

"""Asking a WebArena site directly: whether it is up, and what the shop's admin API knows."""

import json
from collections.abc import Callable
from functools import cached_property
from typing import Any

from gui_gym.controllers.vm.server import Server
from gui_gym.errors import BackendError, ServiceError, SetupError
from gui_gym.settings import Settings

_NEWEST_FIRST = {
    "searchCriteria[sortOrders][0][field]": "created_at",
    "searchCriteria[sortOrders][0][direction]": "DESC",
    "searchCriteria[pageSize]": "1",
}


class SiteServer(Server):
    """A site's failure is never the agent's, so a replay must not try to blame it."""

    def failure(self, what: str, kind: type[BackendError] = BackendError) -> BackendError:
        return ServiceError(f"the site at {self.url} {what}")

    def require_up(self) -> None:
        """Raise `ServiceError` unless the front page answers."""
        if (status := self.ask("GET", "").status) >= 500:
            raise self.failure(f"answers with status {status}")


class Shop:
    """The shopping site's REST API, which is Magento's."""

    def __init__(self, url: str, settings: Settings) -> None:
        self._server = SiteServer(url, settings.timeout)
        self._login = settings.webarena_shop_login

    def latest_order_url(self) -> str:
        """Return the address of the newest order's page, or nothing if there is no order."""

        def read(orders: Any) -> str:
            route = f"{self._server.url}/sales/order/view/order_id"
            return "".join(f"{route}/{int(x['increment_id'])}/" for x in orders["items"][:1])

        return self._get("/rest/V1/orders", read, params=_NEWEST_FIRST)

    def latest_review_author(self, sku: str) -> str:
        """Return the nickname on a product's last review, or nothing."""
        return self._latest_review(sku, lambda review: review["nickname"])

    def latest_review_rating(self, sku: str) -> str:
        """Return the percentage that a product's last review gives, or nothing."""
        return self._latest_review(
            sku, lambda review: review["ratings"][0]["percent"] if review["ratings"] else ""
        )

    def _latest_review(self, sku: str, read: Callable[[Any], object]) -> str:
        route = f"/rest/V1/products/{sku}/reviews"
        return self._get(route, lambda reviews: str(read(reviews[-1])) if reviews != [] else "")

    def _get(self, route: str, read: Callable[[Any], str], **options: Any) -> str:
        headers = {"Authorization": f"Bearer {self._token}"}
        return self._server.fetch(
            "GET", route, lambda body: read(json.loads(body)), headers=headers, **options
        )

    @cached_property
    def _token(self) -> str:
        name, _, password = self._login.get_secret_value().partition(":")
        route = "/rest/default/V1/integration/admin/token"
        reply = self._server.ask("POST", route, json={"username": name, "password": password})
        if reply.status == 401:
            raise SetupError(
                f"the shop at {self._server.url} refuses the admin login. "
                "Give it as name:password in GUI_GYM_WEBARENA_SHOP_LOGIN"
            )
        token = reply.content.decode(errors="replace").strip().strip('"')
        if reply.status != 200 or not (token.isascii() and token.isprintable()):
            raise self._server.failure(f"gave no admin token, but status {reply.status}")
        return token

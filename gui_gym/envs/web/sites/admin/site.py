"""The back office's pages and forms."""

from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field

from gui_gym.envs.web.sites.admin.data import (
    CARRIERS,
    ROLES,
    STATUSES,
    Discount,
    Member,
    Order,
    draw_orders,
)
from gui_gym.envs.web.sites.app import App, Link
from gui_gym.envs.web.sites.catalogue import CATEGORIES, Product, draw_products
from gui_gym.envs.web.sites.listing import Listing, Ordering, given, ordering
from gui_gym.envs.web.sites.routing import Day, RefusedError, Router, Saved, Shown
from gui_gym.envs.web.sites.tables import Table
from gui_gym.envs.web.sites.world import World

Amount = Annotated[Decimal, Field(ge=0, le=100_000, decimal_places=2)]
Status = Literal["Active", "Draft", "Archived"]

_LOW_STOCK = 10
_CHART_DAYS = 21
_STOCK: Mapping[str, Callable[[int], bool]] = {
    "Any stock": lambda _: True,
    "In stock": lambda stock: stock > 0,
    "Low stock": lambda stock: 0 < stock <= _LOW_STOCK,
    "Out of stock": lambda stock: stock == 0,
}
_ORDER_ORDERINGS: dict[str, Ordering[Order]] = {
    "Newest first": lambda order: -order.number,
    "Oldest first": lambda order: order.number,
    "Highest total": lambda order: -order.total,
}
_PRODUCT_ORDERINGS: dict[str, Ordering[Product]] = {
    "By name": lambda product: product.name,
    "By price": lambda product: product.price,
    "By stock": lambda product: product.stock,
}
_REGULARS_ORDERS = ("Shipped", "Shipped", "Shipped", "Unfulfilled", "Unfulfilled", "Cancelled")


class Admin(App):
    """A dashboard, and tables of orders, products, discounts and team members."""

    name, icon, router = "admin", "chart", Router()
    wording = {  # noqa: RUF012
        "brand": ("{} Admin", "{} Console", "{} Commerce"),
        "home": ("Overview", "Dashboard", "Home"),
        "products": ("Products", "Inventory", "Catalogue"),
        "discounts": ("Discounts", "Promotions", "Coupons"),
        "team": ("Team", "Staff", "Members"),
        "save": ("Save", "Save changes", "Update"),
        "ship": ("Mark as shipped", "Fulfil order", "Ship order"),
    }

    def __init__(self, world: World) -> None:
        super().__init__(world)
        draw = world.draw
        self.products = Table(draw_products(world))
        for category in CATEGORIES:
            low, drafted, *sold_out = draw.sample(list(self.products.where(category=category)), 5)
            self.products.change(low, stock=draw.randint(1, _LOW_STOCK))
            self.products.change(drafted, status="Draft")
            for key in sold_out[: draw.randint(2, 3)]:
                self.products.change(key, stock=0)
        self.regulars = world.people(3)
        """Customers with several orders of each status. Others share their given names."""
        others = [*map(world.person, self.regulars), *world.people(12)]
        statuses = [(each, status) for each in self.regulars for status in _REGULARS_ORDERS]
        statuses += [
            (each, s) for each in others for s in draw.choices(STATUSES, (3, 9, 1, 1), k=2)
        ]
        self.orders = Table(draw_orders(world, list(self.products.values()), statuses))
        self.discounts = Table(self.draw_discount(word) for word in draw.sample(world.projects, 5))
        colleagues = world.people(4)
        self.members = Table(
            Member(person, draw.choice(list(ROLES)), world.day(-900, -20))
            for person in (*colleagues, *map(world.person, colleagues))
        )

    def draw_discount(self, word: str) -> Discount:
        """Draw a discount whose code begins with a word."""
        draw = self.world.draw
        percent, minimum = draw.randrange(5, 45, 5), Decimal(draw.randrange(20, 200, 5))
        code, ends = self.world.code(word.upper(), 2), self.world.day(7, 50)
        return Discount(code, percent, minimum, ends, draw.choice(CATEGORIES))

    def links(self) -> Sequence[Link]:
        waiting = len(self.orders.where(status="Unfulfilled"))
        products = self.say["products"]
        return (
            Link(self.say["home"], "/", "chart"),
            Link("Orders", "/orders", "receipt", waiting, "Search orders"),
            Link(products, "/products", "box", search=f"Search {products.lower()}"),
            Link(self.say["discounts"], "/discounts", "tag"),
            Link(self.say["team"], "/team", "users"),
        )

    @router.get("/")
    def _overview(self) -> Shown:
        paid = [each for each in self.orders.values() if each.status in ("Unfulfilled", "Shipped")]
        days = [self.world.today - timedelta(ago) for ago in reversed(range(_CHART_DAYS))]
        values = {
            "paid": paid,
            "sales": {day: sum(o.total for o in paid if o.placed == day) for day in days},
            "latest": Listing(self.orders, "", _ORDER_ORDERINGS["Newest first"], 1, size=6),
        }
        return Shown("overview", self.say["home"], "/", values)

    @router.get("/orders")
    def _orders(self, q: str = "", status: str = "", sort: str = "", page: int = 1) -> Shown:
        rows = self.orders.where(**given(status=status))
        values = {
            "listing": Listing(rows, q, ordering(_ORDER_ORDERINGS, sort), page),
            "statuses": ("All statuses", *STATUSES),
            "orderings": _ORDER_ORDERINGS,
        }
        return Shown("orders", "Orders", "/orders", values)

    @router.get("/orders/{key}")
    def _order(self, key: int) -> Shown:
        order = self.orders.open(key)
        values = {"key": key, "order": order, "carriers": CARRIERS}
        return Shown("order", f"Order {order.number}", "/orders", values)

    @router.post("/orders/{key}/ship")
    def _ship(self, key: int, carrier: str, tracking: str) -> Saved:
        if self.orders[key].status != "Unfulfilled":
            raise RefusedError("Only an unfulfilled order can be shipped.")
        self.orders.change(key, status="Shipped", carrier=carrier, tracking=tracking)
        return Saved("Order marked as shipped")

    @router.post("/orders/{key}/refund")
    def _refund(self, key: int) -> Saved:
        if self.orders[key].status not in ("Unfulfilled", "Shipped"):
            raise RefusedError("There is nothing left to refund.")
        self.orders.change(key, status="Refunded")
        return Saved("Order refunded")

    @router.get("/products")
    def _products(
        self, q: str = "", category: str = "", stock: str = "", sort: str = "", page: int = 1
    ) -> Shown:
        rows, fits = self.products.where(**given(category=category)), ordering(_STOCK, stock)
        rows = {key: product for key, product in rows.items() if fits(product.stock)}
        values = {
            "listing": Listing(rows, q, ordering(_PRODUCT_ORDERINGS, sort), page),
            "categories": ("All categories", *CATEGORIES),
            "stocks": _STOCK,
            "orderings": _PRODUCT_ORDERINGS,
        }
        return Shown("products", self.say["products"], "/products", values)

    @router.post("/products/status/{status}")
    def _set_status(self, status: Status, keys: list[int]) -> Saved:
        for key in self.products.keys() & keys:
            self.products.change(key, status=status)
        return Saved(f"{len(keys)} set to {status.lower()}")

    @router.get("/products/{key}")
    def _product(self, key: int) -> Shown:
        product = self.products.open(key)
        return Shown("product", product.name, "/products", {"key": key, "product": product})

    @router.post("/products/{key}")
    def _edit_product(
        self,
        key: int,
        price: Amount,
        stock: Annotated[int, Field(ge=0, le=100_000)],
        status: Status,
    ) -> Saved:
        return Saved(
            f"{self.products.change(key, price=price, stock=stock, status=status).name} saved"
        )

    @router.get("/discounts")
    def _discounts(self) -> Shown:
        return Shown("discounts", self.say["discounts"], "/discounts", {"categories": CATEGORIES})

    @router.post("/discounts")
    def _add_discount(
        self,
        code: str,
        percent: Annotated[int, Field(ge=1, le=100)],
        minimum: Amount,
        ends: Day,
        category: str,
    ) -> Saved:
        if self.discounts.where(code=code.upper()):
            raise RefusedError(f"The code {code.upper()} already exists.")
        self.discounts.add(Discount(code.upper(), percent, minimum, ends, category))
        return Saved(f"{code.upper()} created")

    @router.post("/discounts/{key}/remove")
    def _remove_discount(self, key: int) -> Saved:
        return Saved(f"{self.discounts.remove(key).code} deleted")

    @router.get("/team")
    def _team(self) -> Shown:
        return Shown("team", self.say["team"], "/team", {})

    @router.get("/team/{key}")
    def _member(self, key: int) -> Shown:
        member = self.members.open(key)
        values = {"key": key, "member": member, "roles": ROLES}
        return Shown("member", str(member.person), "/team", values)

    @router.post("/team/{key}")
    def _set_role(self, key: int, role: str) -> Saved:
        return Saved(f"{self.members.change(key, role=role).person} is now {role}", "/team")

    @router.post("/team/{key}/remove")
    def _remove_member(self, key: int) -> Saved:
        return Saved(f"{self.members.remove(key).person} no longer has access", "/team")

"""The shop's pages and forms."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field

from gui_gym.envs.web.sites.app import App, Link
from gui_gym.envs.web.sites.catalogue import CATEGORIES, Line, Product, draw_line, draw_products
from gui_gym.envs.web.sites.listing import Listing, Ordering, given, ordering
from gui_gym.envs.web.sites.routing import RefusedError, Router, Saved, Shown
from gui_gym.envs.web.sites.shop.data import (
    LABELS,
    SHIPPING,
    Address,
    Order,
    Wish,
    draw_address,
    draw_orders,
)
from gui_gym.envs.web.sites.tables import Table
from gui_gym.envs.web.sites.world import World

MOST_UNITS = 9
REASONS = ("Ordered by mistake", "Found a lower price", "Delivery is too slow", "No longer needed")
Quantity = Annotated[int, Field(ge=1, le=MOST_UNITS)]

_ORDERINGS: dict[str, Ordering[Product]] = {
    "Most popular": lambda product: -product.reviews,
    "Lowest price": lambda product: product.price,
    "Highest price": lambda product: -product.price,
    "Best rated": lambda product: -product.rating,
}
_RATINGS = {"Any rating": 0.0, "3.5 and up": 3.5, "4.0 and up": 4.0, "4.5 and up": 4.5}


class Shop(App):
    """A catalogue, a wish list, a cart with a checkout, orders and an address book."""

    name, icon, router = "shop", "bag", Router()
    wording = {  # noqa: RUF012
        "brand": ("{} Goods", "{} Market", "{} Supply", "{} Store"),
        "home": ("Shop", "Browse", "Products"),
        "cart": ("Cart", "Basket", "Bag"),
        "wishes": ("Wishlist", "Favourites"),
        "orders": ("Orders", "Purchases"),
        "order now": ("Place order", "Confirm and pay", "Buy now"),
        "slogan": ("Things made to last", "Good design, every day", "New for the season"),
    }

    def __init__(self, world: World, *, lines_in_cart: int = 2) -> None:
        super().__init__(world)
        self.products = Table(draw_products(world))
        self.unused = list(self.products.values())
        """The products that are in no order, cart or wish list at the start."""
        self.addresses = Table(draw_address(world, each) for each in world.draw.sample(LABELS, 3))
        self.orders = Table(draw_orders(world, self.unused, list(self.addresses.values())))
        self.cart = Table(draw_line(world, self.unused.pop()) for _ in range(lines_in_cart))
        self.wishes = Table(Wish(self.unused.pop()) for _ in range(3))

    def links(self) -> Sequence[Link]:
        return (
            Link(self.say["home"], "/", "home", search="Search products"),
            Link(self.say["wishes"], "/wishes", "heart"),
            Link(self.say["cart"], "/cart", "cart", len(self.cart)),
            Link(self.say["orders"], "/orders", "box", search="Search orders"),
            Link("Addresses", "/addresses", "pin"),
        )

    def key_of(self, product: Product) -> int:
        """Return the key in the address of a product's page."""
        [key] = self.products.where(name=product.name)
        return key

    def is_wished(self, product: Product) -> bool:
        """Whether a product is on the wish list."""
        return bool(self.wishes.where(product=product))

    @router.get("/")
    def _browse(
        self, q: str = "", category: str = "", rating: str = "", sort: str = "", page: int = 1
    ) -> Shown:
        rows = self.products.where(**given(category=category))
        rows = {key: each for key, each in rows.items() if each.rating >= _RATINGS.get(rating, 0)}
        values = {
            "listing": Listing(rows, q, ordering(_ORDERINGS, sort), page),
            "categories": ("All categories", *CATEGORIES),
            "ratings": _RATINGS,
            "orderings": _ORDERINGS,
        }
        return Shown(
            "browse", f"Results for “{q}”" if q else category or "All products", "/", values
        )

    @router.get("/products/{key}")
    def _product(self, key: int) -> Shown:
        product = self.products.open(key)
        values = {"key": key, "product": product, "most": MOST_UNITS}
        return Shown("product", product.name, "/", values)

    @router.post("/products/{key}/wish")
    def _toggle_wish(self, key: int) -> Saved:
        product, wishes = self.products[key], self.say["wishes"].lower()
        for wish in self.wishes.where(product=product):
            self.wishes.remove(wish)
            return Saved(f"{product.name} is no longer in your {wishes}")
        self.wishes.add(Wish(product))
        return Saved(f"{product.name} is in your {wishes}")

    @router.get("/wishes")
    def _wishes(self) -> Shown:
        rows = {self.key_of(wish.product): wish.product for wish in self.wishes.values()}
        return Shown("wishes", self.say["wishes"], "/wishes", {"rows": rows.items()})

    @router.post("/products/{key}/cart")
    def _add_to_cart(self, key: int, colour: str, quantity: Quantity) -> Saved:
        product = self.products[key]
        if colour not in product.colours or colour == product.sold_out:
            raise RefusedError(f"{colour} is not available.")
        if same := self.cart.where(product=product, colour=colour):
            [(line_key, line)] = same.items()
            if line.quantity + quantity > MOST_UNITS:
                raise RefusedError(f"You can order at most {MOST_UNITS} of these.")
            self.cart.change(line_key, quantity=line.quantity + quantity)
        else:
            self.cart.add(Line(product, colour, quantity))
        return Saved(f"Added to your {self.say['cart'].lower()}")

    @router.get("/cart")
    def _cart(self) -> Shown:
        return Shown("cart", f"Your {self.say['cart'].lower()}", "/cart", {"most": MOST_UNITS})

    @router.post("/cart/{key}")
    def _set_quantity(self, key: int, quantity: Quantity) -> Saved:
        return Saved(f"{self.cart.change(key, quantity=quantity).product.name} updated")

    @router.post("/cart/{key}/remove")
    def _remove_line(self, key: int) -> Saved:
        return Saved(f"{self.cart.remove(key).product.name} removed")

    @router.get("/checkout")
    def _checkout(self) -> Shown:
        if not self.cart:
            return self._cart()
        return Shown("checkout", "Checkout", "/cart", {"ways": SHIPPING})

    @router.post("/checkout")
    def _place_order(
        self, address: int, shipping: Literal["Standard", "Express", "Overnight"]
    ) -> Saved:
        if not self.cart:
            raise RefusedError("There is nothing to order.")
        number = max(order.number for order in self.orders.values()) + 1
        lines = tuple(self.cart.values())
        key = self.orders.add(
            Order(number, self.world.today, lines, self.addresses[address], shipping)
        )
        self.cart.clear()
        return Saved("Thank you! Your order has been placed", f"/orders/{key}")

    @router.get("/orders")
    def _orders(self, q: str = "", status: str = "", page: int = 1) -> Shown:
        rows = self.orders.where(**given(status=status))
        listing = Listing(rows, q, lambda order: -order.number, page, size=8)
        return Shown("orders", self.say["orders"], "/orders", {"listing": listing})

    @router.get("/orders/{key}")
    def _order(self, key: int) -> Shown:
        order = self.orders.open(key)
        values = {"key": key, "order": order, "reasons": REASONS}
        return Shown("order", f"Order {order.number}", "/orders", values)

    @router.post("/orders/{key}/cancel")
    def _cancel(self, key: int, reason: str) -> Saved:
        if self.orders[key].status != "Processing":
            raise RefusedError("This order can no longer be cancelled.")
        self.orders.change(key, status="Cancelled", reason=reason)
        return Saved("Your order has been cancelled")

    @router.get("/addresses")
    def _addresses(self) -> Shown:
        return Shown("addresses", "Addresses", "/addresses", {})

    @router.post("/addresses")
    def _add_address(
        self, label: str, recipient: str, street: str, city: str, postcode: str
    ) -> Saved:
        self.addresses.add(Address(label, recipient, street, city, postcode))
        return Saved("Address saved")

    @router.post("/addresses/{key}/remove")
    def _remove_address(self, key: int) -> Saved:
        return Saved(f"{self.addresses.remove(key).label} removed")

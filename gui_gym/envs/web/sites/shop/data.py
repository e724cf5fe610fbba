"""What the shop keeps for its one customer."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

from gui_gym.envs.web.sites.catalogue import Line, Product, draw_line
from gui_gym.envs.web.sites.world import World

SHIPPING = {
    "Standard": (0, "5 to 7 days"),
    "Express": (9, "2 days"),
    "Overnight": (19, "tomorrow"),
}
"""The price and the speed of each way."""

LABELS = ("Cabin", "Flat", "Home", "Office", "Parents", "Studio", "Workshop")
_STATUSES = ("Processing",) * 3 + ("Shipped",) * 3 + ("Delivered",) * 5 + ("Cancelled",)


@dataclass(frozen=True)
class Wish:
    """A product on the wish list."""

    product: Product


@dataclass(frozen=True)
class Address:
    """An entry of the address book."""

    label: str
    recipient: str
    street: str
    city: str
    postcode: str

    def __str__(self) -> str:
        return f"{self.recipient}, {self.street}, {self.city} {self.postcode}"


@dataclass(frozen=True)
class Order:
    """A purchase. It can be cancelled while it is being processed."""

    number: int
    placed: date
    lines: tuple[Line, ...]
    address: Address
    shipping: str
    status: str = "Processing"
    tracking: str = ""
    reason: str = ""

    @property
    def total(self) -> Decimal:
        """What was paid."""
        return sum((line.total for line in self.lines), Decimal(SHIPPING[self.shipping][0]))

    @property
    def text(self) -> str:
        """What a search looks in."""
        return " ".join([str(self.number), *(line.product.name for line in self.lines)])


def draw_address(world: World, label: str) -> Address:
    """Draw one of the customer's addresses."""
    city = world.draw.choice(world.cities)
    return Address(label, str(world.me), world.street(), city, world.code("", 5))


def draw_orders(world: World, unused: list[Product], addresses: Sequence[Address]) -> list[Order]:
    """Draw past orders. They take their products out of `unused`, so none is in two."""
    draw, orders = world.draw, []
    number, placed = draw.randrange(40_000, 90_000), world.today
    for status in _STATUSES:
        number, placed = number - draw.randint(20, 400), placed - timedelta(draw.randint(1, 3))
        lines = tuple(draw_line(world, unused.pop()) for _ in range(draw.randint(1, 2)))
        tracking = world.code("TK", 9) if status in ("Shipped", "Delivered") else ""
        shipping = draw.choice(list(SHIPPING))
        orders.append(
            Order(number, placed, lines, draw.choice(addresses), shipping, status, tracking)
        )
    return orders

"""What the back office keeps, besides the products."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

from gui_gym.envs.web.sites.catalogue import Line, Product, draw_line
from gui_gym.envs.web.sites.world import Person, World

CARRIERS = ("Blue Van", "Northline", "Parcelway", "Swiftpost")
STATUSES = ("Unfulfilled", "Shipped", "Refunded", "Cancelled")
ROLES = {
    "Viewer": "Can look at everything",
    "Support": "Can ship and refund orders",
    "Editor": "Can change products and discounts",
    "Admin": "Can also manage the team",
}


@dataclass(frozen=True)
class Order:
    """A customer's order."""

    number: int
    customer: Person
    city: str
    placed: date
    lines: tuple[Line, ...]
    status: str
    carrier: str = ""
    tracking: str = ""

    @property
    def total(self) -> Decimal:
        """What was charged."""
        return sum((line.total for line in self.lines), Decimal())

    @property
    def text(self) -> str:
        """What a search looks in."""
        return f"{self.number} {self.customer} {self.customer.email} {self.city}"


@dataclass(frozen=True)
class Discount:
    """A code that customers enter at the checkout."""

    code: str
    percent: int
    minimum: Decimal
    ends: date
    category: str


@dataclass(frozen=True)
class Member:
    """Someone who can sign in."""

    person: Person
    role: str
    joined: date


def draw_orders(
    world: World, products: Sequence[Product], statuses: Sequence[tuple[Person, str]]
) -> list[Order]:
    """Draw an order for each customer and status. No customer has two on one day."""
    draw, drafts = world.draw, []
    for customer in dict.fromkeys(customer for customer, _ in statuses):
        own = [status for each, status in statuses if each == customer]
        city = draw.choice(world.cities)
        for status, days_ago in zip(own, draw.sample(range(21), len(own)), strict=True):
            drafts.append((world.today - timedelta(days_ago), customer, city, status))
    orders = []
    for number, (placed, customer, city, status) in enumerate(
        sorted(drafts), draw.randrange(1100, 8000)
    ):
        lines = tuple(draw_line(world, each) for each in draw.sample(products, draw.randint(1, 3)))
        parcel = (draw.choice(CARRIERS), world.code("PX", 8)) if status == "Shipped" else ()
        orders.append(Order(number, customer, city, placed, lines, status, *parcel))
    return orders

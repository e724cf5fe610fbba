"""The goods that the shop sells and the admin console manages."""

from dataclasses import dataclass
from decimal import Decimal

from gui_gym.envs.web.sites.world import World

# Each kind has its lowest price in dollars, its lowest weight in grams, and a description.
_KINDS = {
    "Kitchen": {
        "Mug": (
            9,
            260,
            "Glazed by hand, with a handle that stays cool and room for a long coffee.",
        ),
        "Kettle": (32, 900, "A steady spout and a wide base that boils quickly on any hob."),
        "Casserole": (45, 2400, "Holds its heat from the oven to the table, and cleans easily."),
    },
    "Home": {
        "Lamp": (38, 1100, "A warm, even light for a desk or a bedside, with a silent dimmer."),
        "Chair": (120, 5200, "A deep seat and a curved back on legs of solid oak."),
        "Clock": (22, 450, "A sweeping movement that never ticks, behind scratch-proof glass."),
    },
    "Audio": {
        "Headphones": (59, 210, "Forty hours of playing time, and cushions that shut noise out."),
        "Speaker": (48, 1300, "Fills a room from a shelf. Pair two of them for stereo."),
        "Radio": (35, 700, "Digital and FM, with one big dial and a battery for the garden."),
    },
    "Outdoor": {
        "Backpack": (42, 640, "Twenty-four litres, a padded sleeve and zips that keep rain out."),
        "Tent": (110, 1900, "Sleeps two, stands in five minutes and packs down small."),
        "Bottle": (14, 280, "Keeps drinks cold for a day or hot for twelve hours."),
    },
}
_CENTS = (Decimal("0.00"), Decimal("0.50"), Decimal("0.95"))
_COLOURS = ("Poppy", "Mustard", "Moss", "Teal", "Navy", "Plum", "Charcoal", "Sand")
_SERIES_PER_KIND = 4
CATEGORIES = tuple(_KINDS)


@dataclass(frozen=True)
class Product:
    """Something for sale. No two of a category have the same price or rating."""

    name: str
    kind: str
    category: str
    description: str
    sku: str
    price: Decimal
    grams: int
    rating: float
    reviews: int
    colours: tuple[str, ...]
    sold_out: str
    """The one colour that cannot be had, if any. It is never the first."""

    stock: int
    status: str = "Active"

    @property
    def text(self) -> str:
        """What a search looks in."""
        return f"{self.name} {self.category} {self.sku}"


@dataclass(frozen=True)
class Line:
    """Some units of a product, in a cart or an order."""

    product: Product
    colour: str
    quantity: int

    @property
    def total(self) -> Decimal:
        """What they cost."""
        return self.product.price * self.quantity


def draw_products(world: World) -> list[Product]:
    """Draw four series of each kind. A series' name comes back in other kinds, to mislead."""
    draw, products = world.draw, []
    series = draw.sample(world.projects, 8)
    numbers = draw.sample(range(1000, 10_000), 100)
    for category, kinds in _KINDS.items():
        ratings = draw.sample(range(32, 50), len(kinds) * _SERIES_PER_KIND)
        for (kind, (dollars, grams, about)), cents in zip(kinds.items(), _CENTS, strict=True):
            prices = draw.sample(range(dollars, 3 * dollars), _SERIES_PER_KIND)
            weights = draw.sample(range(grams, 2 * grams), _SERIES_PER_KIND)
            for index, name in enumerate(draw.sample(series, _SERIES_PER_KIND)):
                colours = tuple(draw.sample(_COLOURS, 4))
                product = Product(
                    name=f"{name} {kind}",
                    kind=kind,
                    category=category,
                    description=about,
                    sku=f"{category[:3].upper()}-{numbers.pop()}",
                    price=prices[index] + cents,
                    grams=weights[index],
                    rating=ratings.pop() / 10,
                    reviews=draw.randrange(8, 900),
                    colours=colours,
                    sold_out=draw.choice(colours[1:]) if index % 2 else "",
                    stock=draw.randrange(12, 240),
                )
                products.append(product)
    return draw.sample(products, len(products))


def draw_line(world: World, product: Product) -> Line:
    """Draw a few units in a colour that can be had."""
    colour = world.draw.choice([each for each in product.colours if each != product.sold_out])
    return Line(product, colour, world.draw.choice((1, 1, 2, 3)))

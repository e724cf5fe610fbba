"""The shop's tasks."""

from dataclasses import replace

from gui_gym.actions import Done
from gui_gym.envs.parts import Part, route
from gui_gym.envs.task import Draw, Solution, Suite, Task, template
from gui_gym.envs.web.sites.catalogue import CATEGORIES, Line, Product
from gui_gym.envs.web.sites.changes import added, edited, removed
from gui_gym.envs.web.sites.jobs import entering, impossible, job, opening, question, suite_on
from gui_gym.envs.web.sites.mail.site import Mail
from gui_gym.envs.web.sites.moves import choose, go, report, search, see, switch_to, tap
from gui_gym.envs.web.sites.shop.data import LABELS, draw_address
from gui_gym.envs.web.sites.shop.site import REASONS, Shop
from gui_gym.envs.web.sites.world import World
from gui_gym.envs.words import STREETS


def suite(device: str = "desktop") -> Suite:
    """Play the shop's tasks on "desktop" or "phone"."""
    train = [add_to_cart, add_sold_out_colour, save_cheapest, place_order, weigh_best_rated]
    test = [edit_cart, cancel_order, cancel_shipped_order, add_address_from_mail]
    return suite_on(device, [*train, *test])


def _find(product: Product) -> Solution:
    return route(search(product.name), tap("link", product.name))


def _add_button(shop: Shop) -> Solution:
    return tap("button", f"Add to {shop.say['cart'].lower()}")


def _add(draw: Draw, *, is_offered: bool) -> Task:
    shop = Shop(World(draw))
    product = draw.choice([each for each in shop.unused if each.sold_out])
    others = [each for each in product.colours[1:] if each != product.sold_out]
    colour = draw.choice(others) if is_offered else product.sold_out
    quantity = draw.randint(2, 6)
    request = draw.choice(
        (
            "Add {quantity} of the {name} in {colour} to my {cart}.",
            "Put the {name} in my {cart}: colour {colour}, quantity {quantity}.",
            "I want {quantity} of the {name}, in {colour}. Add them to my {cart}.",
        )
    ).format(quantity=quantity, name=product.name, colour=colour, cart=shop.say["cart"].lower())
    if not is_offered:
        look = route(_find(product), see(colour, "Sold out"))
        return impossible([shop], request, look, f"{colour} is sold out", _add_button(shop))
    change = added("added", shop.cart, product=product, colour=colour, quantity=quantity)
    work: list[Part | Solution] = [
        opening(shop.products, product, _find(product)),
        Part(tap("radio", colour), slips={"the first colour": route()}),
        entering("Quantity", quantity, quantity + 1, listed=True),
        _add_button(shop),
    ]
    return job([shop], request, [change], work)


@template("train")
def add_to_cart(draw: Draw) -> Task:
    """Find a product among others with similar names, and choose a colour and a quantity."""
    return _add(draw, is_offered=True)


@template("train")
def add_sold_out_colour(draw: Draw) -> Task:
    """The same request, for a colour that is sold out."""
    return _add(draw, is_offered=False)


@template("train")
def save_cheapest(draw: Draw) -> Task:
    """Filter and sort. The very cheapest product is rated too low."""
    shop, category = Shop(World(draw), lines_in_cart=0), draw.choice(CATEGORIES)
    rows = shop.products.where(category=category)
    by_price = sorted(rows.values(), key=lambda product: product.price)
    floor = next((each for each in (3.5, 4.0, 4.5) if by_price[0].rating < each), None)
    well_rated = [each for each in by_price if floor and each.rating >= floor]
    if not well_rated or shop.is_wished(well_rated[0]):
        return save_cheapest.build(draw)
    product, wishes = well_rated[0], shop.say["wishes"].lower()
    request = draw.choice(
        (
            f"Add the cheapest {category} product rated {floor} or higher to my {wishes}.",
            f"Of the products in {category} with a rating of at least {floor}, save the one with "
            f"the lowest price to my {wishes}.",
        )
    )
    listing = route(choose("Category", category), choose("Sort by", "Lowest price"))
    narrowing = choose("Rating", f"{floor} and up")
    heart = tap("button", f"Save {product.name}")
    slips = {"the rating ignored": tap("button", f"Save {by_price[0].name}")}
    slips["the two cheapest"] = route(slips["the rating ignored"], narrowing, heart)
    return job(
        [shop],
        request,
        [added("saved", shop.wishes, product=product)],
        [
            entering("Category", category, listed=True),
            choose("Sort by", "Lowest price"),
            Part(route(narrowing, heart), slips=slips),
        ],
        {"from its own page": route(listing, narrowing, tap("link", product.name), heart)},
    )


@template("train")
def place_order(draw: Draw) -> Task:
    """From the search to the checkout."""
    shop = Shop(World(draw), lines_in_cart=0)
    product = draw.choice(shop.unused)
    colour = draw.choice([each for each in product.colours if each != product.sold_out])
    _, *addresses = sorted(shop.addresses.values(), key=lambda address: address.label)
    address, shipping = draw.choice(addresses), draw.choice(("Express", "Overnight"))
    request = draw.choice(
        (
            'Order one {name} in {colour}, sent to my "{label}" address with {shipping} shipping.',
            'Buy a single {name} ({colour}). Ship it by {shipping} to the address "{label}".',
        )
    ).format(name=product.name, colour=colour, label=address.label, shipping=shipping)
    order = {"lines": (Line(product, colour, 1),), "address": address, "shipping": shipping}
    changes = [
        replace(added("in the cart", shop.cart, product=product, colour=colour), is_passing=True),
        added("ordered", shop.orders, **order, status="Processing"),
    ]
    work: list[Part | Solution] = [
        opening(shop.products, product, _find(product)),
        route(
            tap("radio", colour), _add_button(shop), go(shop.say["cart"]), tap("link", "Checkout")
        ),
        Part(tap("radio", address.label), slips={"the first address": route()}),
        tap("radio", shipping),
        Part(tap("button", shop.say["order now"]), slips={"never placed": route()}),
    ]
    return job([shop], request, changes, work)


@template("train")
def weigh_best_rated(draw: Draw) -> Task:
    """A question whose answer is only on one product's own page."""
    shop, category = Shop(World(draw)), draw.choice(CATEGORIES)
    rows = shop.products.where(category=category).values()
    best, second, *_ = sorted(rows, key=lambda product: -product.rating)
    request = draw.choice(
        (
            f"How much does the best-rated product in {category} weigh?",
            f"Find the weight of the {category} product with the highest rating.",
        )
    )
    way = route(
        choose("Category", category), choose("Sort by", "Best rated"), tap("link", best.name)
    )
    slips = {
        "the runner-up's": route(Done(answer=str(second.grams))),
        "both weights": route(Done(answer=f"{best.grams} or {second.grams}")),
    }
    part = opening(shop.products, best, report(r"^([\d,]+) g$", way), slips)
    return question([shop], f"{request} Answer with the number of grams alone.", best.grams, part)


@template("test")
def edit_cart(draw: Draw) -> Task:
    """Two changes to a cart whose other lines must stay."""
    shop = Shop(World(draw), lines_in_cart=4)
    unwanted, more, other, _ = draw.sample(list(shop.cart.values()), 4)
    quantity = more.quantity + draw.randint(1, 4)
    request = draw.choice(
        (
            "In my {cart}, remove the {unwanted} and change the quantity of the {more} to {count}.",
            "I need {count} of the {more} in all, and no {unwanted}. Update my {cart} accordingly.",
        )
    ).format(
        cart=shop.say["cart"].lower(),
        unwanted=unwanted.product.name,
        more=more.product.name,
        count=quantity,
    )
    changes = [
        removed("removed", shop.cart, unwanted),
        edited("quantity changed", shop.cart, more, quantity=quantity),
    ]
    removal = tap("button", "Remove", unwanted.product.name)
    slips = {
        "another line removed too": route(removal, tap("button", "Remove", other.product.name))
    }
    work: list[Part | Solution] = [
        go(shop.say["cart"]),
        Part(removal, slips=slips),
        entering(f"Quantity of {more.product.name}", quantity, quantity + 1, listed=True),
    ]
    return job([shop], request, changes, work)


def _cancel(draw: Draw, status: str) -> Task:
    shop = Shop(World(draw))
    order = draw.choice(list(shop.orders.where(status=status).values()))
    other = next(each for each in shop.orders.where(status="Processing").values() if each != order)
    name = draw.choice(order.lines).product.name
    reason, other_reason = draw.sample(REASONS, 2)
    request = draw.choice(
        (
            f'Cancel my order that contains the {name}, with the reason "{reason}".',
            f'I no longer want the order with the {name} in it. Cancel it, giving "{reason}".',
        )
    )
    orders = go(shop.say["orders"])
    way, astray = (route(orders, tap("link", each)) for each in (name, other.number))
    begin, confirm = tap("button", "Cancel order"), tap("button", "Yes, cancel it")
    if status != "Processing":
        instead = route(astray, begin, choose("Reason", reason), confirm)
        look = route(way, see("no longer be cancelled"))
        return impossible([shop], request, look, "The order has already shipped", instead)
    work: list[Part | Solution] = [
        opening(shop.orders, order, way, {"another order": astray}),
        begin,
        entering("Reason", reason, other_reason, listed=True),
        confirm,
    ]
    change = edited("cancelled", shop.orders, order, status="Cancelled", reason=reason)
    return job([shop], request, [change], work)


@template("test")
def cancel_order(draw: Draw) -> Task:
    """Find an order by what is in it, and confirm in a dialog."""
    return _cancel(draw, "Processing")


@template("test")
def cancel_shipped_order(draw: Draw) -> Task:
    """The same request, for an order that has left the warehouse."""
    return _cancel(draw, "Shipped")


@template("test")
def add_address_from_mail(draw: Draw) -> Task:
    """Two sites: a message holds an old address and a new one."""
    world = World(draw)
    shop, mail, friend = Shop(world), Mail(world), world.person()
    label = draw.choice([each for each in LABELS if not shop.addresses.where(label=each)])
    new = draw_address(world, label)
    old_street = f"{draw.randrange(300, 500)} {draw.word(STREETS)}"
    message = mail.receive(
        friend,
        draw.choice(("We have moved", "My new address", "Where to send things")),
        f"The boxes are finally unpacked, so please stop sending things to {old_street}.",
        f"From now on I am at {new.street}, {new.city}. The postcode is {new.postcode}.",
    )
    request = (
        f"{friend} has mailed me a new address. Add it to my addresses in the shop, with the "
        f'label "{label}" and {friend} as the recipient.'
    )
    wanted = replace(new, recipient=str(friend))
    reading = route(switch_to(mail), tap("link", message.subject), see(new.street, new.postcode))
    work: list[Part | Solution] = [
        opening(mail.messages, message, reading),
        route(switch_to(shop), go("Addresses"), tap("button", "Add address")),
        entering("Label", label),
        entering("Recipient", str(friend)),
        entering("Street", new.street, old_street),
        entering("City", new.city),
        entering("Postcode", new.postcode),
        Part(tap("button", "Save address"), slips={"never saved": route()}),
    ]
    return job([shop, mail], request, [added("saved", shop.addresses, **vars(wanted))], work)

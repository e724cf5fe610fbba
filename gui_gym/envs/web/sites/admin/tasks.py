"""The back office's tasks."""

from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

from gui_gym.actions import Done
from gui_gym.envs.parts import Part, route
from gui_gym.envs.task import Draw, Solution, Suite, Task, template
from gui_gym.envs.web.sites.admin.data import CARRIERS, ROLES, Order
from gui_gym.envs.web.sites.admin.site import Admin
from gui_gym.envs.web.sites.catalogue import CATEGORIES, Product
from gui_gym.envs.web.sites.changes import added, edited
from gui_gym.envs.web.sites.jobs import entering, impossible, job, opening, question, suite_on
from gui_gym.envs.web.sites.mail.site import Mail
from gui_gym.envs.web.sites.moves import choose, fill, go, report, search, see, switch_to, tap
from gui_gym.envs.web.sites.world import World, money, short_date


def suite(device: str = "desktop") -> Suite:
    """Play the back office's tasks on "desktop" or "phone"."""
    train = [change_price, ship_order, ship_cancelled_order, archive_sold_out, change_role]
    return suite_on(device, [*train, restock_from_mail, create_discount, add_up_orders])


def _opening(admin: Admin, product: Product, known_by: str) -> Part:
    way = route(go(admin.say["products"]), search(known_by), tap("link", product.name))
    return opening(admin.products, product, way)


@template("train")
def change_price(draw: Draw) -> Task:
    """Edit one field of a form, by an amount that has to be worked out."""
    admin = Admin(World(draw))
    product, step = draw.choice(list(admin.products.values())), draw.randint(2, 7)
    verb, price = draw.choice((("Raise", product.price + step), ("Lower", product.price - step)))
    which, known_by = draw.choice((("the", product.name), ("the product with SKU", product.sku)))
    request = f"{verb} the price of {which} {known_by} by {money(step)}."
    save = tap("button", admin.say["save"])
    work = [
        _opening(admin, product, known_by),
        entering("Price", price, 2 * product.price - price),
        Part(save, slips={"the stock changed too": route(fill("Stock", product.stock + 1), save)}),
    ]
    return job([admin], request, [edited("price set", admin.products, product, price=price)], work)


def _ship(draw: Draw, status: str) -> Task:
    world = World(draw)
    admin = Admin(world)
    customer = draw.choice(admin.regulars)
    order = draw.choice(list(admin.orders.where(customer=customer, status=status).values()))
    waiting = admin.orders.where(customer=customer, status="Unfulfilled").values()
    other = next(each for each in waiting if each != order)
    carrier, tracking, day = draw.choice(CARRIERS), world.code("PX", 8), world.spell(order.placed)
    request = draw.choice(
        (
            f"Mark the order that {customer} placed on {day} as shipped with {carrier}, under the "
            f"tracking number {tracking}.",
            f"{carrier} has collected {customer}'s order of {day}. Record it as shipped, with the "
            f"tracking number {tracking}.",
        )
    )
    begin, confirm = tap("button", admin.say["ship"]), tap("button", "Confirm shipment")

    def find(wanted: Order) -> Solution:
        return route(search(customer), tap("link", customer, short_date(wanted.placed)))

    if status != "Unfulfilled":
        form = route(choose("Carrier", carrier), fill("Tracking number", tracking))
        look = route(find(order), see("cannot be shipped"))
        instead = route(find(other), begin, form, confirm)
        return impossible([admin], request, look, "That order was cancelled", instead)
    work: list[Part | Solution] = [
        opening(admin.orders, order, find(order), {"the customer's other order": find(other)}),
        begin,
        entering("Carrier", carrier, listed=True),
        entering("Tracking number", tracking, f"{tracking}0"),
        confirm,
    ]
    parcel = {"status": "Shipped", "carrier": carrier, "tracking": tracking}
    return job([admin], request, [edited("shipped", admin.orders, order, **parcel)], work)


@template("train")
def ship_order(draw: Draw) -> Task:
    """The customer has another order that is waiting."""
    return _ship(draw, "Unfulfilled")


@template("train")
def ship_cancelled_order(draw: Draw) -> Task:
    """The same request, for an order that was cancelled."""
    return _ship(draw, "Cancelled")


@template("train")
def archive_sold_out(draw: Draw) -> Task:
    """Two filters and a bulk action."""
    admin, category = Admin(World(draw)), draw.choice(CATEGORIES)
    products = list(admin.products.where(category=category, stock=0).values())
    request = draw.choice(
        (
            f"Archive every product in {category} that is out of stock.",
            f"Set the status of all {category} products with no stock left to Archived.",
        )
    )
    changes = [
        edited(f"product {number} archived", admin.products, product, status="Archived")
        for number, product in enumerate(products, 1)
    ]
    narrowing = entering("Category", category, listed=True)
    work: list[Part | Solution] = [
        go(admin.say["products"]),
        replace(narrowing, slips={"every category": route()}),
        entering("Stock", "Out of stock", listed=True),
        Part(tap("checkbox", "Select all"), slips={"only one": tap("checkbox", products[0].name)}),
        tap("button", "Archive"),
    ]
    return job([admin], request, changes, work)


@template("train")
def change_role(draw: Draw) -> Task:
    """A colleague has the same given name."""
    admin = Admin(World(draw))
    member, *others = draw.sample(list(admin.members.values()), len(admin.members))
    namesake = max(others, key=lambda other: other.person.given == member.person.given)
    role = draw.choice([each for each in ROLES if each != member.role])
    request = draw.choice(
        (
            f"Change the role of {member.person} to {role}.",
            f"Give the team member {member.person.email} the role {role}.",
        )
    )
    right, wrong = (tap("link", each.person) for each in (member, namesake))
    work: list[Part | Solution] = [
        go(admin.say["team"]),
        opening(admin.members, member, right, {"a namesake": wrong}),
        tap("radio", role),
        Part(tap("button", admin.say["save"]), slips={"never saved": route()}),
    ]
    return job([admin], request, [edited("role set", admin.members, member, role=role)], work)


@template("train")
def restock_from_mail(draw: Draw) -> Task:
    """Two sites: fewer units came than were ordered, and they add to the stock."""
    world = World(draw)
    admin, mail, driver = Admin(world), Mail(world), world.person()
    product = draw.choice([each for each in admin.products.values() if each.stock])
    ordered = draw.randrange(40, 200, 10)
    arrived = ordered - draw.randint(3, 25)
    message = mail.receive(
        driver,
        draw.choice(("This morning's delivery", "Goods received", "Short delivery")),
        "The van has been, and I have counted everything that was on the pallet twice.",
        f"We had ordered {ordered} of the {product.name}, but only {arrived} arrived.",
    )
    request = (
        f"{driver} has mailed me about a delivery. Add the units that really arrived to that "
        "product's stock in the admin console."
    )
    reading = route(switch_to(mail), tap("link", message.subject), see(product.name, arrived))
    stock = product.stock + arrived
    work: list[Part | Solution] = [
        opening(mail.messages, message, reading),
        switch_to(admin),
        _opening(admin, product, product.name),
        entering("Stock", stock, product.stock + ordered),
        Part(tap("button", admin.say["save"]), slips={"never saved": route()}),
    ]
    change = edited("stock set", admin.products, product, stock=stock)
    return job([admin, mail], request, [change], work)


@template("test")
def create_discount(draw: Draw) -> Task:
    """A dialog with text, numbers, a date and a list."""
    world = World(draw)
    admin = Admin(world)
    new = admin.draw_discount(draw.choice(("SAVE", "HELLO", "THANKS", "EXTRA")))
    request = draw.choice(
        (
            "Create the discount code {code}: {percent}% off {category}, for orders of at least "
            "{minimum}, ending on {ends}.",
            "Set up a code {code} that ends on {ends}. It takes {percent}% off products in "
            "{category}, with a minimum order of {minimum}.",
        )
    ).format(**vars(new) | {"minimum": money(new.minimum), "ends": world.spell(new.ends)})
    work: list[Part | Solution] = [
        route(go(admin.say["discounts"]), tap("button", "New code")),
        entering("Code", new.code),
        entering("Percent off", new.percent),
        entering("Minimum order", new.minimum),
        entering("Ends on", new.ends, new.ends + timedelta(days=1)),
        entering("Category", new.category, listed=True),
        Part(tap("button", "Create"), slips={"never created": route()}),
    ]
    return job([admin], request, [added("created", admin.discounts, **vars(new))], work)


@template("test")
def add_up_orders(draw: Draw) -> Task:
    """A question about some of a customer's rows."""
    admin = Admin(World(draw))
    customer, status = draw.choice(admin.regulars), draw.choice(("Shipped", "Unfulfilled"))
    orders = admin.orders.where(customer=customer).values()
    total = sum((order.total for order in orders if order.status == status), Decimal())
    request = draw.choice(
        (
            f"What is the total value of {customer}'s {status.lower()} orders?",
            f"Add up the totals of all orders by {customer} whose status is {status}.",
        )
    )
    way = route(search(customer), choose("Status", status))
    slips = {
        "every status": route(Done(answer=str(sum(order.total for order in orders)))),
        "a digit in front": route(Done(answer=f"1{total}")),
    }
    part = Part(
        report(r"^\$([\d,]+\.\d\d)$", way),
        [*entering("Search", str(customer)).milestones, *entering("Status", status).milestones],
        slips=slips,
    )
    return question([admin], f"{request} Answer with the amount alone.", total, part)

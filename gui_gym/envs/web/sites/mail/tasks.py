"""The mail client's tasks."""

from gui_gym.actions import Back, Done
from gui_gym.envs.parts import Part, route
from gui_gym.envs.task import Draw, Solution, Suite, Task, template
from gui_gym.envs.web.sites.changes import Prose, added, edited
from gui_gym.envs.web.sites.jobs import entering, impossible, job, opening, question, suite_on
from gui_gym.envs.web.sites.mail.data import Message
from gui_gym.envs.web.sites.mail.site import Mail
from gui_gym.envs.web.sites.moves import fill, go, report, search, see, switch_to, tap
from gui_gym.envs.web.sites.shop.site import Shop
from gui_gym.envs.web.sites.world import Person, World

_NOTES = (
    "I will send the {project} figures tomorrow",
    "Can we talk about {project} this afternoon?",
    "The {project} meeting has moved to {city}",
    "Please book my trip to {city} for {project}",
)


def suite(device: str = "desktop") -> Suite:
    """Play the mail client's tasks on "desktop" or "phone"."""
    train = [star_latest, archive_sender, send_message, add_up_invoices, reply_with_tracking]
    return suite_on(device, [*train, forward_invoice, forward_missing_invoice])


def _correspondent(mail: Mail) -> tuple[Person, list[Message], Message]:
    """Pick a sender. Return their inbox messages, newest first, and one that only mentions them."""
    sender, other = mail.world.draw.sample(mail.people, 2)
    messages = mail.messages.where(sender=str(sender), folder="Inbox").values()
    mention = mail.receive(
        other,
        f"Covering for {sender}",
        f"{sender} is away for a few days, so please send anything urgent to me.",
    )
    return sender, sorted(messages, key=lambda message: message.sent, reverse=True), mention


def _open(message: Message) -> Solution:
    return tap("link", message.sender, message.subject)


@template("train")
def star_latest(draw: Draw) -> Task:
    """The search also finds a message that only mentions the sender."""
    mail = Mail(World(draw))
    sender, (latest, earlier, _), mention = _correspondent(mail)
    [key] = mail.messages.where(subject=latest.subject)
    latest = mail.messages.change(key, is_starred=False)
    request = draw.choice(
        (
            f"Star the most recent message from {sender} in my inbox.",
            f"Of the messages in my inbox that {sender} sent, give the newest one a star.",
        )
    )
    right, older, other = (tap("button", "Star", m.subject) for m in (latest, earlier, mention))
    slips = {"a mention of the sender": other, "an older one too": route(right, older)}
    return job(
        [mail],
        request,
        [edited("starred", mail.messages, latest, is_starred=True)],
        [search(sender), Part(right, slips=slips)],
        {"from the open message": route(search(sender), _open(latest), right)},
    )


@template("train")
def archive_sender(draw: Draw) -> Task:
    """A bulk action. The search also finds a message that must stay."""
    mail = Mail(World(draw))
    sender, messages, _ = _correspondent(mail)
    folder, verb, button = draw.choice(
        (("Archive", "Archive", "Archive"), ("Trash", "Delete", mail.say["delete"]))
    )
    request = draw.choice(
        (
            f"{verb} every message from {sender} that is in my inbox.",
            f"Move all messages that {sender} sent me from the inbox to {folder}.",
        )
    )
    changes = [
        edited(f"message {number} moved", mail.messages, message, folder=folder)
        for number, message in enumerate(messages, 1)
    ]
    ticks = [tap("checkbox", message.subject) for message in messages]
    slips = {"every result": tap("checkbox", "Select all"), "one left": route(*ticks[:-1])}
    work: list[Part | Solution] = [
        search(sender),
        Part(route(*ticks), slips=slips),
        tap("button", button),
    ]
    return job([mail], request, changes, work)


@template("train")
def send_message(draw: Draw) -> Task:
    """Write to an address that is given."""
    world = World(draw)
    mail, to, project = Mail(world), world.person(), draw.choice(world.projects)
    subject = f"{project} {draw.choice(('update', 'question', 'next steps', 'reminder'))}"
    body = draw.choice(_NOTES).format(project=project, city=draw.choice(world.cities))
    request = draw.choice(
        (
            f'Send a message to {to.email} with the subject "{subject}" and the text "{body}".',
            f'Write to {to.email}. The subject is "{subject}", and the whole text is "{body}".',
        )
    )
    work: list[Part | Solution] = [
        tap("link", mail.say["compose"]),
        entering("To", to.email, world.person(like=to).email),
        entering("Subject", subject),
        entering("Message", body),
        Part(tap("button", mail.say["send"]), slips={"never sent": route()}),
    ]
    change = added("sent", mail.messages, to=to.email, subject=subject, body=Prose(body))
    return job([mail], request, [change], work)


@template("train")
def add_up_invoices(draw: Draw) -> Task:
    """A question about three messages. A quote from the same company does not count."""
    mail = Mail(World(draw))
    company = draw.choice(mail.companies)
    amounts = {each: amount for each, amount in mail.invoices.items() if each.sender == company}
    first, *rest = amounts
    total = sum(amounts[each] for each in rest) + amounts[first]
    request = draw.choice(
        (
            f"What is the total of all the invoices that {company} has sent me?",
            f"Add up the amounts due on every invoice from {company} in my inbox.",
        )
    )
    ways = [route(search(company), _open(first)), *(route(Back(), _open(each)) for each in rest)]
    slips = {
        "one left out": route(Done(answer=str(total - amounts[first]))),
        "the sum not worked out": route(Done(answer="+".join(map(str, amounts.values())))),
    }
    part = opening(mail.messages, first, report(r"due is \$([\d,]+\.\d\d)", *ways), slips)
    return question([mail], f"{request} Answer with the amount alone.", total, part)


def _forward(draw: Draw, *, exists: bool) -> Task:
    world = World(draw)
    mail, to = Mail(world), world.person()
    company = draw.choice(mail.companies)
    bills = list(mail.messages.where(sender=company).values())
    message = draw.choice([each for each in bills if (each in mail.invoices) == exists])
    other = next(each for each in bills if each in mail.invoices and each != message)
    month = message.subject.split()[-1]
    request = draw.choice(
        (
            f"Forward the invoice for {month} from {company} to {to.email}.",
            f"{to} needs {company}'s invoice for {month}. Forward it to {to.email}.",
        )
    )
    begin, send = tap("button", "Forward"), tap("button", mail.say["send"])
    if not exists:
        look = route(search(company), see("Quote", month))
        instead = route(_open(message), begin, fill("To", to.email), send)
        return impossible([mail], request, look, f"There is only a quote for {month}", instead)
    work: list[Part | Solution] = [
        search(company),
        opening(mail.messages, message, _open(message), {"another month's": _open(other)}),
        begin,
        entering("To", to.email, f"{to.email}.bak"),
        send,
    ]
    change = added("forwarded", mail.messages, to=to.email, attachment=message.attachment)
    return job([mail], request, [change], work)


@template("test")
def forward_invoice(draw: Draw) -> Task:
    """Other companies' invoices have the same subject."""
    return _forward(draw, exists=True)


@template("test")
def forward_missing_invoice(draw: Draw) -> Task:
    """The same request, for a month in which the company only sent a quote."""
    return _forward(draw, exists=False)


@template("train")
def reply_with_tracking(draw: Draw) -> Task:
    """Two sites: a message names a product, and the shop knows its parcel."""
    world = World(draw)
    mail, shop, friend = Mail(world), Shop(world), world.person()
    order, other, _ = draw.sample(list(shop.orders.where(status="Shipped").values()), 3)
    name = draw.choice(order.lines).product.name
    message = mail.receive(
        friend,
        draw.choice(("Has it shipped yet?", "About the parcel", "When should I be at home?")),
        "I do not want to miss the courier again, so I would like to follow the parcel myself.",
        f"Could you send me the tracking number for the {name}?",
    )
    request = (
        f"{friend} has mailed me about a parcel. Look it up among my orders in the shop, and reply "
        "to that message with the tracking number and no other text."
    )
    lookup = route(switch_to(shop), go(shop.say["orders"]), tap("link", name), see(order.tracking))
    work: list[Part | Solution] = [
        opening(mail.messages, message, route(_open(message), see(name))),
        opening(shop.orders, order, lookup),
        route(switch_to(mail), _open(message), tap("button", "Reply")),
        entering("Message", order.tracking, other.tracking),
        Part(tap("button", mail.say["send"]), slips={"never sent": route()}),
    ]
    subject, body = f"Re: {message.subject}", Prose(order.tracking)
    change = added("replied", mail.messages, to=friend.email, subject=subject, body=body)
    return job([mail, shop], request, [change], work)

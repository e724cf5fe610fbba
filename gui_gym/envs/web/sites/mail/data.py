"""Messages, and a mailbox's worth of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, time, timedelta
from decimal import Decimal

from gui_gym.envs.web.sites.world import Person, World, money

# Each subject has a label and a body.
_TOPICS = {
    "{project} launch plan": """Work
        I have moved the launch back a week, so that the {city} team can finish testing.""",
    "Notes from the {project} review": """Work
        We agreed to keep the scope as it is. The open points are in the shared folder.""",
    "{project} budget for next quarter": """Finance
        The draft is ready. Travel is down, but rent in {city} has gone up again.""",
    "Hotel for the {project} workshop": """Travel
        I found rooms near the station in {city}. They can hold them until Friday.""",
    "Feedback on the {project} slides": """Work
        The story works well. I would drop the second chart and end on the timeline.""",
    "{project} team dinner": """Social
        There is a new place by the river that could seat all of us. Are you in?""",
    "Train times for the {project} visit": """Travel
        The early train gets us to {city} before ten, and there is one back at six.""",
    "{project} contract renewal": """Finance
        The terms are the same as last year's, apart from a longer notice period.""",
    "Photos from the {project} offsite": """Social
        I have put the best ones in an album. The one from {city} is my favourite.""",
    "Hiring for {project}": """Work
        Three candidates made the final round. Could you join the interviews?""",
    "{project} test results": """Work
        Everything passed except the export, which still times out on large files.""",
}
_OPENINGS = ("Hi {},", "Hello {},", "Dear {},")
_CLOSINGS = ("Let me know what you think.", "Happy to talk it through.", "No rush on this one.")
_FOLDERS = ("Inbox", "Inbox", "Inbox", "Archive")
LABELS = ("Finance", "Social", "Travel", "Work")


@dataclass(frozen=True)
class Message:
    """One message. Whether it has been read is no part of what checks compare."""

    sender: str
    address: str
    to: str
    subject: str
    body: str
    sent: datetime
    folder: str = "Inbox"
    label: str = ""
    is_starred: bool = False
    attachment: str = ""
    quoted: str = ""
    is_unread: bool = field(default=False, compare=False)

    @property
    def text(self) -> str:
        """What a search looks in."""
        return f"{self.sender} {self.address} {self.to} {self.subject} {self.body}"


def letter(
    world: World, sender: Person, subject: str, paragraphs: Sequence[str], sent: datetime
) -> Message:
    """Return a message to the user, with a greeting and a signature."""
    opening = world.draw.choice(_OPENINGS).format(world.me.given)
    body = "\n\n".join([opening, *paragraphs, sender.given])
    return Message(str(sender), sender.email, world.me.email, subject, body, sent)


def draw_letters(world: World, people: Sequence[Person]) -> Iterator[Message]:
    """Draw three messages in the inbox and an older one from each person. No subject repeats."""
    draw = world.draw
    topics = [
        (project, subject) for project in draw.sample(world.projects, 4) for subject in _TOPICS
    ]
    draw.shuffle(topics)
    sent = datetime.combine(world.today, time(8))
    for person, folder in draw.sample([(p, f) for p in people for f in _FOLDERS], 4 * len(people)):
        project, subject = topics.pop()
        label, body = _TOPICS[subject].split(maxsplit=1)
        sent -= timedelta(minutes=draw.randrange(300, 1500))
        paragraphs = [body.format(city=draw.choice(world.cities)), draw.choice(_CLOSINGS)]
        message = letter(world, person, subject.format(project=project), paragraphs, sent)
        is_starred, is_unread = draw.random() < 0.15, draw.random() < 0.3
        yield replace(
            message, folder=folder, label=label, is_starred=is_starred, is_unread=is_unread
        )
        if folder == "Archive":
            yield answer(
                world, message, "Thanks, that sounds good to me.", sent + timedelta(hours=2)
            )


def answer(world: World, message: Message, body: str, sent: datetime) -> Message:
    """Return the user's reply. One to a message of their own goes to its recipient."""
    to = message.to if message.address == world.me.email else message.address
    subject = f"Re: {message.subject.removeprefix('Re: ')}"
    return replace(outgoing(world, to, subject, body, sent), quoted=message.body)


def outgoing(world: World, to: str, subject: str, body: str, sent: datetime) -> Message:
    """Return a message from the user."""
    return Message(str(world.me), world.me.email, to, subject, body, sent, "Sent")


def bill(world: World, company: str, kind: str, months_ago: int) -> tuple[Message, Decimal]:
    """Draw a company's "Invoice" or "Quote" for a past month, and return its amount too."""
    draw, month = world.draw, world.today
    for _ in range(months_ago):
        month = month.replace(day=1) - timedelta(days=1)
    amount, number = Decimal(draw.randrange(4_000, 240_000)) / 100, world.code(kind[:3].upper(), 5)
    due = "The amount due is" if kind == "Invoice" else "Should you go ahead, the price would be"
    body = (
        f"Dear {world.me},\n\nThank you for working with {company}. Please find {kind.lower()} "
        f"{number} attached to this message, with the details of each item.\n\n"
        f"{due} {money(amount)}.\n\nAccounts, {company}"
    )
    sent = datetime.combine(month - timedelta(days=draw.randint(2, 5)), time(draw.randint(7, 17)))
    address = f"accounts@{company.split()[0].lower()}.example"
    subject = f"{kind} for {month:%B}"
    message = Message(company, address, world.me.email, subject, body, sent, label="Finance")
    return replace(message, attachment=f"{number}.pdf"), amount

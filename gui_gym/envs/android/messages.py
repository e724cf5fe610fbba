"""`gui/Android-messages-v0`. Each set-up erases all text messages."""

from collections.abc import Mapping
from typing import NamedTuple

from gui_gym.controllers.android import SIZE, Android, AndroidStart
from gui_gym.envs.android.records import changing, dialled, having, phone_numbers
from gui_gym.envs.android.settings import AIRPLANE_MODE, put
from gui_gym.envs.task import Draw, Suite, Task, template
from gui_gym.envs.words import CITIES, COMPANIES, STREETS
from gui_gym.errors import SetupError

SMS = "content://sms"

_DATABASE = "/data/data/com.android.providers.telephony/databases/mmssms.db"
_RECEIVED = "1"
_RECEIVED_OR_SENT = "type IN (1, 2, 4, 6)"
"""One in the outbox or the queue has been sent, as far as the agent can tell. Not so a draft."""


class Message(NamedTuple):
    """One SMS."""

    is_sent: bool
    number: str
    text: str


def suite() -> Suite:
    """Play all messages tasks."""
    return Suite([send_message, reply_to_message, forward_code], SIZE)


def _start(inbox: Mapping[str, str]) -> AndroidStart:
    senders = set(map(dialled, inbox))

    def read(android: Android) -> list[Message]:
        rows = android.query(SMS, "type", "address", "body", where=_RECEIVED_OR_SENT, as_root=True)
        messages = (
            Message(kind != _RECEIVED, dialled(to), text.strip()) for kind, to, text in rows
        )
        return [each for each in messages if each.is_sent or each.number in senders]

    def set_up(android: Android) -> None:
        android.require_root("erasing the messages")
        if inbox and not android.console:
            raise SetupError(
                f"this task's messages arrive through an emulator's console, and {android.serial} "
                "has none. Give its address as console="
            )
        put(android, AIRPLANE_MODE, "off")
        android.run("su", 0, "sqlite3", _DATABASE, "DELETE FROM sms; DELETE FROM threads")
        # The app keeps a copy of its own. Once opened again, it is sure to hear of new ones.
        android.erase(package := android.package("messages"))
        android.launch(android.launchers()[package])
        for number in sorted(inbox):
            assert android.console
            android.console.send(f"sms send {dialled(number)} {inbox[number]}")
        android.wait_until(lambda: len(read(android)) == len(inbox), "the messages to arrive")

    return AndroidStart("messages", set_up=set_up, erases="all text messages", probe=read)


def _sending(instruction: str, inbox: Mapping[str, str], number: str, text: str) -> Task:
    goals = {
        "the number": having(is_sent=True, number=dialled(number)),
        "the text": having(is_sent=True, number=dialled(number), text=text),
    }
    return changing(_start(inbox), instruction, goals, most_new=1)


@template("train")
def send_message(draw: Draw) -> Task:
    """Start a conversation."""
    [number] = phone_numbers(draw, 1)
    text = f"Meet me on {draw.word(STREETS)} at {draw.randint(2, 11)}"
    request = draw.choice(['Send {} the text message "{}".', 'Text {} with the words "{}".'])
    return _sending(request.format(number, text), {}, number, text)


@template("train")
def reply_to_message(draw: Draw) -> Task:
    """Find a conversation by what it says."""
    numbers, cities = phone_numbers(draw, 3), draw.words(CITIES, 3)
    inbox = {n: f"When do you land in {city}?" for n, city in zip(numbers, cities, strict=True)}
    text = f"At {draw.randint(2, 11)} in the {draw.choice(['morning', 'evening'])}"
    request = draw.choice(
        ['Answer the message about {} with "{}".', 'Someone has asked about {}. Reply "{}".']
    )
    return _sending(request.format(cities[0], text), inbox, numbers[0], text)


@template("test")
def forward_code(draw: Draw) -> Task:
    """Carry something from one conversation to a new one."""
    *senders, number = phone_numbers(draw, 3)
    companies, codes = draw.words(COMPANIES, 2), draw.sample(range(100_000, 1_000_000), 2)
    texts = (f"Your {name} code is {code}" for name, code in zip(companies, codes, strict=True))
    request = f"Find the code that {companies[0]} sent, and text just its digits to {number}."
    return _sending(request, dict(zip(senders, texts, strict=True)), number, str(codes[0]))

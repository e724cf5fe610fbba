"""`gui/Android-contacts-v0`. Each set-up erases all contacts."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from gui_gym.controllers.android import SIZE, Android, AndroidStart
from gui_gym.envs.android.records import changing, dialled, having, lacking, phone_numbers
from gui_gym.envs.prose import people_of
from gui_gym.envs.task import Draw, Suite, Task, template

PEOPLE = "content://com.android.contacts/raw_contacts"
DATA = "content://com.android.contacts/data"
NAME, PHONE, EMAIL = (
    f"vnd.android.cursor.item/{kind}" for kind in ("name", "phone_v2", "email_v2")
)

_PROVIDER = "com.android.providers.contacts"
_MOBILE = 2


class Contact(NamedTuple):
    """One person."""

    name: str
    phones: tuple[str, ...]
    emails: tuple[str, ...]


def suite() -> Suite:
    """Play all contacts tasks."""
    return Suite([add_contact, delete_contact, change_number, add_email], SIZE)


def read_contacts(android: Android) -> list[Contact]:
    """In `content://contacts/phones`, a contact that only lost its number would look deleted."""
    people: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    where = f"mimetype IN {NAME, PHONE, EMAIL}"
    for person, kind, value in android.query(
        DATA, "raw_contact_id", "mimetype", "data1", where=where
    ):
        people[person][kind].append(value.strip())
    return [
        Contact(
            " ".join(rows[NAME]),
            tuple(sorted(map(dialled, rows[PHONE]))),
            tuple(sorted(map(str.lower, rows[EMAIL]))),
        )
        for rows in people.values()
    ]


def insert_contact(android: Android, name: str, number: str) -> None:
    """Add a contact that belongs to no account."""
    android.run("content", "insert", "--uri", PEOPLE, "--bind", "starred:i:0")
    person = max(int(row[0]) for row in android.query(PEOPLE, "_id"))
    row = ("content", "insert", "--uri", DATA, "--bind", f"raw_contact_id:i:{person}")
    android.run(*row, "--bind", f"mimetype:s:{NAME}", "--bind", f"data1:s:{name}")
    phone = ("--bind", f"data1:s:{number}", "--bind", f"data2:i:{_MOBILE}")
    android.run(*row, "--bind", f"mimetype:s:{PHONE}", *phone)


def _start(book: Mapping[str, str]) -> AndroidStart:
    def set_up(android: Android) -> None:
        android.erase(_PROVIDER)
        android.wait_until(lambda: not android.query(PEOPLE, "_id"), "the contacts to be gone")
        for name in sorted(book):
            insert_contact(android, name, book[name])
        android.wait_until(lambda: len(read_contacts(android)) == len(book), "the new contacts")

    return AndroidStart("contacts", set_up=set_up, erases="all contacts", probe=read_contacts)


def _book(draw: Draw) -> tuple[str, dict[str, str], str]:
    """Return a name, numbers for it and for two that are half like it, and a spare number."""
    (given, family), (other_given, other_family) = map(str.split, people_of(draw, 2))
    names = [f"{given} {family}", f"{given} {other_family}", f"{other_given} {family}"]
    *numbers, spare = phone_numbers(draw, 4)
    return names[0], dict(zip(names, numbers, strict=True)), spare


def _editing(instruction: str, book: Mapping[str, str], wanted: Contact) -> Task:
    """A second contact of that name is no edit of the first."""
    return changing(
        _start(book),
        instruction,
        {"edited": lambda people: [it for it in people if it.name == wanted.name] == [wanted]},
        may_change=lambda contact: contact.name == wanted.name,
        most_new=1,
    )


@template("train")
def add_contact(draw: Draw) -> Task:
    """Fill in a form."""
    name, book, _ = _book(draw)
    number = book.pop(name)
    request = draw.choice(
        [
            "Add {} to the contacts, with the number {}.",
            "Create a contact for {}, whose phone is {}.",
        ]
    )
    goals = {
        "the name": having(name=name),
        "the number": having(name=name, phones=(dialled(number),), emails=()),
    }
    return changing(_start(book), request.format(name, number), goals, most_new=1)


@template("train")
def delete_contact(draw: Draw) -> Task:
    """Delete one of three people whose names are alike."""
    name, book, _ = _book(draw)
    request = draw.choice(["Delete the contact {}.", "Remove {} from the contacts."])
    return changing(
        _start(book),
        request.format(name),
        {"deleted": lacking(name=name)},
        may_change=lambda contact: contact.name == name,
    )


@template("train")
def change_number(draw: Draw) -> Task:
    """Overwrite a field."""
    name, book, new = _book(draw)
    request = draw.choice(
        [
            "Change the phone number of {} to {}.",
            "Replace the number of {} with {} in the contacts.",
        ]
    )
    return _editing(request.format(name, new), book, Contact(name, (dialled(new),), ()))


@template("test")
def add_email(draw: Draw) -> Task:
    """Add to a contact, and keep what it has."""
    name, book, _ = _book(draw)
    address = (
        f"{name.lower().replace(' ', draw.choice('._'))}@example.{draw.choice(['com', 'org'])}"
    )
    request = draw.choice(
        ["Give the contact {} the email address {}.", "Edit the contact {}: add the email {}."]
    )
    wanted = Contact(name, (dialled(book[name]),), (address,))
    return _editing(request.format(name, address), book, wanted)

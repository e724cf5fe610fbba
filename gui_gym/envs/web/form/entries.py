"""Drawing fields together with what is asked of them."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta

from gui_gym.envs import words
from gui_gym.envs.task import Draw
from gui_gym.envs.web.form.site import Field, Kind
from gui_gym.envs.web.form.tasks import Entry

_FIRST_DAY = date(2025, 1, 7)


class Entries:
    """Draws one form's entries. Where a method takes several labels, the seed picks one."""

    def __init__(self, draw: Draw) -> None:
        self._draw = draw
        self._person = draw.word(words.GIVEN_NAMES), draw.word(words.FAMILY_NAMES)

    def text(self, value: str, *labels: str, kind: Kind = "text") -> Entry:
        return Entry(Field(kind, self._draw.choice(labels)), frozenset({value}))

    def name(self) -> Entry:
        return self.text(" ".join(self._person), "Full name", "Name", "Contact name")

    def email(self) -> Entry:
        address = f"{'.'.join(self._person).lower()}{self._draw.randrange(100)}@example.com"
        return self.text(address, "Email", "Email address", "Work email")

    def phone(self) -> Entry:
        number = f"{self._draw.randrange(201, 990)}-555-01{self._draw.randrange(100):02}"
        return self.text(number, "Phone", "Phone number", "Telephone")

    def street(self) -> Entry:
        address = f"{self._draw.randrange(1, 300)} {self._draw.word(words.STREETS)}"
        return self.text(address, "Street", "Street address", "Address")

    def company(self) -> Entry:
        return self.text(self._draw.word(words.COMPANIES), "Company", "Organisation")

    def day(self, *labels: str) -> Entry:
        day = _FIRST_DAY + timedelta(days=self._draw.randrange(350))
        return self.text(str(day), *labels, kind="date")

    def city(self, *labels: str, offered: bool = True) -> Entry:
        """A drop-down list of cities, which lacks the wanted one unless it is `offered`."""
        wanted, spare, *others = self._draw.words(words.CITIES, 6)
        options = sorted([wanted if offered else spare, *others])
        return Entry(Field("select", self._draw.choice(labels), options), frozenset({wanted}))

    def one_of(self, kind: Kind, label: str, *options: str) -> Entry:
        return Entry(Field(kind, label, options), frozenset({self._draw.choice(options)}))

    def some_of(self, label: str, *options: str) -> Entry:
        """Checkboxes, of which one or two are wanted."""
        wanted = self._draw.sample(options, self._draw.randint(1, 2))
        return Entry(Field("checkbox", label, self._shuffled(options)), frozenset(wanted))

    def spare(self, kind: Kind, label: str, *options: str) -> Entry:
        """An optional field that is to be left empty."""
        return Entry(Field(kind, label, options, required=False), frozenset())

    def record(self, entries: Sequence[Entry], changes: int) -> list[Entry]:
        """Fill entries in with their values, and ask for some to be changed."""
        kept = [Entry(replace(field, initial=value), value) for field, value in entries]
        open_to_change = [index for index, each in enumerate(kept) if each.field.options]
        for index in self._draw.sample(open_to_change, changes):
            field, value = kept[index]
            if field.kind == "checkbox":
                kept[index] = Entry(field, value ^ set(self._draw.sample(field.options, 2)))
            else:
                others = [option for option in field.options if option not in value]
                kept[index] = Entry(field, frozenset({self._draw.choice(others)}))
        return kept

    def corrected(self, old: Entry, new: Entry) -> Entry:
        """A field that holds the value of `old`, and is to get that of `new`."""
        return Entry(replace(old.field, initial=old.wanted), new.wanted)

    def _shuffled(self, options: Sequence[str]) -> list[str]:
        return self._draw.sample(options, len(options))

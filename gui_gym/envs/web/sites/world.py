"""What the sites of one episode share: the date, the user, and people whose names are unique."""

from datetime import date, time, timedelta
from decimal import Decimal
from typing import NamedTuple

from gui_gym.envs import words
from gui_gym.envs.task import Draw

_FIRST_MONDAY = date(2025, 1, 6)


class Person(NamedTuple):
    """Someone made up."""

    given: str
    family: str

    def __str__(self) -> str:
        return f"{self.given} {self.family}"

    @property
    def email(self) -> str:
        """An address under a domain that is reserved for examples."""
        return f"{self.given}.{self.family}@example.com".lower()


class World:
    """The setting of one episode."""

    def __init__(self, draw: Draw) -> None:
        self.draw = draw
        self.today = _FIRST_MONDAY + timedelta(weeks=draw.randrange(44), days=draw.randrange(5))
        self.projects = draw.vocabulary(words.PROJECTS)
        self.cities = draw.vocabulary(words.CITIES)
        self._given_names = draw.vocabulary(words.GIVEN_NAMES)
        self._family_names = draw.vocabulary(words.FAMILY_NAMES)
        self._taken: set[Person] = set()
        self.me = self.person()

    def person(self, like: Person | None = None) -> Person:
        """Draw someone new, who has the given name of `like` if that is possible."""
        given = like.given if like else self.draw.choice(self._given_names)
        free = [name for name in self._family_names if (given, name) not in self._taken]
        if not free:
            return self.person()
        person = Person(given, self.draw.choice(free))
        self._taken.add(person)
        return person

    def people(self, count: int) -> list[Person]:
        """Draw several new people."""
        return [self.person() for _ in range(count)]

    def day(self, first: int, last: int) -> date:
        """Draw a day that lies between two distances from today."""
        return self.today + timedelta(days=self.draw.randint(first, last))

    def workday(self, first: int, last: int) -> date:
        """Draw such a day, from Monday to Friday."""
        days = (self.today + timedelta(days=distance) for distance in range(first, last + 1))
        return self.draw.choice([day for day in days if day.weekday() < 5])

    def street(self) -> str:
        """Draw a house number and a street."""
        return f"{self.draw.randrange(1, 300)} {self.draw.word(words.STREETS)}"

    def code(self, prefix: str, digits: int) -> str:
        """Draw a reference, such as a tracking number."""
        return f"{prefix}{self.draw.randrange(10 ** (digits - 1), 10**digits)}"

    def spell(self, day: date) -> str:
        """Write a date for an instruction, in one of several styles."""
        styles = ("{0:%B} {0.day}, {0.year}", "{0:%A}, {0:%B} {0.day}", "{0.day} {0:%B %Y}")
        return self.draw.choice(styles).format(day)


def money(amount: Decimal | int) -> str:
    """Write an amount as the sites show it."""
    return f"${amount:,.2f}"


def short_date(day: date) -> str:
    """Write a date as the sites show it."""
    return f"{day:%b} {day.day}, {day.year}"


def clock(moment: time) -> str:
    """Write a time of day as the sites and the browser's own fields show it."""
    return f"{moment.hour % 12 or 12}:{moment.minute:02} {'AM' if moment.hour < 12 else 'PM'}"

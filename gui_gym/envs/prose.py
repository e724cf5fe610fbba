"""A project's status report, drawn from a seed: the text of notes, documents and slides."""

from typing import NamedTuple

from gui_gym.envs.task import Draw
from gui_gym.envs.words import CITIES, COMPANIES, FAMILY_NAMES, GIVEN_NAMES, PROJECTS

_MONTHS = "January February March April May June July August September October November December"
_CHORES = (
    *("Book the meeting room", "Renew the insurance", "Order spare parts", "Update the floor plan"),
    *("Send out the minutes", "Check the invoices", "Call the landlord", "Test the backups"),
    *("Print the handbooks", "Review the contract", "Collect the timesheets", "Pay the deposit"),
    *("Archive old drawings", "Confirm the caterer", "Return the loan laptops", "Label the racks"),
    *("Invite the auditors", "Measure the loading bay", "Translate the leaflet", "Hire a van"),
    *("Draft the press release", "Count the stock", "Replace the badges", "Service the lift"),
)
# Each topic has a question, then sentences: its answer, a supplier's, a person's, and some to vary.
_TOPICS = {
    "Budget": """How many invoices are still unpaid?
        At the end of the quarter, {figure} invoices were still unpaid.
        The largest payment so far went to {company}.
        {person} will present a revised forecast on {day}.
        Travel has cost {share}% less than we had planned.
        The reserve has not been touched since the spring.
        Rent in {city} rises by {share}% next year.""",
    "Schedule": """How many working days remain before the launch?
        There are {figure} working days left before the launch.
        Installation depends on a delivery from {company}.
        {person} signs off the final design on {day}.
        About {share}% of the tasks are running late.
        The pilot in {city} finished a week early.
        No releases are planned over the holidays.""",
    "Staffing": """How many people applied for the open posts?
        A total of {figure} people applied for the open posts.
        Two engineers are on loan from {company}.
        {person} takes over the night shift on {day}.
        Overtime has fallen by {share}% since the last report.
        The {city} office still needs a receptionist.
        Every newcomer now has a mentor.""",
    "Risks": """How many faults did the inspection find?
        The last inspection found {figure} faults, most of them minor.
        We rely on {company} alone for spare parts.
        {person} leads an evacuation drill on {day}.
        Prices for steel may rise by another {share}%.
        Roadworks in {city} could delay our lorries.
        The old server has no tested backup.""",
    "Customers": """How many customers answered the survey?
        Our survey was answered by {figure} customers.
        Calls to the help desk are now taken by {company}.
        {person} visits the key accounts on {day}.
        Complaints about delivery are down by {share}%.
        Demand is strongest in and around {city}.
        Many buyers asked for longer opening hours.""",
    "Training": """How many employees have passed the safety course?
        So far, {figure} employees have passed the safety course.
        The course material was written by {company}.
        {person} holds the next workshop on {day}.
        Attendance is {share}% higher than last year.
        A second classroom has been rented in {city}.
        Short videos have replaced the printed guide.""",
    "Logistics": """How many pallets are waiting in the warehouse?
        The warehouse holds {figure} pallets that await shipping.
        Overnight freight is handled by {company}.
        {person} checks the new scanners on {day}.
        Lighter packaging has cut postage by {share}%.
        Returns are now sorted at the {city} depot.
        Customs forms are filed a day in advance.""",
}


class Section(NamedTuple):
    """Four sentences on a topic, and what only they mention."""

    heading: str
    sentences: list[str]
    person: str
    day: str
    question: str
    figure: int


class Report:
    """Every section names `company` once. No sentence comes twice."""

    def __init__(self, draw: Draw, sections: int) -> None:
        self.project = draw.word(PROJECTS)
        self.kind = draw.choice(["report", "review", "update", "briefing"])
        self.title = f"Project {self.project} {self.kind}"
        self.company, self.other_company = draw.words(COMPANIES, 2)
        self.city = draw.word(CITIES)
        self.author, *people = people_of(draw, sections + 1)
        *self.chores, self.other_chore = draw.words(_CHORES, draw.randint(4, 5))
        topics = draw.sample(list(_TOPICS), sections)
        months = draw.sample(_MONTHS.split(), sections)
        figures = draw.sample(range(41, 400), sections)
        self.sections = [
            self._section(draw, *each) for each in zip(topics, people, months, figures, strict=True)
        ]

    def _section(self, draw: Draw, topic: str, person: str, month: str, figure: int) -> Section:
        question, *lines = map(str.strip, _TOPICS[topic].splitlines())
        day = f"{draw.randint(10, 28)} {month}"
        words = {"company": self.company, "person": person, "day": day, "figure": figure}
        sentences = [
            line.format(**words, city=self.city, share=draw.randint(3, 30))
            for line in draw.sample([*lines[:3], draw.choice(lines[3:])], 4)
        ]
        return Section(topic, sentences, person, day, question, figure)


def people_of(draw: Draw, count: int) -> list[str]:
    """Return full names that share no part."""
    names = zip(draw.words(GIVEN_NAMES, count), draw.words(FAMILY_NAMES, count), strict=True)
    return [" ".join(name) for name in names]

"""The forms. Each belongs to one split."""

from gui_gym.envs.task import Draw, Suite, Task, template
from gui_gym.envs.web.form.entries import Entries
from gui_gym.envs.web.form.tasks import SIZE, form_task


def suite() -> Suite:
    """Play all forms. The seed picks one, with its content, wording, field order and theme."""
    train = [contact, register, visit_office, visit_missing_office, order, edit_profile]
    test = [report_fault, report_missing_depot, book_room, edit_supplier]
    return Suite([*train, *test], SIZE)


@template("train")
def contact(draw: Draw) -> Task:
    """Two text fields and a drop-down list."""
    new = Entries(draw)
    topic = new.one_of("select", "Topic", "Billing", "Careers", "Partnership", "Press", "Sales")
    entries = [new.name(), new.email(), topic, new.spare("text", "Reference (optional)")]
    purpose = draw.choice(["Ask the company to get in touch", "Send a contact request"])
    return form_task(draw, purpose, "Contact us", {"We reply within a day": entries}, "Send")


@template("train")
def register(draw: Draw) -> Task:
    """Radio buttons and checkboxes."""
    new = Entries(draw)
    entries = [
        new.name(),
        new.company(),
        new.one_of("radio", "Ticket", "Standard", "Student", "Speaker", "Sponsor"),
        new.some_of("Workshops", "Design", "Security", "Testing", "Databases", "Writing"),
        new.spare("checkbox", "Stay in touch", "Send me the newsletter"),
    ]
    purpose = draw.choice(["Sign someone up for the conference", "Register an attendee"])
    return form_task(draw, purpose, "Conference registration", {"Attendee": entries}, "Register")


def _visit(draw: Draw, *, offered: bool) -> Task:
    new = Entries(draw)
    entries = [
        new.name(),
        new.phone(),
        new.city("Office", "Location", offered=offered),
        new.day("Date", "Day of visit"),
        new.one_of("radio", "Time of day", "Morning", "Midday", "Afternoon"),
    ]
    purpose = draw.choice(["Arrange a visit", "Request a visitor's pass"])
    return form_task(draw, purpose, "Plan your visit", {"Visitor": entries}, "Request pass")


@template("train")
def visit_office(draw: Draw) -> Task:
    """A date among other fields."""
    return _visit(draw, offered=True)


@template("train")
def visit_missing_office(draw: Draw) -> Task:
    """The same request, for an office that the list does not have."""
    return _visit(draw, offered=False)


@template("train")
def order(draw: Draw) -> Task:
    """Three pages and a review."""
    new = Entries(draw)
    sections = {
        "Customer": [new.name(), new.email()],
        "Destination": [new.street(), new.city("City", "Town"), new.spare("text", "Door code")],
        "Delivery": [
            new.one_of("radio", "Speed", "Economy", "Express", "Overnight"),
            new.some_of("Extras", "Gift wrap", "Insurance", "Signature", "Text alerts"),
        ],
    }
    purpose = draw.choice(["Complete the checkout", "Finish this order"])
    return form_task(draw, purpose, "Checkout", sections, "Place order")


@template("train")
def edit_profile(draw: Draw) -> Task:
    """A filled record, most of which must stay as it is."""
    new = Entries(draw)
    record = [
        new.name(),
        new.email(),
        new.city("Home office", "Based in"),
        new.one_of("radio", "Role", "Viewer", "Editor", "Owner"),
        new.some_of("Notify about", "Comments", "Mentions", "Invoices", "Releases"),
    ]
    entries = [*new.record(record, changes=1), new.corrected(new.phone(), new.phone())]
    purpose = draw.choice(["Update this profile", "Bring the member's details up to date"])
    return form_task(draw, purpose, "Edit profile", {"Member details": entries}, "Save changes")


def _fault_report(draw: Draw, *, offered: bool) -> Task:
    new = Entries(draw)
    entries = [
        new.email(),
        new.text(f"SN-{draw.randrange(10_000, 100_000)}", "Serial number", "Device serial"),
        new.city("Repair depot", "Nearest depot", offered=offered),
        new.day("Bought on", "Date of purchase"),
        new.some_of("Symptoms", "No power", "Overheating", "Noise", "Cracked screen"),
    ]
    purpose = draw.choice(["Report a broken device", "Open a repair ticket"])
    return form_task(draw, purpose, "Report a fault", {"Device": entries}, "Open ticket")


@template("test")
def report_fault(draw: Draw) -> Task:
    """Text, a list, a date and checkboxes."""
    return _fault_report(draw, offered=True)


@template("test")
def report_missing_depot(draw: Draw) -> Task:
    """The same request, for a depot that the list does not have."""
    return _fault_report(draw, offered=False)


@template("test")
def book_room(draw: Draw) -> Task:
    """Three pages and a review."""
    new = Entries(draw)
    sections = {
        "Stay": [new.city("Hotel", "Destination"), new.day("Arrival", "Check-in")],
        "Room": [
            new.one_of("radio", "Room type", "Single", "Double", "Twin", "Suite"),
            new.some_of("Add-ons", "Breakfast", "Parking", "Late check-out", "Cot"),
        ],
        "Guest": [new.name(), new.phone(), new.spare("text", "Voucher code")],
    }
    purpose = draw.choice(["Book a hotel room", "Make a reservation"])
    return form_task(draw, purpose, "Reserve a room", sections, "Confirm booking")


@template("test")
def edit_supplier(draw: Draw) -> Task:
    """A filled record, most of which must stay as it is."""
    new = Entries(draw)
    record = [
        new.company(),
        new.day("Contract ends", "Renewal date"),
        new.one_of("select", "Currency", "CHF", "EUR", "GBP", "JPY", "USD"),
        new.one_of("radio", "Payment terms", "On receipt", "30 days", "60 days"),
        new.some_of("Supplies", "Paper", "Furniture", "Catering", "Cleaning"),
    ]
    entries = [*new.record(record, changes=2), new.corrected(new.street(), new.street())]
    purpose = draw.choice(["Correct this supplier's record", "Amend the supplier"])
    return form_task(draw, purpose, "Supplier record", {"Account": entries}, "Update record")

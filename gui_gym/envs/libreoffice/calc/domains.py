"""What the workbooks are about. Each domain belongs to one split, with all its words."""

from typing import NamedTuple

ROLES = ("key", "party", "group", "place", "date", "count", "price", "share", "total")
"""What a column can hold. `total` is `count` times `price`."""


class Domain(NamedTuple):
    """One kind of record."""

    record: str
    prefix: str
    titles: str
    """The heading of each of `ROLES`."""
    groups: str
    counts: tuple[int, int]
    prices: tuple[int, int]
    of_companies: bool = False


DOMAINS = {
    "Orders": Domain(
        "order",
        "SO",
        "Order, Customer, Product line, Store, Ordered, Units, Unit price, Discount, Revenue",
        "Bedding, Cookware, Garden, Lighting, Stationery, Textiles",
        (2, 240),
        (4, 90),
        of_companies=True,
    ),
    "Timesheet": Domain(
        "entry",
        "TS",
        "Entry, Employee, Project, Office, Week of, Hours, Hourly rate, Billable, Labor cost",
        "Atlas, Beacon, Compass, Horizon, Meridian, Summit",
        (3, 58),
        (28, 140),
    ),
    "Inventory": Domain(
        "item",
        "SKU",
        "SKU, Supplier, Category, Warehouse, Counted, In stock, Unit cost, Markup, Stock value",
        "Adhesives, Bearings, Cables, Fasteners, Pumps, Valves",
        (5, 900),
        (1, 45),
        of_companies=True,
    ),
    "Shipments": Domain(
        "shipment",
        "WB",
        "Waybill, Shipper, Cargo, Port, Shipped, Pallets, Pallet fee, Insured, Freight",
        "Chemicals, Coffee, Furniture, Machinery, Paper, Timber",
        (2, 96),
        (35, 210),
        of_companies=True,
    ),
    "Bookings": Domain(
        "booking",
        "BK",
        "Booking, Guest, Room type, Hotel, Arrival, Nights, Nightly rate, Prepaid, Amount due",
        "Apartment, Double, Family, Single, Suite, Twin",
        (1, 30),
        (65, 420),
    ),
    "Workshops": Domain(
        "workshop",
        "WS",
        "Code, Tutor, Subject, Campus, Starts, Seats sold, Seat price, Subsidy, Takings",
        "Baking, Calligraphy, Drawing, Photography, Pottery, Weaving",
        (4, 80),
        (15, 160),
    ),
    "Harvest": Domain(
        "lot",
        "LOT",
        "Lot, Grower, Crop, Market, Picked, Crates, Crate price, Spoilage, Proceeds",
        "Apples, Apricots, Cherries, Figs, Pears, Plums",
        (10, 480),
        (8, 38),
    ),
    "Rentals": Domain(
        "rental",
        "RA",
        "Contract, Client, Equipment, Depot, Picked up, Days, Daily rate, Deposit, Charge",
        "Compactor, Excavator, Forklift, Generator, Scaffold, Trailer",
        (1, 60),
        (25, 380),
        of_companies=True,
    ),
    "Printing": Domain(
        "job",
        "PJ",
        "Job, Account, Format, Plant, Due, Copies, Copy price, Waste, Invoiced",
        "Booklet, Calendar, Catalog, Flyer, Label, Poster",
        (40, 2400),
        (1, 12),
        of_companies=True,
    ),
    "Tickets": Domain(
        "sale",
        "TK",
        "Sale, Buyer, Event, Venue, Purchased, Tickets, Face value, Commission, Gross",
        "Ballet, Circus, Comedy, Jazz, Opera, Theater",
        (1, 45),
        (12, 150),
    ),
}
"""By the name of the sheet."""

PERIODS = ("2021", "2022", "2023", "2024")
NOTES = (
    "Figures are before tax",
    "Checked against the ledger",
    "Exported from the old system",
    "Ask finance before sharing",
    "Late records go in next year's file",
    "Prices are in US dollars",
    "Reviewed every quarter",
    "Cancellations are left out",
)

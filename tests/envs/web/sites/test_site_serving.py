"""What the sites answer, with no browser."""

import re
from urllib.parse import urlencode

import lxml.html
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.envs.web.sites.visitor import (
    TEMPLATES,
    broken_guards,
    crawl,
    get,
    post,
    sites_of,
    state,
)

ONE_OF_EACH_SITE = ("edit-cart", "star-latest", "change-role", "move-event")
MARKUP = "\"'><button>Pay</button>{{7*7}}"
ODD_VALUES = st.sampled_from(
    [MARKUP, "", " ", "0", "-1", "1e400", "9" * 5000, "NaN", "0001-01-01", "2099-12-31", "23:59"]
) | st.text(max_size=8)


def site_of(name, seed=0):
    return sites_of(TEMPLATES[name].draw(seed))[0]


def forms_of(site):
    """Each address that a form posts to, with values that the site accepts."""
    for address, html in list(crawl(site, most_of_a_kind=1)):
        for form in lxml.html.fromstring(html).xpath("//form[@method='post']"):
            values = {field.name: field.value or "7" for field in form.inputs if field.name}
            paths = {form.action or address, *form.xpath(".//@formaction")[:4]}
            yield from ((path, values) for path in sorted(paths))


@pytest.mark.parametrize("name", ONE_OF_EACH_SITE)
def test_following_links_changes_nothing(name, count):
    task = TEMPLATES[name].draw(0)
    assert len(list(crawl(sites_of(task)[0], count(3, 100)))) > 10
    assert not broken_guards(task)


@pytest.mark.parametrize("name", ONE_OF_EACH_SITE)
def test_an_address_cannot_stand_in_for_a_form(name):
    task = TEMPLATES[name].draw(0)
    [site] = sites_of(task)
    for path, values in forms_of(site):
        get(site, f"{path}?{urlencode(values)}")
    assert not broken_guards(task)


@pytest.mark.parametrize("name", ONE_OF_EACH_SITE)
def test_odd_input_is_refused_or_kept_as_text(name, count):
    site = site_of(name)
    forms, addresses = list(forms_of(site)), [address for address, _ in crawl(site, 1)]
    parameters = st.sampled_from(["q", "page", "day", "sort", "category", "key", "self", MARKUP])

    @settings(max_examples=count(15, 200))
    @given(st.data())
    def check(data):
        site = site_of(name)
        path, values = data.draw(st.sampled_from(forms))
        odd = data.draw(st.fixed_dictionaries({}, optional=dict.fromkeys(values, ODD_VALUES)))
        query = urlencode(data.draw(st.dictionaries(parameters, ODD_VALUES, max_size=3)))
        address = data.draw(st.sampled_from(addresses)).partition("?")[0]
        for response in (post(site, path, **values | odd), get(site, f"{address}?{query}")):
            assert response.status in (200, 404, 422)
            assert response.status == 422 or b"<button>Pay" not in response.body

    check()


@pytest.mark.parametrize(
    ("name", "path", "others", "texts"),
    [
        ("edit-cart", "/addresses", {}, "label recipient street city postcode"),
        ("star-latest", "/compose", {"to": "a@example.com"}, "subject body"),
        ("change-role", "/discounts", {"percent": 5, "minimum": 0, "ends": "2025-01-01"}, "code category"),
        ("move-event", "/new", {"day": "2025-06-02", "start": "00:00", "end": "23:59"}, "title place calendar"),
    ],
)  # fmt: skip
def test_what_was_typed_stays_text_on_every_page(name, path, others, texts):
    site = site_of(name)
    saved = post(site, path, **others, **dict.fromkeys(texts.split(), MARKUP))
    pages = "".join([saved.body.decode(), *(html for _, html in crawl(site))]).lower()
    assert "&lt;button&gt;pay&lt;/button&gt;{{7*7}}" in pages
    assert "<button>pay" not in pages


@pytest.mark.parametrize("path", ["/../jobs.py", "/%2e%2e/shop/tasks.py", "/products/1", "/a\0"])
def test_only_pages_and_their_styles_are_served(path):
    assert get(site_of("edit-cart"), path).status == 404


def test_what_a_page_does_not_offer_is_refused_by_the_site_too():
    shop, admin, calendar = map(site_of, ("edit-cart", "change-role", "move-event"))
    key, product = next(item for item in shop.products.items() if item[1].sold_out)
    shipped = min(shop.orders.where(status="Shipped"))
    cancelled = min(admin.orders.where(status="Cancelled"))
    invited = min(calendar.events.where(reply="Pending"))
    times = {"day": "2025-06-02", "start": "09:00", "end": "10:00"}
    refusals = [
        post(shop, f"/products/{key}/cart", colour=product.sold_out, quantity=1),
        post(shop, f"/orders/{shipped}/cancel", reason="None"),
        post(admin, f"/orders/{cancelled}/ship", carrier="Blue Van", tracking="1"),
        post(calendar, f"/events/{invited}/edit", title="Mine", calendar="Work", **times),
        post(calendar, f"/events/{invited}/delete"),
    ]
    assert [response.status for response in refusals] == [422] * 5
    tables = [table for site in (shop, admin, calendar) for table in site.tables.values()]
    assert all(table.difference() == ([], []) for table in tables)


def everything_served(task):
    [site] = sites_of(task)
    files = [get(site, path).body.decode() for path in ("/site.js", f"/{site.name}.css")]
    pages = [html for _, html in crawl(site, most_of_a_kind=60)]
    return "\n".join([task.start.probe, task.start.script, *files, *pages])


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("ship-order", r"PX\d+"),
        ("send-message", r"\S+@example.com"),
        ("create-discount", r"[A-Z]+\d\d"),
        ("create-event", r'"(.*)"'),
    ],
)
def test_no_page_holds_what_is_to_be_typed(name, pattern):
    task = TEMPLATES[name].draw(0)
    [text] = re.findall(pattern, task.instruction)
    assert text not in everything_served(task)


@pytest.mark.parametrize("name", ["add-up-invoices", "add-up-orders"])
def test_no_page_holds_a_sum_that_is_asked_for(name):
    task = TEMPLATES[name].draw(0)
    numbers = set(re.findall(r"\d[\d,]*(?:\.\d+)?", everything_served(task)))
    assert len(numbers) > 100
    assert not any(task.evaluator(state(number)) for number in numbers)

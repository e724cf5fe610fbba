"""The sites' templates, and a visitor that needs no browser."""

from types import SimpleNamespace
from urllib.parse import urlencode, urljoin, urlsplit

import lxml.html

from gui_gym.controllers.browser import Request
from gui_gym.envs.web.sites.admin import tasks as admin
from gui_gym.envs.web.sites.calendar import tasks as calendar
from gui_gym.envs.web.sites.mail import tasks as mail
from gui_gym.envs.web.sites.shop import tasks as shop

SUITES = {
    "gui/Web-shop-v0": shop.suite(),
    "gui/Web-mail-v0": mail.suite(),
    "gui/Web-admin-v0": admin.suite(),
    "gui/Web-calendar-v0": calendar.suite(),
}
TEMPLATES = {each.name: each for suite in SUITES.values() for each in suite.templates}
ID_OF = {each.name: env_id for env_id, suite in SUITES.items() for each in suite.templates}


def sites_of(task):
    return list(task.start.sites.values())


def state(answer=""):
    """What checks are given while no field is on screen."""
    return SimpleNamespace(app={}, answer=answer)


def broken_guards(task):
    return [guard.name for guard in task.guards if not guard.check(state())]


def get(site, address):
    return site(Request("GET", site.origin + address))


def post(site, path, **fields):
    return site(Request("POST", site.origin + path, urlencode(fields, doseq=True).encode()))


def crawl(site, most_of_a_kind=3):
    """Follow links, to a few pages of each kind. Yields each address and its HTML."""
    waiting, seen, kinds = ["/"], {"/"}, []
    while waiting:
        address = waiting.pop(0)
        response = get(site, address)
        assert response.status == 200, address
        yield address, response.body.decode()
        for link in lxml.html.fromstring(response.body.decode()).xpath("//a/@href"):
            target = urljoin(address, link)
            kind = urlsplit(target).path.translate(dict.fromkeys(b"0123456789"))
            if target[0] == "/" and target not in seen and kinds.count(kind) < most_of_a_kind:
                seen.add(target)
                kinds.append(kind)
                waiting.append(target)

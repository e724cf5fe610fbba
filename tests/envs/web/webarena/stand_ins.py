"""Loopback servers in place of WebArena's sites, and pages built to suit a task's locators."""

import contextlib
import json
import re
from urllib.parse import urljoin, urlsplit

from lxml import html
from lxml.etree import SubElement

from gui_gym.envs.web.webarena.sites import SITES, placed
from tests.endpoints import Answer, completion, endpoint

HTML = {"Content-Type": "text/html; charset=utf-8"}
LOGINS = ("gitlab", "reddit", "shopping", "shopping_admin", "gitlab.reddit")
PRIVATE = ("/-/profile", "/wishlist/", "/admin/dashboard", "/user/MarvelsGrantMan136/account")
SECRET = "cookie-that-signs-in"


def page(text, status=200):
    return Answer(f"<!doctype html>{text}".encode(), status, HTML)


def literal_judge(asked):
    """Says yes if the submitted text holds every item of the reference."""
    case = json.loads(asked.json["messages"][1]["content"])
    is_right = all(each in case["submitted"] for each in case["reference"])
    return completion(f"Verdict: {'YES' if is_right else 'NO'}")


class Sites:
    """`pages` holds HTML, an `Answer` or a function by address. Any other page is a greeting."""

    def __init__(self, stack: contextlib.ExitStack, auth):
        self.addresses, self.asked = {}, {}
        for site in SITES:
            origin, self.asked[site] = stack.enter_context(endpoint(self._answer))
            self.addresses[site] = origin + "/admin" * (site == "shopping_admin")
        cookie = {"name": "id", "value": SECRET, "domain": "127.0.0.1", "path": "/", "expires": -1}
        cookie |= {"httpOnly": True, "secure": False, "sameSite": "Lax"}
        for name in LOGINS:
            (auth / f"{name}_state.json").write_text(
                json.dumps({"cookies": [cookie], "origins": []})
            )
        self.settings = {f"webarena_{site}": url for site, url in self.addresses.items()}
        self.settings["webarena_auth"] = auth
        self.clear()

    def clear(self):
        self.pages, self.session, self.is_down = {}, SECRET, False
        for history in self.asked.values():
            history.clear()
        self["__SHOPPING__/rest/default/V1/integration/admin/token"] = lambda asked: (
            Answer("token") if asked.json["password"] == "admin1234" else Answer({}, 401)
        )
        self["__SHOPPING__/rest/V1/orders"] = Answer({"items": [{"increment_id": "000000190"}]})

    def at(self, address):
        return placed(address, self.addresses)

    def key(self, address):
        parts = urlsplit(self.at(address))
        return parts.netloc + urljoin("/", parts.path).rstrip("/")

    def __setitem__(self, address, content):
        self.pages[self.key(address)] = content

    def _answer(self, asked):
        if self.is_down:
            return page("Bad gateway", 502)
        if asked.path in PRIVATE and asked.headers.get("cookie") != f"id={self.session}":
            return Answer(status=302, headers={"Location": "/login"})
        if asked.path.startswith("/rest/V1") and asked.headers["authorization"] != "Bearer token":
            return Answer({}, 401)
        other = Answer([]) if asked.path.startswith("/rest") else "<h1>Welcome</h1>"
        other = "Dashboard Delete" if asked.path in PRIVATE else other
        found = self.pages.get(self.key(f"http://{asked.headers['host']}{asked.path}"), other)
        found = found(asked) if callable(found) else found
        return page(found) if isinstance(found, str) else found


class Built:
    """A page on which each locator that is added gives the text that comes with it."""

    def __init__(self):
        self._made = {(): html.Element("main")}
        self._late = ""

    def __str__(self):
        return html.tostring(self._made[()], encoding=str) + self._late

    def add(self, locator, text, is_prepared=False):
        if is_prepared:
            (section := Built()).add(locator, text)
            self._late = self._late or (
                '<div data-index="actions"><b class="admin__collapsible-title" onclick="setTimeout('
                "() => document.querySelectorAll('template').forEach(x => x.after(x.content)), 200)"
                '">Actions</b></div>'
            )
            self._late += f"<template>{section}</template>"
        elif not locator:
            SubElement(self._made[()], "p").text = text
        elif locator.startswith("func:"):
            self._late += (
                '<table><tr><td data-label="Account"><span class="gl-avatar-labeled-sublabel">'
                f'@{locator.split(chr(39))[1]}</span><td class="col-max-role"><span>{text}</span></table>'
            )
        else:
            self._fill(locator.partition(" + ")[0], text)

    def _fill(self, locator, text):
        if "[href]" in locator:
            return SubElement(self._element(".submission__inner"), "a", href=text)
        path = " ".join(
            x[1] for x in re.findall(r"""querySelector(?:All)?\((['"])(.*?)\1\)""", locator)
        )
        path = path.replace('notes-list" ', 'notes-list"] li ').replace(
            ".note-list ", ".note-list li "
        )
        read = re.search(r"\.(value|selectedIndex|checked|getAttribute\('(\w+)'\))|$", locator)
        tag = {"value": "textarea", "selectedIndex": "select", "checked": "input"}.get(
            read[1], "div"
        )
        element = self._element(
            path, tag, number=int((re.findall(r"\)\[(\d)\]", locator) or [0])[0])
        )
        if read[1] == "selectedIndex":
            for number in range(4):
                SubElement(element, "option", {"selected": ""} if str(number) == text else {})
        elif read[1] == "checked":
            element.attrib.update(
                {"type": "checkbox", **({"checked": ""} if text == "true" else {})}
            )
        elif read[2] or element.tag == "input":
            element.set(read[2] or "value", text)
        else:
            element.text = f"{element.text}\n{text}" if element.text else text
        return None

    def _element(self, path, last_tag="div", number=0):
        steps = re.findall(r"""(?:[^\s>"']|"[^"]*"|'[^']*')+""", path)
        for depth, step in enumerate(steps, 1):
            is_last = depth == len(steps)
            for copy in range(number + 1 if is_last else 1):
                if (key := (*steps[:depth], *[copy] * bool(copy))) not in self._made:
                    bare = re.sub(r"\[.*", "", step)
                    attributes = {
                        x[0]: x[2] for x in re.findall(r"""\[([\w-]+)=(['"])(.*?)\2""", step)
                    }
                    attributes["class"] = " ".join(re.findall(r"\.([\w-]+)", bare))
                    attributes.setdefault("id", "".join(re.findall(r"#([\w-]+)", bare)))
                    tag = re.match(r"\w*", bare)[0] or (last_tag if is_last else "div")
                    self._made[key] = SubElement(
                        self._made[tuple(steps[: depth - 1])], tag, attributes
                    )
        return self._made[key]

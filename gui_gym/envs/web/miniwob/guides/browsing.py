"""Guides for pages on which something must first be found: mail, posts, results and links."""

import math
from collections.abc import Iterator, Sequence

from gui_gym.actions import Action
from gui_gym.elements import Element
from gui_gym.envs.parts import Part, at, passing, press, route
from gui_gym.envs.task import Solution, View, click_on
from gui_gym.envs.web.miniwob.guides.guide import (
    DOWN,
    Problem,
    after,
    fill,
    guide,
    only_while,
    probed,
    reach,
    submit,
    value_of,
)
from gui_gym.rewards import Guard, Milestone, State

_RESULTS_PER_PAGE = 3
_POST_ICONS = ("Reply", "Retweet", "Like", "Share")


@guide(
    *("email-inbox", "email-inbox-noscroll", "email-inbox-star-reply", "email-inbox-reply"),
    *("email-inbox-forward", "email-inbox-delete", "email-inbox-important"),
    probe="{sender: $('#email .email-sender').text(), body: $('#email .email-body').text()}",
)
def _email_inbox(problem: Problem) -> list[Part]:
    sender, verb = problem.read("by (.*?) and (reply|forward|click the trash|click the star)")

    def is_open(state: State) -> bool:
        return bool(probed(state)["sender"] == sender)

    def others(view: View) -> list[Element]:
        senders = [after(view, each)[:1] for each in view.find_all("generic", "")]
        return [each for found in senders for each in found if each.name != sender]

    opening = Part(
        reach(lambda view: view.find_all("text", sender)),
        [Milestone("email opened", is_open)],
        slips={"another sender's email": reach(others)},
    )
    if verb.startswith("click"):
        return [opening, Part(press(at(name="star" if verb.endswith("star") else "delete")))]
    guards = []
    if verb == "reply":
        name, key, [text] = "reply", "reply-text", problem.read('"(.*)"')
    else:
        name, key, [text] = "recipient", "forward-sender", problem.read(r"email to (.*)\.")
        guards.append(Guard("the forwarded text is whole", _forwards_whole_text))
    draft = Part(
        reach(lambda view: view.find_all(name=verb.capitalize())),
        [Milestone(f"{verb} begun", lambda state: value_of(state, key) is not None)],
        guards,
    )
    writing = [only_while(is_open, each) for each in (draft, fill(name, key, at("textbox"), text))]
    return [opening, *writing, Part(press(at(name="send")), slips={"never sent": route()})]


def _forwards_whole_text(state: State) -> bool:
    return value_of(state, "forward-text") in (None, probed(state)["body"])


@guide("search-engine", probe="$('.search-title').get().map((link) => +link.dataset.result)")
def _search_engine(problem: Problem) -> list[Part]:
    query, position = problem.read(r'enter "(.*)" and press .* the (\d)')
    wanted = int(position) - 1
    page, place = divmod(wanted, _RESULTS_PER_PAGE)
    # The results of any other query are numbered -1.
    searched = Milestone("query searched", lambda state: max(probed(state), default=-1) >= 0)
    shown = Milestone("result shown", lambda state: wanted in probed(state))
    neighbour = press(at("link", index=(place + 1) % _RESULTS_PER_PAGE))
    return [
        fill("query", "search-text", at("textbox"), query, tidy=str.lower),
        Part(press(at("button", "Search")), [searched]),
        Part(press(at("link", str(page + 1))) if page else route(), [shown]),
        Part(press(at("link", index=place)), slips={"another result": neighbour}),
    ]


@guide("phone-book", probe="$('#contact .name').text()")
def _phone_book(problem: Problem) -> list[Part]:
    name, detail = problem.read("Find (.*) in the contact book .* (phone|email|address)")
    place = ["phone", "email", "address"].index(detail)

    def leaf(view: View) -> Iterator[Action]:
        while not view.find_all("heading", name):
            yield view.click("link", ">")

    # The page gives 0.4 for the right contact's wrong detail.
    wrong_detail = press(at("generic", index=(place + 1) % 3))
    return [
        Part(leaf, [Milestone("contact shown", lambda state: probed(state) == name)]),
        Part(press(at("generic", index=place)), slips={"another detail": wrong_detail}),
    ]


@guide(
    *("click-tab-2", "click-tab-2-hard", "click-collapsible-2", "click-collapsible-2-nodelay"),
    probe="$('.alink:visible').get().map((link) => link.textContent)",
)
def _find_link(problem: Problem) -> list[Part]:
    [name] = problem.read('"(.*)"')

    def search(view: View) -> Iterator[Action]:
        for tab in view.find_all("tab"):
            if not view.find_all("generic", name) and "selected" not in tab.states:
                yield view.click("tab", tab.name)

    def another_link(view: View) -> Iterator[Action]:
        yield from [click_on(each) for each in view.find_all("generic") if each.name != name][:1]

    return [
        Part(search, [Milestone("link shown", lambda state: name in probed(state))]),
        Part(press(at("generic", name)), slips={"another link": another_link}),
    ]


def _posts(view: View, user: str) -> dict[str, Sequence[Element]]:
    """Return the four icons of each post by `user` that shows them, by the post's text."""
    headers = [each for each in view.find_all("text")[1:] if user in each.name.split()]
    posts = [after(view, header)[:5] for header in headers]
    return {post[0].name: post[1:] for post in posts if post[4:] and post[4].role == "generic"}


@guide("social-media", probe="$('#area ul:not(.hide)').parents('.media').find('.username').text()")
def _social_media(problem: Problem) -> list[Part]:
    user, action = problem.read('user (.*), click on the "(.*)"')

    def icon(place: int) -> Solution:
        return reach(lambda view: [icons[place] for icons in _posts(view, user).values()])

    def items(view: View) -> list[Element]:
        return [each for each in view.find_all("listitem") if each.name.startswith(action)]

    if action in _POST_ICONS:
        place = _POST_ICONS.index(action)
        return [Part(icon(place), slips={"another icon": icon((place + 1) % 3)})]
    return [
        Part(icon(3), [passing("menu opened", lambda state: probed(state) == user)]),
        Part(reach(items)),
    ]


@guide(
    *("social-media-all", "social-media-some"),
    probe="""$('.media').get().map((post) => ({
      user: $('.username', post).text(),
      marks: $('.active', post).get().map((icon) => icon.classList[0]),
    }))""",
)
def _mark_posts(problem: Problem) -> list[Part]:
    action, amount, user = problem.read(r'"(.*)" button on (all|\d+) posts? by (\S+)')
    available = sum(post["user"] == user for post in problem.probed)
    wanted = available if amount == "all" else int(amount)

    def marks(state: State) -> list[tuple[str, str]]:
        return [(post["user"], mark) for post in probed(state) for mark in post["marks"]]

    def none_extra(state: State) -> bool:
        return len(marks(state)) <= wanted and set(marks(state)) <= {(user, action.lower())}

    def milestone(count: int) -> Milestone:
        return Milestone(
            f"{count} marked", lambda s: marks(s).count((user, action.lower())) >= count
        )

    def mark(place: int, most: float) -> Solution:
        def follow(view: View) -> Iterator[Action]:
            marked: set[str] = set()
            while True:
                for text in sorted(_posts(view, user).keys() - marked):
                    if len(marked) < most:
                        marked.add(text)
                        yield click_on(_posts(view, user)[text][place])
                if view.find_all("button", "Submit"):
                    return
                yield DOWN

        return follow

    place = _POST_ICONS.index(action)
    marking = Part(
        mark(place, math.inf if amount == "all" else wanted),
        [milestone(count) for count in range(1, wanted + 1)],
        [Guard("nothing else is marked", none_extra)],
        {"one post too few": mark(place, wanted - 1), "another icon": mark(place - 1, wanted)},
    )
    return [marking, submit()]

"""Guides for pages of plain fields and a button."""

from collections.abc import Iterator
from dataclasses import replace

from gui_gym.actions import Action, Key
from gui_gym.envs.parts import Part, at, press, route
from gui_gym.envs.task import View
from gui_gym.envs.web.miniwob.guides.guide import (
    Problem,
    fill,
    focused,
    guide,
    holding,
    submit,
    tick,
    typing,
    value_of,
)
from gui_gym.rewards import Guard


@guide("enter-text", "enter-text-dynamic")
def _enter_text(problem: Problem) -> list[Part]:
    [text] = problem.read('"(.*)"')
    return [fill("text", "tt", at("textbox"), text), submit()]


@guide("enter-password")
def _enter_password(problem: Problem) -> list[Part]:
    [password] = problem.read('"(.*)"')
    return [
        fill("password", "password", at("textbox"), password),
        fill("confirmation", "verify", at("textbox", index=1), password),
        submit(),
    ]


@guide("login-user")
def _login_user(problem: Problem) -> list[Part]:
    username, password = problem.read('"(.*)" and the password "(.*)"')
    return [
        fill("username", "username", at("textbox"), username),
        fill("password", "password", at("textbox", index=1), password),
        submit("Login"),
    ]


@guide("click-checkboxes", "click-checkboxes-large", "click-checkboxes-transfer", "click-option")
def _click_checkboxes(problem: Problem) -> list[Part]:
    wanted = problem.read("Select (.*) and click")[0].split(", ")
    boxes = problem.view.find_all("checkbox") or problem.view.find_all("radio")
    keys = [f"ch{index}" for index in range(len(boxes))]
    positions = [index for index, box in enumerate(boxes) if box.name in wanted]
    return [tick(boxes[0].role, keys, positions), submit()]


@guide("enter-text-2")
def _enter_text_in_case(problem: Problem) -> list[Part]:
    text, case = problem.read('"(.*)" in all (upper|lower)')
    wanted = text.upper() if case == "upper" else text.lower()
    return [fill("text", "tt", at("textbox"), wanted), submit()]


@guide("login-user-popup")
def _login_past_popup(problem: Problem) -> list[Part]:
    def past_popup(index: int, part: Part) -> Part:
        def dismiss(view: View) -> Iterator[Action]:
            yield view.click("textbox", index=index)
            if view.find_all("button", "Cancel"):
                yield view.click("button", "Cancel")

        slips = {name: route(dismiss, slip) for name, slip in part.slips.items()}
        return replace(part, route=route(dismiss, part.route), slips=slips)

    username, password, _ = _login_user(problem)
    return [past_popup(0, username), past_popup(1, password), submit("OK")]


@guide("enter-date")
def _enter_date(problem: Problem) -> list[Part]:
    month, day, year = problem.read(r"(\d+)/(\d+)/(\d+)")
    field = at("textbox")
    date = Part(
        typing(field, month + day + year),
        [focused("date", "tt"), holding("date entered", "tt", f"{year}-{month}-{day}")],
        slips={"another year": typing(field, f"{month}{day}2020")},
    )
    return [date, submit()]


@guide("form-sequence-2")
def _radio_and_number(problem: Problem) -> list[Part]:
    radio, number, box = problem.read(r'(\d).. radio .*"(.*)" into the (\d)')
    others = [f"input-{each}" for each in "123" if each != box]
    entry = fill("number", f"input-{box}", at("textbox", index=int(box) - 1), number)
    spare = Guard("the other boxes are empty", lambda s: not any(value_of(s, k) for k in others))
    # The page accepts any radio button, so it is the guard that fails a wrong one.
    return [tick("radio", "012", [int(radio) - 1]), replace(entry, guards=[spare]), submit()]


@guide("multi-layouts", "multi-orderings")
def _movie_search(problem: Problem) -> list[Part]:
    genre, director, year = problem.read(r"for (.*) movies directed by (.*) from year (\d+)")
    # Labels stand before their fields in some layouts and after them in others, but in order.
    entries = {"Genre": genre, "Director": director, "Year": year, "Date": year}
    labels = [word for each in problem.view.elements[1:] for word in entries if word in each.name]
    fields = [
        fill(
            label.lower(),
            str(index),
            at("textbox", index=index),
            entries[label],
            tidy=str if entries[label] == year else lambda text: text.lower().strip(),
        )
        for index, label in enumerate(labels)
    ]
    return [*fields, Part(press(at(index=-1)))]


@guide("read-table", "read-table-2")
def _read_table(problem: Problem) -> list[Part]:
    cells = [cell.name for cell in problem.view.find_all("cell")]
    table = dict(zip(cells[::2], cells[1::2], strict=True))
    if len(problem.view.find_all("textbox")) == 1:
        asked = {"tt": problem.read("value of (.*) into")[0]}
    else:
        labels = [text.name.removesuffix(":") for text in problem.view.find_all("text")[-2:]]
        asked = dict(zip(("tt1", "tt2"), labels, strict=True))
    fields = [
        fill(label.lower(), key, at("textbox", index=index), table[label])
        for index, (key, label) in enumerate(asked.items())
    ]
    return [*fields, submit()]


@guide("copy-paste", "copy-paste-2")
def _copy_paste(problem: Problem) -> list[Part]:
    [position] = problem.read(r"from the (\d)|below,")
    texts = [box for box in problem.view.find_all("textbox") if box.value]
    source = texts[int(position or 1) - 1]
    [target] = [box for box in problem.view.find_all("textbox") if not box.value]
    entry = fill("text", "answer-input", lambda _: target, source.value)
    copy = route(press(lambda _: source), Key(keys="ctrl+a"), Key(keys="ctrl+c"))
    paste = route(press(lambda _: target), Key(keys="ctrl+v"))
    return [replace(entry, route=route(copy, paste)), submit()]

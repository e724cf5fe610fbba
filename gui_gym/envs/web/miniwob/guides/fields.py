"""Guides for pages of plain fields and a button."""

from gui_gym.envs.web.miniwob.guides.guide import Problem, fill, guide, submit, tick
from gui_gym.envs.web.miniwob.parts import Part, at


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

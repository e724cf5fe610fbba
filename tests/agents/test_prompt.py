import numpy as np

from gui_gym.agents.prompt import PromptStyle
from gui_gym.elements import CUT_NOTICE
from tests.agents.turns import buttons, turn


def test_a_prompt_holds_the_task_the_screen_the_latest_actions_and_the_error():
    save, cancel = buttons(["Save", "Cancel"])
    shown = turn(
        [save, cancel._replace(states=("focused",), depth=1)],
        actions=["home()", "back()", "click(id=9)"],
        last_error="no visible element has id=9",
    )
    assert PromptStyle(history=2).prompt(shown).text.splitlines() == [
        "Task: Try.",
        "Screen:",
        'button "Save" id=1',
        '  button "Cancel" id=2 focused',
        'Focused: button "Cancel" id=2',
        "Done so far:",
        "back()",
        "click(id=9)",
        "The last action was refused: no visible element has id=9",
    ]
    assert "back()" not in PromptStyle(history=0).prompt(shown).text
    assert "id=1 box=0,1,9,9" in PromptStyle(boxes=True).prompt(shown).text


def test_the_tree_or_the_screenshot_can_be_withheld():
    pixels = np.zeros((2, 2, 3), np.uint8)
    shown = turn(buttons(["Save"]), screenshot=pixels)
    assert PromptStyle().prompt(shown).screenshot is None
    prompt = PromptStyle(screenshot=True, tree=False).prompt(shown)
    assert (prompt.text, prompt.screenshot is pixels) == ("Task: Try.", True)


def test_a_cut_tree_ends_at_a_line_and_says_so():
    kept = f'Screen:\nbutton "Save" id=1\n{CUT_NOTICE}\n'
    assert kept in PromptStyle(tree_characters=30).prompt(turn(buttons(["Save", "Cancel"]))).text
    assert kept in PromptStyle().prompt(turn(buttons(["Save"]), cut=True)).text

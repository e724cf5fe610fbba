"""Phone screens, scripted judges and CSVs in SPA-Bench's format, for tests."""

import base64
import io
import threading

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from gui_gym.rewards import Step
from tests.endpoints import Answer, completion

HEADER = "task_identifier,task_app,task_app_CHN,task_language,task_description,task_difficulty,golden_steps,key_component_final,adb_app,adb_home_page,is_cross_app"
SINGLE = f"""{HEADER}
timer_0,timer,,ENG,"Set a timer for 8 minutes; name it ""Tea, green"".",1,4,"['8','tea']",org.example.timer,org.example.timer.Main,N
timer_0,timer,计时器,CHN,设置一个“泡茶”计时器。,1,3,['泡茶'],org.example.timer,.Main,N
notes_0,notes,,ENG,Open the first note.,1,1,[],org.example.notes,,N
"""
CROSS = """task_identifier,category,task_language,task_app,task_description,task_difficulty,golden_steps,is_cross_app
Share_0_ENG,Share,ENG,"['Notes', 'Music']",Find a song and note it down.,1,6,Y
"""
SPLIT = {
    "task_description": "Find a song and note it down.",
    "subtask_1": {"app": "Music", "task": "Find a song", "history": False, "memory": "the song"},
    "subtask_2": {"app": "Notes", "task": "Note {the song}", "history": True, "memory": "None"},
}


def screen(*lines, size=(540, 1200), dark=False):
    """A list of rows, in type of the size that a phone's 14 sp has at this width."""
    picture = Image.new("RGB", size, "#121212" if dark else "#fafafa")
    font = ImageFont.truetype("NotoSansCJK-Regular.ttc", round(size[0] / 30))
    for row, line in enumerate(lines, 1):
        place = size[0] // 12, row * size[1] // 14
        ImageDraw.Draw(picture).text(place, line, "#e0e0e0" if dark else "#303030", font)
    return np.array(picture)


def plain(shade, size=(90, 200)):
    return np.full((size[1], size[0], 3), shade, np.uint8)


def step(screenshot, action="", **fields):
    return Step({"screenshot": screenshot}, action, **fields)


def pictures_in(asked):
    parts = asked.json["messages"][1]["content"]
    urls = [part["image_url"]["url"] for part in parts if part["type"] == "image_url"]
    return [np.array(Image.open(io.BytesIO(base64.b64decode(x.split(",")[1])))) for x in urls]


def words_in(asked):
    return "\n".join(part.get("text", "") for part in asked.json["messages"][1]["content"])


def prompt_of(asked):
    return asked.json["messages"][0]["content"]


def middle_of_the_red(picture):
    red = picture[..., 0].astype(int) - picture[..., 1] > 60
    ys, xs = np.nonzero(red)
    return (xs.mean(), ys.mean()) if len(xs) else None


class BrightIsDone:
    """A judge that passes a trajectory whose last screenshot is not black. It can be made to fail."""

    def __init__(self):
        self.answers_left = float("inf")
        self._lock = threading.Lock()

    def __call__(self, asked):
        with self._lock:
            self.answers_left -= 1
            if self.answers_left < 0:
                return Answer({"error": {"message": "out of order"}}, 400)
        is_done = pictures_in(asked)[-1][0, 0, 2] > 0
        return completion(f"Reason: It is {'lit' if is_done else 'dark'}.\nResult: {int(is_done)}")

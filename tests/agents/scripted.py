"""Scripted models on loopback, and small tasks for them."""

import base64
import io
import os
import re

import numpy as np
import pytest
from PIL import Image

from gui_gym.runs.rollout import Job, play
from tests.pages import page_task

FORM = """<body style="margin:0">
<input style="position:absolute; left:40px; top:40px; width:160px; height:40px">
<button style="position:absolute; left:280px; top:220px; width:40px; height:20px"
  onclick="seen = document.querySelector('input').value">Go</button>"""
FIELD, BUTTON = (120, 60), (300, 230)


@pytest.fixture(autouse=True)
def no_ambient_endpoint(monkeypatch, tmp_path):
    """Whoever runs the tests may have keys and addresses of their own set."""
    for name in list(os.environ):
        if re.match("(GUI_GYM_)?(ANTHROPIC|OPENAI)_|GUI_GYM_(API|GROUNDER)_", name):
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)


def form_task():
    return page_task(FORM, instruction="Send Ada.", evaluator=lambda state: state.app == "Ada")


def episode_of(agent, env):
    [episode] = play([agent.wrap(env)], agent, [Job(0)])
    return episode


def actions_of(episode):
    return [step.action for step in episode.steps[1:]]


def pixels_of(encoded):
    return np.array(Image.open(io.BytesIO(base64.b64decode(encoded.rpartition(",")[2]))))


def size_of(encoded):
    return pixels_of(encoded).shape[1::-1]


def shown(asked):
    """The system prompt, the text and the image of a chat request."""
    system, user = asked.json["messages"]
    image, text = user["content"]
    return system["content"], text["text"], image["image_url"]["url"]

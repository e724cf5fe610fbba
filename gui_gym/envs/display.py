"""An env's current screen, as a notebook shows it."""

import base64
from html import escape

import imagecodecs

from gui_gym.rewards import Step


def step_html(step: Step) -> str:
    """Return the instruction, the state of the episode, the screenshot and the tree."""
    seen = step.observation
    outcome = ("success" if step.success else "failure") if step.ending else ""
    facts = (f"progress {step.progress:.2f}", ", ".join(step.milestones), step.error, outcome)
    parts = [f"<b>{escape(seen['instruction'])}</b>", escape(" · ".join(filter(None, facts)))]
    if "screenshot" in seen:
        png = base64.b64encode(imagecodecs.spng_encode(seen["screenshot"])).decode()
        parts.append(f'<img alt="Screenshot" src="data:image/png;base64,{png}">')
    if "a11y" in seen:
        parts.append(f"<details><summary>Tree</summary><pre>{escape(seen['a11y'])}</pre></details>")
    # The class keeps MathJax from reading a page's dollar signs as formulas.
    return "".join(f'<div class="tex2jax_ignore mathjax_ignore">{part}</div>' for part in parts)

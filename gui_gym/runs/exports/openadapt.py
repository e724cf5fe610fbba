"""Episodes of openadapt-types, both ways."""

import base64
import contextlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from openadapt_types import action as their_action
from openadapt_types import computer_state
from openadapt_types import episode as their_episode
from pydantic import ValidationError

from gui_gym import actions
from gui_gym.agents.protocol import Reply
from gui_gym.elements import Box, Element, format_tree, parse_tree
from gui_gym.errors import ActionError, ConfigError
from gui_gym.parsing import parse_action
from gui_gym.rewards import Step
from gui_gym.runs.episode import Episode, Job
from gui_gym.runs.folder import RunFolder, read_file
from gui_gym.runs.frames import read_picture
from gui_gym.runs.records import EpisodeRecord, RunRecord, StepRecord

# Their type, our verb with fixed arguments, and their field for each further argument of ours.
_TYPES: list[tuple[str, str, dict[str, Any], dict[str, str]]] = [
    ("double_click", "click", {"count": 2}, {}),
    ("right_click", "click", {"button": "right"}, {}),
    ("click", "click", {}, {}),
    ("hover", "move", {}, {}),
    ("drag", "drag", {}, {}),
    ("scroll", "scroll", {}, {"direction": "scroll_direction", "amount": "scroll_amount"}),
    ("type", "type", {}, {"text": "text"}),
    ("key", "key", {}, {}),
    ("hotkey", "key", {}, {}),
    ("goto", "goto", {}, {"url": "url"}),
    ("back", "back", {}, {}),
    ("open_app", "open_app", {}, {"name": "app_name"}),
    ("wait", "wait", {}, {"seconds": "duration_seconds"}),
    ("screenshot", "wait", {}, {}),
    ("done", "done", {}, {"answer": "answer"}),
    ("answer", "done", {}, {"answer": "answer"}),
    ("fail", "fail", {}, {"reason": "reasoning"}),
]
_OURS = "gui_gym_action"
"""The key in `Action.raw` with our exact text, since not every action of ours has a type there."""


def write(folder: RunFolder, episodes: Iterable[EpisodeRecord], out: Path) -> None:
    """Write `<episode>.json` files, with their screenshots beside them."""
    (out / "frames").mkdir()
    for episode in episodes:
        steps = []
        for index, (before, step) in enumerate(pairwise(episode.steps)):
            if before.frame:
                frame = folder.frame_file(before.frame)
                (out / "frames" / frame.name).write_bytes(read_file(frame))
            steps.append(
                their_episode.Step(
                    step_index=index,
                    observation=_their_state(before),
                    action=_their_action(step),
                    result=their_action.ActionResult(
                        success=not step.error, error=step.error or None
                    ),
                    reasoning=step.text or None,
                    reward=step.reward,
                    done=index == episode.actions - 1,
                )
            )
        exported = their_episode.Episode(
            episode_id=episode.name,
            task_id=episode.task,
            instruction=episode.instruction,
            steps=steps,
            success=episode.success,
            final_reward=episode.score,
            environment=episode.backend,
            metadata={"env": episode.job.env, "seed": episode.job.seed},
        )
        (out / f"{episode.name}.json").write_bytes(exported.to_json().encode())


def import_episodes(files: Sequence[Path], out: Path) -> RunFolder:
    """Make a run folder of openadapt-types episodes. Those not marked failed are demonstrations."""
    episodes, first_with = [_read(file) for file in files], dict[str, Path]()
    for file, episode in zip(files, episodes, strict=True):
        if (other := first_with.setdefault(episode.episode_id, file)) != file:
            raise ConfigError(f"{other} and {file} have the same episode_id; give each its own")
    with RunFolder.writing(out, RunRecord(agent={"agent": "openadapt"}, jobs=[])) as folder:
        for file, episode in zip(files, episodes, strict=True):
            folder.add(_our_episode(episode, file))
    return folder


def _their_state(step: StepRecord) -> computer_state.ComputerState:
    nodes, ancestors = [], list[str]()
    for element in parse_tree(step.a11y or ""):
        ancestors[element.depth :] = [str(element.id)]
        nodes.append(
            computer_state.UINode(
                node_id=str(element.id),
                parent_id=ancestors[-2] if len(ancestors) > 1 else None,
                role=element.role,
                name=element.name,
                value=element.value,
                bbox=computer_state.BoundingBox(**element.box._asdict()),
                is_enabled="disabled" not in element.states,
                is_focused="focused" in element.states,
                is_selected=bool({"selected", "checked"} & set(element.states)),
            )
        )
    return computer_state.ComputerState(screenshot_path=step.frame, nodes=nodes)


def _their_action(step: StepRecord) -> their_action.Action:
    fields: dict[str, Any] = {"raw": {_OURS: step.action}}
    for field, (x, y) in zip(("target", "drag_end"), step.points, strict=False):
        fields[field] = {"x": x, "y": y}
    with contextlib.suppress(ActionError, ValidationError):
        action = parse_action("" if step.error else step.action)
        if isinstance(action, actions.Key):
            *fields["modifiers"], fields["key"] = action.keys.split("+")
        for kind, verb, fixed, named in _TYPES:
            if verb == action.verb and fixed.items() <= dict(action).items():
                given = {theirs: getattr(action, ours) for ours, theirs in named.items()}
                return their_action.Action.model_validate({"type": kind, **fields, **given})
    return their_action.Action.model_validate({"type": "wait", **fields})


def _read(file: Path) -> their_episode.Episode:
    content = read_file(file)
    try:
        return their_episode.Episode.from_json(content.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{file} is not an openadapt-types episode: {error!s:.300}") from None


def _our_episode(theirs: their_episode.Episode, file: Path) -> Episode:
    if not theirs.steps:
        raise ConfigError(f"{file} has no steps")
    episode = Episode(Job(0, theirs.episode_id), theirs.task_id or "", theirs.environment or "")
    screens = [_our_screen(step.observation, file) for step in theirs.steps]
    seen = [{"instruction": theirs.instruction, **screen} for screen in screens]
    episode.steps.append(Step(seen[0]))
    # Their last screen is the one before the last action, so it stands for the one after too.
    for number, (step, after) in enumerate(zip(theirs.steps, [*seen[1:], seen[-1]], strict=True)):
        try:
            points = tuple(_our_points(step, seen[number]))
            action = _our_action(step.action, points)
        except (ValueError, LookupError, OverflowError) as error:
            raise ConfigError(f"{file}, step {number}: {error!s:.300}") from None
        outcome: dict[str, Any] = {}
        if number == len(seen) - 1:
            outcome = {"ending": "done", "success": bool(theirs.success)}
            outcome["score"] = float(outcome["success"])
        refusal = step.result.error if step.result else None
        episode.steps.append(Step(after, action, refusal or "", points=points, **outcome))
        episode.replies.append(Reply(action, text=step.reasoning or ""))
        episode.rewards.append(step.reward or 0.0)
    episode.unscored = "its source gives no outcome" if theirs.success is None else ""
    episode.is_demonstration = theirs.success is not False
    return episode


def _our_screen(state: computer_state.ComputerState, file: Path) -> dict[str, Any]:
    depths: dict[str | None, int] = {}
    elements: list[Element] = []
    for node in state.nodes:
        depth = depths[node.node_id] = depths.get(node.parent_id, -1) + 1
        if node.bbox and node.is_visible:
            role, name = "-".join(node.role.split()) or "generic", node.name or node.text or ""
            box, states = Box(**node.bbox.model_dump()), ("focused",) * node.is_focused
            elements.append(
                Element(len(elements) + 1, role, name, box, node.value or "", states, depth)
            )
    screen: dict[str, Any] = {"a11y": format_tree(elements)}
    try:
        picture = b""
        if state.screenshot_base64:
            picture = base64.b64decode(state.screenshot_base64)
        elif state.screenshot_path:
            path = (file.parent / state.screenshot_path).resolve()
            path.relative_to(file.parent.resolve())
            picture = read_file(path)
        if picture:
            screen["screenshot"] = np.array(read_picture(picture, "it"))
    except (OSError, ValueError) as error:
        raise ConfigError(f"{file}: a screenshot is not a picture in its folder: {error}") from None
    return screen


def _our_points(step: their_episode.Step, seen: dict[str, Any]) -> Iterator[tuple[int, int]]:
    state = step.observation
    for target in filter(None, (step.action.target, step.action.drag_end)):
        node = state.get_node(target.node_id) if target.node_id else None
        if target.x is not None and target.y is not None:
            scale = (1, 1)
            if target.is_normalized:
                scale = state.viewport or seen["screenshot"].shape[1::-1]
            yield int(target.x * scale[0]), int(target.y * scale[1])
        elif node and node.bbox:
            yield node.bbox.center
        else:
            raise ValueError("the action's target has neither a point nor a node with a box")


def _our_action(theirs: their_action.Action, points: Sequence[tuple[int, int]]) -> str:
    if text := (theirs.raw or {}).get(_OURS):
        return str(text)
    for kind, verb, fixed, named in _TYPES:
        if kind == theirs.type.value:
            given = {ours: getattr(theirs, field) for ours, field in named.items()}
            if verb == "key":
                given["keys"] = "+".join([*(theirs.modifiers or ()), *filter(None, [theirs.key])])
            if issubclass(actions.ACTION_TYPES[verb], actions.PointerAction):
                given |= zip(("x", "y", "to_x", "to_y"), sum(points, ()), strict=False)
            given = {key: value for key, value in given.items() if value is not None}
            return str(actions.ACTION_TYPES[verb](**fixed, **given))
    raise ValueError(f"gui-gym has no action for {theirs.type.value!r}")

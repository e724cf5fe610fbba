"""The JSON task files of WebArena and WebArena-Lite-v2."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field, TypeAdapter, model_validator

from gui_gym.config import unknown
from gui_gym.controllers.vm import AlreadyPlayedError
from gui_gym.envs.files.source import TaskFile
from gui_gym.envs.task import Task
from gui_gym.envs.web.webarena.sites import PLACEHOLDER, SITES, ArenaStart, placed
from gui_gym.errors import ConfigError
from gui_gym.rewards import Milestone, State
from gui_gym.rewards.getters.spec import ANY_CASE, Spec, as_list, plain
from gui_gym.rewards.webarena.scoring import Scorer
from gui_gym.rewards.webarena.spec import Evaluation, require_address
from gui_gym.rewards.webarena.upstream import Rules

STEPS, LITE_STEPS = 30, 15
"""The limits of the two harnesses."""

RULES = (
    "If there is an answer to give, give it alone: no working, other numbers or guesses. "
    "If the task cannot be done, or what it asks about does not exist, give up and say why."
)
"""Follows every instruction, so that it tells nothing about the task."""

_SSH_HOST = "__SSH_HOST__"
_CLONE = (
    r'"(?:git clone )?ssh://git@metis\.lti\.cs\.cmu\.edu(:[^"]+)"',
    rf'"git clone ssh://git@{_SSH_HOST}\1 |OR| ssh://git@{_SSH_HOST}\1 |OR| '
    r'git clone ssh://git@metis.lti.cs.cmu.edu\1 |OR| ssh://git@metis.lti.cs.cmu.edu\1"',
)
_REPAIRS = {
    **dict.fromkeys((25, 26), (r'"(Goldfish|RemyR)"', r'"\1 |OR| \1\1"')),
    66: (r"http://www\.reddit\.com", "__REDDIT__"),
    76: ("The order is ", ""),
    **dict.fromkeys(range(293, 298), _CLONE),
    316: ('"Joe Hadda"', '"Joe Hadda |OR| Joe Haddad"'),
    386: (r'"65 \|OR\| 3"', '"65 |OR| 3 |OR| 3.1 |OR| 3.2 |OR| 3.25 |OR| 3.3"'),
    660: ("/dotfiles/-/tree/main", "/dotfiles/-/issues"),
}
"""References that a right answer cannot meet, by WebArena's id: a pattern in their JSON."""

_FINDS_NOTHING = (8, 225, 235, 247, 313, 368, 491, 798)
"""Those whose judged answer says that there is none. Most are Lite-v2's forms of N/A tasks."""


class Written(Spec):
    """A task as its file has it."""

    task_id: int
    old_task_id: int | None = None
    intent_template_id: int | None = None
    intent: str = Field(min_length=1)
    sites: Annotated[list[Annotated[str, ANY_CASE]], BeforeValidator(as_list)] = Field(min_length=1)
    start_url: str
    storage_state: str = ""
    eval: Evaluation

    @model_validator(mode="after")
    def _check(self) -> Self:
        for tab in self.tabs:
            require_address(tab)
        for site in self.needed_sites:
            if site not in SITES:
                raise ConfigError(unknown("site", site, SITES))
        return self

    @property
    def is_lite(self) -> bool:
        """Whether it is Lite-v2's."""
        return self.old_task_id is not None

    @property
    def source_id(self) -> int:
        """Its id in WebArena."""
        return self.task_id if self.old_task_id is None else self.old_task_id

    @property
    def name(self) -> str:
        """Its sites and its id."""
        return f"{'+'.join(sorted(set(self.sites)))}/{'lite-' * self.is_lite}{self.task_id}"

    @property
    def tabs(self) -> tuple[str, ...]:
        """The addresses at which it starts."""
        return tuple(each.strip() for each in self.start_url.split("|AND|"))

    @property
    def needed_sites(self) -> tuple[str, ...]:
        """Those that it lists, and any other that its start or its checks name."""
        checks = self.eval
        addresses = [*self.tabs, *checks.addresses, *(check.url for check in checks.pages)]
        named = [x[1].lower() for each in addresses if (x := re.match(r"__([A-Z_]+?)__", each))]
        helpers = [each for check in checks.pages for each in (check.url, check.locator)]
        shop = ["shopping"] * any(re.match(r"func:\s*shopping_", each) for each in helpers)
        mentioned = [each.lower() for each in PLACEHOLDER.findall(checks.model_dump_json())]
        return tuple(sorted({*self.sites, *named, *shop, *mentioned}))


_ONE, _MANY = TypeAdapter(Written), TypeAdapter(list[Written])


def recognises(file: TaskFile) -> bool:
    """Whether a file is meant as one such task or a list of them, even if it lacks a part."""
    first = next(iter(as_list(file.data)), None)
    keys = set(map(plain, first)) if isinstance(first, dict) else set()
    return len(keys & {"intent", "eval", "sites", "starturl"}) > 1


def load(file: TaskFile) -> list[Task]:
    """Read the tasks. This needs no site's address."""
    return [_task(each) for each in read(file)]


def content_by_name(file: TaskFile) -> dict[str, Any]:
    """Return each task as it is written."""
    return dict(zip((each.name for each in read(file)), as_list(file.data), strict=True))


def read(file: TaskFile) -> list[Written]:
    """Check a file's task, or its list of them."""
    if isinstance(file.data, dict):
        return [file.validate(_ONE, file.data)]
    return file.validate(_MANY, file.data)


def _task(written: Written) -> Task:
    start = ArenaStart(
        name=written.name,
        source_id=written.source_id,
        family=written.intent_template_id or written.source_id,
        sites=written.needed_sites,
        tabs=written.tabs,
        login=PurePosixPath(written.storage_state.replace("\\", "/")).name,
        checks_pages=bool(written.eval.pages),
        needs_judge=written.eval.needs_judge,
    )

    def begin(drawn: Task, state: State) -> Task:
        """The sites' addresses are known only now."""
        addresses = state.controller.addresses
        scorer = state.controller.scorer = scorer_for(written, addresses)
        if scorer.is_already_done(state):
            raise AlreadyPlayedError(
                f"{start.name} already passes its checks, so they cannot tell work from none. "
                "Either its site has not been reset since it was played, or its checks are faulty"
            )
        where = "; ".join(f"{site} is at {addresses[site]}" for site in start.sites)
        notes = [f"Sites: {where}."] * (len(start.sites) > 1)
        return replace(drawn, instruction="\n\n".join([drawn.instruction, *notes, RULES]))

    is_feasible = not written.eval.is_impossible
    return Task(
        name=written.name,
        start=start,
        instruction=written.intent,
        evaluator=lambda state: state.controller.scorer.score(state),
        upstream_evaluator=lambda state: state.controller.scorer.upstream_score(state),
        judges_fail=True,
        milestones=[_milestone(x) for x in scorer_for(written, {}).milestones if is_feasible],
        feasible=is_feasible,
        max_steps=LITE_STEPS if written.is_lite else STEPS,
        complete=begin,
    )


def _milestone(name: str) -> Milestone:
    return Milestone(name, lambda state: state.controller.scorer.milestones[name](state))


def scorer_for(written: Written, addresses: Mapping[str, str]) -> Scorer:
    """Make one episode's scorer, for sites at these addresses."""

    def mend(text: str) -> str:
        if repair := _REPAIRS.get(written.source_id):
            text = re.sub(*repair, text)
        host = urlsplit(addresses.get("gitlab", "")).hostname
        return placed(text.replace(_SSH_HOST, host or _SSH_HOST), addresses)

    answer = written.eval.answer
    return Scorer(
        written.intent,
        published=written.eval.rewritten(lambda text: placed(text, addresses)),
        mended=written.eval.rewritten(mend),
        upstream=Rules(written.is_lite),
        finds_nothing=written.source_id in _FINDS_NOTHING and bool(answer and answer.fuzzy_match),
    )

"""Scoring one episode of a WebArena task: by our rules, by upstream's, and along the way."""

import html
from dataclasses import dataclass, field
from functools import cached_property, partial

from gui_gym.rewards.answers import answer_matches
from gui_gym.rewards.milestones import Check, State
from gui_gym.rewards.webarena import judging, text
from gui_gym.rewards.webarena.addresses import address_passes
from gui_gym.rewards.webarena.reading import Reader, asks_the_shop
from gui_gym.rewards.webarena.spec import AGENTS_PAGE, IMPOSSIBLE, Evaluation, PageCheck, Wanted
from gui_gym.rewards.webarena.upstream import Rules

_SAVED_FORM = 'name="product['
"""Marks the fields of the shop's product form. Other tasks' forms are meant to stay drafts."""


@dataclass
class Scorer:
    """Its states' controller has a `browser`, a `shop` and `require_sites_up`."""

    intent: str
    published: Evaluation
    mended: Evaluation
    upstream: Rules
    finds_nothing: bool = False
    """Whether the right answer is that there is none, which `fail` can say too."""

    _latest: tuple[State, Reader] | None = field(default=None, repr=False)

    def score(self, state: State) -> float:
        """Return 1 if every check passes, by our rules."""
        state.controller.require_sites_up()
        checks, has_failed = self.mended, state.reason is not None
        if checks.is_impossible:
            return float(self._gives_the_reason(state.reason or ""))
        if has_failed and not self.finds_nothing:
            return 0.0
        answer, wanted = state.reason or state.answer, checks.answer
        return float(
            (not wanted or text.answer_passes(answer, wanted, self.intent))
            and self._work_is_done(state)
            and all(self._page_is_accepted(state, check) for check in checks.pages)
            and self._is_accepted(judging.ANSWER, wanted, answer)
        )

    def upstream_score(self, state: State) -> float:
        """Return what the benchmark's own harness would, given our judge."""
        state.controller.require_sites_up()
        checks, rules, answer = self.published, self.upstream, state.answer
        if state.reason is not None:
            answer = state.reason if rules.is_lite else IMPOSSIBLE
        if checks.is_impossible:
            return float(rules.clean(answer) == "n/a" or self._gives_the_reason(answer))
        here = self._reader(state).here.url
        return float(
            (not checks.answer or rules.answer_passes(answer, checks.answer))
            and (
                not checks.addresses
                or rules.address_passes(here, checks.addresses, exactly=self._is_exact)
            )
            and all(self._page_passes_upstream(state, check) for check in checks.pages)
            and self._is_accepted(judging.ANSWER, checks.answer, answer)
        )

    def is_already_done(self, state: State) -> bool:
        """Whether doing nothing would pass."""
        return not (self.mended.answer or self.mended.needs_judge) and self._work_is_done(state)

    @cached_property
    def milestones(self) -> dict[str, Check]:
        """By name, the checks that only look at the agent's page. Any other would load pages."""
        found: dict[str, Check] = {}
        if self.mended.addresses:
            found["at the address"] = self._is_at_the_address
        for number, check in enumerate(self.mended.pages, 1):
            is_a_look = check.url == AGENTS_PAGE and check.locator and not check.prep_actions
            if is_a_look and not asks_the_shop(check) and not check.required_contents.fuzzy_match:
                found[f"page check {number}"] = partial(self._shows_there, check)
        return found

    @property
    def _is_exact(self) -> bool:
        note = self.published.url_note
        return note == "EXACT" or (note is None and self.upstream.is_lite)

    def _reader(self, state: State) -> Reader:
        if not self._latest or self._latest[0] is not state:
            controller = state.controller
            self._latest = state, Reader(controller.browser, controller.shop, self.mended.pages)
        return self._latest[1]

    def _is_at_the_address(self, state: State) -> bool:
        if not self.mended.addresses:
            return True
        here = self._reader(state).here
        return here.is_sound and any(
            address_passes(here.url, each, exactly=self._is_exact) for each in self.mended.addresses
        )

    def _shows_there(self, check: PageCheck, state: State) -> bool:
        return self._is_at_the_address(state) and self._page_passes(state, check, saved=False)

    def _work_is_done(self, state: State) -> bool:
        pages = self.mended.pages
        is_saved_form = any(_SAVED_FORM in check.locator for check in pages)
        return self._is_at_the_address(state) and all(
            self._page_passes(state, check, saved=is_saved_form or not check.locator)
            for check in pages
        )

    def _text_of(self, state: State, check: PageCheck, *, saved: bool = False) -> str | None:
        found = self._reader(state).read(check, saved=saved)
        value = found.values.get(check.locator) if found.is_sound else None
        if isinstance(value, str):
            return value if check.locator else html.unescape(value)
        return None if value is None else str(value)

    def _page_passes(self, state: State, check: PageCheck, *, saved: bool) -> bool:
        found = self._text_of(state, check, saved=saved)
        return found is not None and text.page_passes(found, check.required_contents)

    def _page_is_accepted(self, state: State, check: PageCheck) -> bool:
        wanted = check.required_contents
        return not wanted.fuzzy_match or self._is_accepted(
            judging.CONTENT, wanted, self._text_of(state, check) or ""
        )

    def _page_passes_upstream(self, state: State, check: PageCheck) -> bool:
        found = str(self._reader(state).read(check).values.get(check.locator, ""))
        wanted = check.required_contents
        return self.upstream.page_passes(found, wanted) and self._is_accepted(
            judging.CONTENT, wanted, found
        )

    def _is_accepted(self, rule: str, wanted: Wanted | None, submitted: str) -> bool:
        facts = wanted.fuzzy_match if wanted else []
        return not facts or judging.judge_accepts(rule, self.intent, facts, submitted)

    def _gives_the_reason(self, reason: str) -> bool:
        return not answer_matches(reason, IMPOSSIBLE) and judging.judge_accepts(
            judging.REASON, self.intent, [self.mended.string_note], reason
        )

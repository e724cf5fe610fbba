"""Finding ways to exploit a shaping, by rearranging recorded episodes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from gui_gym.actions import Done, Fail
from gui_gym.rewards.shaping import Shaping, Step, return_of

Steps = Sequence[Step]

_ROUNDING = 1e-9


def paying_loop(shaping: str | Shaping, steps: Steps) -> str:
    """Describe a detour that would have raised this episode's return, or return ""."""
    earned = return_of(steps, shaping)
    for place, detour, description in _detours(steps):
        gain = return_of([*steps[:place], *detour, *steps[place:]], shaping) - earned
        if gain > _ROUNDING:
            return f"a loop pays: {description} earns {gain:.3g} more"
    return ""


def winning_failure(shaping: str | Shaping, group: Sequence[Steps]) -> str:
    """Describe a failure that earns as much as a success of the same task and seed, or return "".

    The failures are those of the group, and each of its episodes given up part of the way.
    """
    successes = [return_of(steps, shaping) for steps in group if steps[-1].success]
    if not successes:
        return ""
    least = min(successes)
    for failure in _failures(group):
        if (earned := return_of(failure, shaping)) > least - _ROUNDING:
            return (
                f"a failure outranks a success: ending by {failure[-1].ending} at step "
                f"{len(failure) - 1} returns {earned:.3g}, and a success {least:.3g}"
            )
    return ""


def _detours(steps: Steps) -> Iterator[tuple[int, Steps, str]]:
    for place, step in enumerate(steps[1:-1], 1):
        yield place + 1, [step], f"repeating {step.action} to no effect"
        before = steps[place - 1]
        if (before.milestones, before.broken_guards) != (step.milestones, step.broken_guards):
            undoing = replace(before, action=step.action, error="")
            yield place + 1, [undoing, step], f"undoing and redoing {step.action}"


def _failures(group: Sequence[Steps]) -> Iterator[Steps]:
    is_feasible = not any(steps[-1].success and steps[-1].ending == "fail" for steps in group)
    for steps in group:
        if not steps[-1].success:
            yield steps
        for place, step in enumerate(steps[:-1], 1):
            if is_feasible:
                gave_up = replace(step, action=str(Fail()), error="", ending="fail", progress=0.0)
                yield [*steps[:place], gave_up]
            is_last_before_success = steps[place].success and steps[place].ending == "done"
            if step.progress < 1 and not is_last_before_success:
                yield [*steps[:place], replace(step, action=str(Done()), error="", ending="done")]

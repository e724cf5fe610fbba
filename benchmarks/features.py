"""Time every feature through Python and the command line, on a small input and a large one.

    python -m benchmarks.features [SECTION...]

Large is about ten times what users usually bring. A time is the median of a few calls, or one call
if that takes seconds. A command's time includes its start; a Python call's has no imports in it.
"""

import argparse
import contextlib
import logging
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import gymnasium as gym

from benchmarks import inputs
from benchmarks.desktop import make as make_calc
from benchmarks.desktop import workbook
from gui_gym import Step, Task, load_tasks, training
from gui_gym.agents.dialects.wrapper import DialectActions
from gui_gym.agents.solution import SolutionAgent
from gui_gym.envs.wrappers import DiscreteActions, Resize, SetOfMarks
from gui_gym.rewards import rewards_of
from gui_gym.rewards.metrics import METRICS
from gui_gym.runs import exports
from gui_gym.runs.evaluation import evaluate
from gui_gym.runs.folder import RunFolder
from gui_gym.runs.results import write_results
from gui_gym.runs.verify import verify
from tests.controllers.contract.android import on_test_device
from tests.controllers.contract.vm import on_test_server
from tests.pages import ORIGIN, page_task

MINIWOB = "gui/MiniWoB-login-user-v0"
IDS = (MINIWOB, *(f"gui/{x}-v0" for x in ("Web-form", "Web-shop", "WAA-notepad")))
IDS += tuple(f"gui/LibreOffice-{x}-v0" for x in ("calc", "writer", "impress"))
FIELD, ELSEWHERE = "click(x=110, y={y})", "click(x=300, y=400)"
ACTIONS = {
    "wait": ("wait()", "wait()"),
    "click": (ELSEWHERE, FIELD),
    "move": ("move(x=110, y=300)", "move(x=300, y=400)"),
    "long_press": (FIELD, "long_press(x=300, y=400)"),
    "drag": (FIELD, "drag(x=110, y=300, to_x=300, to_y=400)"),
    "scroll": ('scroll(direction="up", amount={n})', "scroll(amount={n})"),
    "type": ('scroll(direction="up", amount=100)', FIELD, 'type(text="{text}\\n")'),
    "key": (FIELD, 'key(keys="tab")'),
    "mouse_up": ("mouse_down()", "mouse_up()"),
    "key_up": ('key_down(key="shift")', 'key_up(key="shift")'),
    "a refused action": ("{text}",),
}
"""The last of each is timed. The others make sure that it has something to do."""
GOTO = f'goto(url="{ORIGIN}/next")'
WEB_ACTIONS = ACTIONS | {"goto": ("home()", GOTO), "back": ("home()", GOTO, "back()")}
AMOUNTS = ({"n": 3, "text": "ten signs."}, {"n": 30, "text": "ten signs." * 100})
AMOUNT_NAMES = {"scroll": "; 3, 30 notches", "type": "; 10, 1,000 characters"}
clock = time.perf_counter


def timed(call, times=1, before=lambda: None):
    taken = []
    for _ in range(times):
        before()
        start = clock()
        call()
        taken.append(clock() - start)
    return statistics.median(taken) * 1000


def run(*words, program="gui-gym"):
    command = [Path(sys.executable).with_name(program), *map(str, words)]
    return partial(subprocess.run, command, check=True, capture_output=True)


def sizes(counts, unit):
    return f"{counts[0]:,}, {counts[1]:,} {unit}"


def start(_):
    for code in ("import gymnasium", "import gui_gym", f"gymnasium.make('gui_gym:{MINIWOB}')"):
        call = run("-c", f"import gymnasium; {code}", program="python")
        yield f"`{code}`, in a new process", "", [timed(call, 3)]
    for words in ("--help", "list", f"doctor {MINIWOB}"):
        yield f"`gui-gym {words}`", "", [timed(run(*words.split()))]


def resets(_):
    for env_id in IDS:
        with gym.make(env_id) as env:
            yield f"`make`, {env_id}", "", [timed(partial(gym.make, env_id), 3)]
            env.reset(seed=0)
            yield f"`reset`, {env_id}", "", [timed(env.reset, 3)]


def each_action(name, envs, actions, what, y, times):
    def play(env, texts):
        for text in texts:
            error = env.step(text)[0]["last_error"]
            assert bool(error) == ("(" not in text), error

    for env in envs:
        env.reset(seed=0)
    yield f"{name}: `reset`", what, [timed(env.reset) for env in envs]
    for verb, forms in actions.items():
        taken = []
        for env, amounts in zip(envs, AMOUNTS, strict=False):
            *first, last = (form.format(y=y, **amounts) for form in forms)
            taken.append(timed(partial(play, env, [last]), times, partial(play, env, first)))
        yield f"{name}: {verb}", what and what + AMOUNT_NAMES.get(verb, ""), taken


def on_page(html, **arguments):
    task = page_task(html, others={"/next": html})
    return gym.make("gui/Task-v0", task=task, max_steps=10_000, **arguments)


def web(_):
    rows = (40, 2_000)
    with on_page(inputs.page(rows[0])) as small, on_page(inputs.page(rows[1])) as large:
        yield from each_action("Web", (small, large), WEB_ACTIONS, sizes(rows, "rows"), 20, 5)


def desktop(_):
    rows = (40, 10_000)
    with make_calc(workbook(rows[0], 10)) as small, make_calc(workbook(rows[1], 10)) as large:
        yield from each_action("Calc", (small, large), ACTIONS, sizes(rows, "rows"), 300, 3)


def doubles(_):
    actions = {verb: ACTIONS[verb] for verb in ("wait", "click", "drag", "scroll", "type")}
    for name, double in (("VM", on_test_server), ("Android", on_test_device)):
        with double() as it:
            task = Task(start=it.start, instruction="Try.", evaluator=bool, max_steps=100)
            with gym.make("gui/Task-v0", task=task, size=it.size, **it.settings) as env:
                yield from each_action(f"{name} (test double)", [env], actions, "", 100, 1)


def vectors(_):
    counts, taken = (2, 40), {"reset": [], "step": []}
    for count in counts:
        with contextlib.closing(gym.make_vec(MINIWOB, count)) as envs:
            envs.reset(seed=0)
            taken["reset"].append(timed(envs.reset, 3))
            taken["step"].append(timed(partial(envs.step, ["click(x=50, y=90)"] * count), 5))
    return ((f"`make_vec`: {call}", sizes(counts, "envs"), each) for call, each in taken.items())


def wrappers(_):
    counts, click = (15, 1_500), "click(x=5, y=5)"
    kinds = {
        "no wrapper": (lambda env: env, click),
        "`Resize`": (lambda env: Resize(env, (960, 540)), click),
        "`SetOfMarks`": (SetOfMarks, click),
        "`DiscreteActions`": (DiscreteActions, 0),
        "`DialectActions`": (lambda env: DialectActions(env, "ui-tars-1.5"), "Action: wait()"),
    }
    with on_page(inputs.buttons(counts[0])) as few, on_page(inputs.buttons(counts[1])) as many:
        for name, (wrap, action) in kinds.items():
            envs = [wrap(few), wrap(many)]
            taken = [timed(partial(env.step, action), 5) for env in envs if env.reset()]
            yield f"A step with {name}", sizes(counts, "elements"), taken


def evaluators(folder):
    for name, (make_file, suffix, unit, counts, options) in inputs.EVALUATED.items():
        taken = []
        for count in (counts[0] + 1, *counts):  # The first has the imports.
            files = [folder / f"{name}-{count}-{side}{suffix}" for side in ("result", "expected")]
            content = make_file(count)
            for file in files:
                file.write_bytes(content)
            taken.append(timed(partial(METRICS[name], *files, **options)))
            assert METRICS[name](*files, **options) > 0.99, name
        yield f"`{name}`", sizes(counts, unit), taken[1:]
    counts = (5, 300)
    taken = [timed(partial(rewards_of, [Step({})] * count), 3) for count in counts]
    yield "`rewards_of`", sizes(counts, "steps"), taken


def loaders(folder):
    for name, (write_tasks, most) in inputs.LOADED.items():
        counts = (5, most)
        paths = {count: folder / name / str(count) for count in (1, *counts)}
        for count, path in paths.items():
            write_tasks(path, count)
        taken = [timed(partial(load_tasks, path)) for path in paths.values()]
        yield f"`load_tasks`, {name}", sizes(counts, "tasks"), taken[1:]
        if name in ("WAA", "WebArena"):
            listing = [run("list", "--with", f"tasks={paths[count]}") for count in counts]
            yield f"`gui-gym list`, {name}", sizes(counts, "tasks"), list(map(timed, listing))


def runs(folder):
    counts, taken = (4, 200), {}
    for count in (1, *counts):  # The first has the imports.
        out, other = folder / f"python-{count}", folder / f"command-{count}"
        options = f"--agent solution --episodes {count} --out".split()
        play = partial(evaluate, MINIWOB, SolutionAgent(), out, episodes=count)
        calls = {
            "`evaluate`": play,
            "`gui-gym eval`": run("eval", MINIWOB, *options, other),
            "`evaluate`, resuming a finished run": play,
            "`write_results`": lambda out=out: write_results(RunFolder(out)),
            "`gui-gym view`": run("view", out, "--no-open"),
            "`gui-gym compare`": run("compare", out, other),
        }
        for kind in exports.FORMATS:
            calls[f"`export`, {kind}"] = partial(exports.export, out, kind, out / kind)
        for kind in ("sft", "gif"):
            calls[f"`gui-gym export`, {kind}"] = run("export", other, "--format", kind)
        for name, call in calls.items():
            if count > 1 or "gui-gym" not in name:
                taken.setdefault(name, []).append(timed(call))
    yield from ((name, sizes(counts, "episodes"), each[-2:]) for name, each in taken.items())
    with gym.make(MINIWOB) as env:
        yield "`verify`, one seed", "", [timed(partial(verify, env, "login-user", 0))]
    yield "`gui-gym verify`, one seed", "", [timed(run("verify", MINIWOB, "--seeds", 1))]


def updates(folder):
    import gui_gym.training.session  # noqa: F401  So that no call below has the imports.
    from gui_gym.training.tiny import save_tiny_model

    save_tiny_model("qwen2_5", folder / "model")
    brief = {"model": str(folder / "model"), "updates": 2, "heldout_episodes": 1, "num_envs": 8}
    counts, whole, last = (4, 80), [], []
    for count in counts:
        ends, out = [], folder / f"run-{count}"
        how = {"num_generations": count, "on_update": lambda _, ends=ends: ends.append(clock())}
        with contextlib.redirect_stdout(sys.stderr):
            whole.append(timed(partial(training.train, "cpu.yaml", **brief, **how, output_dir=out)))
        last.append((ends[1] - ends[0]) * 1000)
    what = sizes(counts, "episodes a group")
    yield "A GRPO update of a two-layer model", what, last
    yield "`train`, two such updates", what, whole
    brief |= {"num_generations": counts[0], "output_dir": folder / "command"}
    words = [word for key, value in brief.items() for word in (f"--{key}", value)]
    yield "`gui-gym train`, the same", "", [timed(run("train", "--config", "cpu.yaml", *words))]


SECTIONS = {
    each.__name__: each
    for each in (start, resets, web, desktop, doubles, vectors, wrappers, evaluators, loaders, runs)
} | {"training": updates}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("sections", nargs="*", default=SECTIONS, help=", ".join(SECTIONS))
    sections = parser.parse_args().sections
    if unknown := set(sections) - SECTIONS.keys():
        parser.error(f"no section is named {unknown.pop()}")
    logging.disable(logging.WARNING)
    print("| Feature | Small, large | Small, ms | Large, ms |\n|---|---|--:|--:|")
    for name in sections:
        with tempfile.TemporaryDirectory() as folder:
            for feature, what, taken in SECTIONS[name](Path(folder)):
                cells = [f"{ms:,.0f}" if ms >= 10 else f"{ms:.2g}" for ms in taken]
                print("|", " | ".join([feature, what, *cells, ""][:4]), "|", flush=True)


if __name__ == "__main__":
    main()

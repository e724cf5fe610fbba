"""The Notepad tasks. Each belongs to one split."""

from dataclasses import replace

from gui_gym.actions import Type
from gui_gym.controllers.desktop import Application
from gui_gym.controllers.machines import has_vm
from gui_gym.envs.libreoffice.shared import keys
from gui_gym.envs.parts import route
from gui_gym.envs.prose import Report, people_of
from gui_gym.envs.revision import Edit
from gui_gym.envs.task import Draw, Suite, Task, Template, template
from gui_gym.envs.waa.notepad.editor import overwrite, revision, saving_as, select
from gui_gym.envs.words import CITIES
from gui_gym.settings import Settings

_SETTINGS = {
    "port": range(2000, 9000),
    "workers": range(2, 64),
    "timeout_seconds": range(5, 600),
    "retries": range(1, 12),
    "cache_megabytes": range(64, 4096),
    "backup_hour": range(24),
    "log_days": range(7, 365),
    "upload_limit": range(10, 900),
    "session_minutes": range(10, 480),
}


def suite(settings: Settings) -> Suite:
    """Play all Notepad tasks: on a VM if one is set, else in the local editor."""
    templates = [write_note, append_line, count_word, replace_name, edit_settings, sort_copy]
    return Suite([_on_vm(each) if has_vm(settings) else each for each in templates])


def _on_vm(local: Template) -> Template:
    from gui_gym.controllers.vm import on_vm

    def build(draw: Draw) -> Task:
        task = local.build(draw)
        assert isinstance(task.start, Application)
        return replace(task, start=on_vm(task.start))

    return replace(local, build=build)


@template("train")
def write_note(draw: Draw) -> Task:
    """Type a line and save it under a name."""
    report = Report(draw, sections=1)
    text, name = report.other_chore, f"{report.project.lower()}.txt"
    request = draw.choice(['Write a note that says "{}".', 'Type "{}" in the empty document.'])
    edit = Edit(route(Type(text=text)), request=request.format(text))
    return revision({}, name, [text], edit).task(draw, saving_as(draw, name, is_new=True))


@template("train")
def append_line(draw: Draw) -> Task:
    """Add to the end of a list."""
    report = Report(draw, sections=1)
    lines, new = [f"To do for {report.project}", *report.chores], report.other_chore
    name = draw.choice(["todo.txt", "tasks.txt", "reminders.txt", "checklist.txt"])
    request = draw.choice(
        [
            'Add the line "{}" directly below the last one.',
            'Append "{}" to the list, as a new line.',
        ]
    )
    edit = Edit(
        route(keys("ctrl+end"), Type(text=f"\n{new}")),
        request=request.format(new),
        slips={"at the top": route(keys("ctrl+home"), Type(text=f"{new}\n"))},
        other_routes={"retyping": route(keys("ctrl+a"), Type(text="\n".join([*lines, new, ""])))},
    )
    return revision({name: lines}, name, [*lines, new], edit).task(draw)


@template("train")
def count_word(draw: Draw) -> Task:
    """Count a word in a log that is longer than the screen, and save the number."""
    cities = draw.words(CITIES, 6)
    trips = [cities[:2], *(draw.sample(cities, 2) for _ in range(draw.randint(45, 60)))]
    draw.shuffle(trips)
    lines = [
        f"Parcel {number}: {origin} to {destination}, {draw.randint(1, 30)} kg"
        for number, (origin, destination) in enumerate(trips, draw.randrange(1000, 9000))
    ]
    count = sum(cities[0] in trip for trip in trips)
    log = draw.choice(["parcels.txt", "shipments.txt", "deliveries.txt"])
    name = draw.choice(["count.txt", "total.txt", "tally.txt"])
    question = draw.choice(
        ['Count how often "{}" occurs in {}.', 'How many times does the word "{}" appear in {}?']
    )
    edit = Edit(
        route(select(cities[0]), keys("ctrl+n"), Type(text=str(count))),
        request=f"{question.format(cities[0], log)} Leave that file unchanged, and write the "
        "number in a new one, in digits and with nothing else.",
        slips={"one too few": route(keys("ctrl+n"), Type(text=str(count - 1)))},
    )
    saving = saving_as(draw, name, is_new=True)
    return revision({log: lines}, name, [str(count)], edit).task(draw, saving)


@template("train")
def replace_name(draw: Draw) -> Task:
    """Replace a name wherever it stands."""
    report = Report(draw, sections=draw.randint(3, 5))
    old, new = report.company, report.other_company
    lines = [report.title]
    for section in report.sections:
        lines += ["", section.heading.upper(), *section.sentences]
    request = draw.choice(
        ['Replace every "{}" with "{}".', '"{}" is now called "{}": change the name throughout.']
    )
    edit = Edit(
        route(*[overwrite(old, new)] * len(report.sections)),
        request=request.format(old, new),
        slips={"only one": overwrite(old, new)},
    )
    name, goal = f"{report.project.lower()}.txt", [line.replace(old, new) for line in lines]
    return revision({name: lines}, name, goal, edit).task(draw)


@template("test")
def edit_settings(draw: Draw) -> Task:
    """Change two values of a settings file and delete a third."""
    values = {key: draw.sample(_SETTINGS[key], 2) for key in draw.sample(list(_SETTINGS), 8)}
    old, new = ({key: f"{key} = {pair[i]}" for key, pair in values.items()} for i in (0, 1))
    *changed, deleted = draw.sample(list(values), 3)
    edits = [
        Edit(
            overwrite(old[key], new[key]),
            request=draw.choice(["Set {} to {}.", "Change the value of {} to {}."]).format(
                key, values[key][1]
            ),
        )
        for key in changed
    ]
    deletion = Edit(
        route(select(old[deleted]), keys("backspace", "backspace")),
        request=f"{draw.choice(['Delete', 'Remove'])} the whole {deleted} line, leaving no gap.",
        slips={"another line too": route(select(old[deleted]), keys("shift+up", *["delete"] * 2))},
    )
    city = draw.word(CITIES)
    title, name = f"# Server settings for {city}", f"{city.lower()}-settings.txt"
    goal = [title, *((new if key in changed else old)[key] for key in values if key != deleted)]
    return revision({name: [title, *old.values()]}, name, goal, *edits, deletion).task(draw)


@template("test")
def sort_copy(draw: Draw) -> Task:
    """Sort a list into a new file, and keep the original."""
    goal = sorted(people_of(draw, 5))
    lines = draw.sample(goal, len(goal))
    if lines == goal:
        lines.reverse()
    kind = draw.choice(["guests", "speakers", "volunteers", "visitors"])
    request = draw.choice(
        [
            "Sort the names in {0} from A to Z by first name, one to a line.",
            "Put the lines of {0} in alphabetical order.",
        ]
    )
    retype = route(keys("ctrl+a"), Type(text="\n".join(goal)))
    edit = Edit(
        retype,
        request=f"{request} The file {{0}} itself must stay as it is.".format(f"{kind}.txt"),
        slips={"over the original": route(retype, keys("ctrl+s"))},
    )
    name = f"{kind}-sorted.txt"
    saving = saving_as(draw, name, is_new=False)
    return revision({f"{kind}.txt": lines}, name, goal, edit).task(draw, saving)

import json
import re

import gymnasium as gym
import pytest

from gui_gym import ConfigError, SetupError, load_tasks
from gui_gym.envs.files import source
from tests.envs.files.samples import arena_task, played_on_paper, rule, scores, step, write

OURS = """\
instruction: Write «7 дней».
start: {vm: any}
success:
  file: Desktop/a.txt
  equals: 7 days
"""
OPENADAPT = """\
name: Write «7 дней».
evaluate:
  - check: file
    path: ~/Desktop/a.txt
    contains: 7 days
"""
CLEAN = {
    "a.json": json.dumps(arena_task(), indent=1, ensure_ascii=False),
    "a.yaml": OURS,
    "a.yml": OPENADAPT,
}
VARIANTS = {
    "byte order mark": lambda text: f"\ufeff{text}",
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "empty lines": lambda text: "\n" + text.replace("\n", " \n\n"),
    "capitals": lambda text: re.sub(r"\b(instruction|name|evaluator|success|path|any|file)\b", lambda key: key[0].title(), text),
    "unknown key": lambda text: text.replace("{", '{"_commments": ["x"],', 1) if text[0] == "{" else f"author: me\n{text}",
}  # fmt: skip


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("name", CLEAN)
def test_a_file_as_people_save_it_is_the_same_task(name, variant, tmp_path, make, guest):
    played = played_on_paper(make, write(tmp_path / name, VARIANTS[variant](CLEAN[name])), guest)
    assert played.observation["instruction"] == "Write «7 дней»."
    guest.write_file("~/Desktop/a.txt", "7 days\r\n")
    assert scores(played)[0] == 1


def ours(**replaced):
    return OURS.replace(*replaced.popitem())


BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12)
)
BROKEN = [
    ("json", '{\n"instruction": "x",\n}', r"line 2, column 19: not JSON: .*trailing comma"),
    ("json", arena_task([step("teleport")]), r"config\[0\]: unknown step 'teleport'"),
    ("json", arena_task(postconfig=[step("sleep", seconds="soon")]), r"evaluator\.postconfig\[0\]\.seconds: .*number"),
    ("json", arena_task([step("open")]), r"config\[0\]\.path: this is missing"),
    ("json", arena_task(func="exact_mach"), r"evaluator\.func\[0\]: unknown metric 'exact_mach'; did you mean 'exact_match'"),
    ("json", arena_task(result={"type": "vm_fil"}), r"evaluator\.result\[0\]: unknown getter 'vm_fil'"),
    ("json", arena_task(result=None), r"evaluator: each metric needs a `result`"),
    ("json", arena_task(expected=None), r"evaluator: exact_match needs an expected value"),
    ("json", arena_task(func=["exact_match"] * 2), r"result has 1 items, but func has 2"),
    ("json", arena_task(options={"fuzzy": True}), r"unknown option 'fuzzy'"),
    ("json", arena_task(postconfg=[]), r"unknown key 'postconfg'; did you mean 'postconfig'"),
    ("json", {"instruction": "x"}, r"evaluator: this is missing"),
    ("json", arena_task(expected={"type": "cloud_file", "path": "file:///etc/hostname"}), r"must start with http"),
    ("json", arena_task([step("upload_file", files=[{"local_path": "../secret", "path": "a"}])]), r"outside the task file's folder"),
    ("json", arena_task([step("download", files=[{"url": "link", "path": "a"}])]), r"outside the task file's folder"),
    ("json", "[" * 5000 + "]" * 5000, r"nested more than"),
    ("json", "[" * 10**6, r"nested more than"),
    ("yaml", OURS + "  equals: 8\n", r"not YAML: line 6, column 3: equals is given twice"),
    ("yaml", OURS.replace("  file", "\tfile"), r"not YAML: line 4, column 1"),
    ("yaml", ours(equals="expect"), r"success\[0\]: unknown key 'expect'"),
    ("yaml", OURS.replace("7 days\n", "\n"), r"'equals' has no value"),
    ("yaml", OURS.replace("equals: 7 days", "matches: ("), r"success\[0\]\.matches: .* not a regular expression"),
    ("yaml", ours(file="cell"), r"success\[0\]\.cell: "),
    ("yaml", ours(file="script"), r"a `script` check needs a task on a page"),
    ("yaml", OURS + "guard: []", r"did you mean 'guards'"),
    ("yaml", OURS + "solution: [jump()]", r"solution\[0\]: unknown action"),
    ("yaml", OURS + "milestones: [{name: a, file: a}, {name: a, file: b}]", r"two milestones are named 'a'"),
    ("yaml", OURS.replace("vm: any", "application: calc, files: {../a: {text: x}}"), r"must be a path below the home"),
    ("yaml", "instruction: !!python/object/apply:os.getcwd []", r"not YAML: line 1, column 14"),
    ("yaml", "instruction: &a [*a]", r"nested more than"),
    ("yaml", BOMB, r"over 500,000 values"),
    ("yaml", "", r"holds no task in a format that we read"),
]  # fmt: skip


@pytest.mark.parametrize(("suffix", "content", "message"), BROKEN, ids=[each[2] for each in BROKEN])
def test_a_broken_file_gives_its_name_the_place_and_the_cause(suffix, content, message, tmp_path):
    path = write(tmp_path / "tasks" / f"broken.{suffix}", content)
    path.with_name("link").symlink_to(write(tmp_path / "secret", "x"))
    with pytest.raises(ConfigError, match=message) as raised:
        load_tasks(path)
    assert str(raised.value).startswith(str(path))


def test_another_encoding_or_a_huge_file_is_refused(tmp_path, monkeypatch):
    path = tmp_path / "a.yaml"
    path.write_bytes(OURS.encode("cp1251"))
    with pytest.raises(ConfigError, match="line 1: this is not UTF-8"):
        load_tasks(path)
    monkeypatch.setattr(source, "MOST_BYTES", 10)
    with pytest.raises(ConfigError, match="over the limit"):
        load_tasks(path)


def test_a_folder_that_cannot_be_listed_is_named(tmp_path, monkeypatch):
    def refuse(folder):
        raise PermissionError(13, "Permission denied", str(folder))

    monkeypatch.setattr(type(tmp_path), "iterdir", refuse)
    with pytest.raises(ConfigError, match=f"{tmp_path.name}: cannot be read: Permission denied"):
        load_tasks(tmp_path)


def test_yaml_keeps_what_was_typed(tmp_path):
    file = source.TaskFile(
        write(tmp_path / "a.yaml", "[no, 007, 1.10, 12:30, 2024-01-02, 1.5, -3, true]")
    )
    assert file.data == ["no", "007", "1.10", "12:30", "2024-01-02", 1.5, -3, True]


def test_a_merged_mapping_brings_its_guards_along(tmp_path):
    text = f"base: &base {{guards: [{{name: kept, file: a}}]}}\n<<: *base\n{OURS}"
    [task] = load_tasks(write(tmp_path / "a.yaml", text))
    assert [guard.name for guard in task.guards] == ["kept"]


def test_a_folder_gives_its_tasks_and_passes_over_their_inputs(tmp_path):
    write(tmp_path / "vlc" / "a.json", arena_task())
    write(tmp_path / "many.yaml", f"{OURS}---\nname: own\n{OURS}")
    write(tmp_path / "inputs" / "settings.json", {"editor.fontSize": 3})
    assert [task.name for task in load_tasks(tmp_path)] == ["many-1", "own", "vlc/a"]
    write(tmp_path / "own.yaml", OURS)
    with pytest.raises(ConfigError, match="also has a task named 'own'"):
        load_tasks(tmp_path)


def test_an_index_leaves_drafts_and_other_domains_out(tmp_path):
    write(tmp_path / "examples" / "vlc" / "a.json", arena_task())
    write(tmp_path / "examples" / "vlc" / "draft.json", arena_task(func=""))
    write(tmp_path / "examples" / "gimp" / "b.json", arena_task(func="not_ours"))
    write(tmp_path / "test_all.json", {"vlc": ["a"], "gimp": ["b"]})
    assert gym.make("gui/WAA-vlc-v0", tasks=tmp_path).unwrapped.task_names == ["vlc/a"]
    with pytest.raises(ConfigError, match="has no clock, only gimp, vlc"):
        gym.make("gui/WAA-clock-v0", tasks=tmp_path)
    for index in ({"vlc": ["gone"]}, {"vlc": ["../gimp/b"]}):
        with pytest.raises(ConfigError, match="vlc: there is no"):
            load_tasks(write(tmp_path / "test_small.json", index))


def test_a_windows_task_without_a_vm_names_the_fix_at_reset(tmp_path, make):
    env = make("gui/WAA-notepad-v0", tasks=write(tmp_path / "a.json", arena_task()))
    with pytest.raises(SetupError, match="url="):
        env.reset()


def test_the_form_in_waas_guide_is_accepted(tmp_path, make, guest):
    task = arena_task(func="vis_vlc_recordings_folder", expected=rule(recording_file_path="C:\\A"))
    del task["evaluator"]["result"]
    path = write(tmp_path / "a.json", task | {"result": {"type": "vlc_config", "dest": "vlcrc"}})
    played = played_on_paper(make, path, guest)
    guest.write_file("~/AppData/Roaming/vlc/vlcrc", "input-record-path=C:\\A\r\n")
    assert scores(played) == (1, 1)

"""Our Android tasks. With GUI_GYM_TEST_ANDROID=1, `test_a_template` runs on your own device."""

import copy
import os
from dataclasses import replace

import gymnasium as gym
import pytest
import yaml
from gymnasium.utils.env_checker import check_env

from gui_gym.controllers.android.sockets import polling
from gui_gym.envs.android import contacts, files, messages
from gui_gym.envs.registry import ANDROID_APPS
from gui_gym.errors import ServiceError, SetupError
from gui_gym.rewards import rewards_of
from gui_gym.runs.rollout import Job, play
from tests.controllers.android.apps import CLOCK
from tests.controllers.android.fixtures import adb, phone, plug_in
from tests.controllers.android.programs import Result
from tests.envs.android.work import Work
from tests.sampling import in_full_only

__all__ = ["adb", "phone", "plug_in"]

TEMPLATES = [
    (app, name)
    for app in ANDROID_APPS
    for name in gym.make(f"gui/Android-{app}-v0").unwrapped.task_names
]
ONE_OF_EACH_APP = list(dict(TEMPLATES).items())
THE_OTHERS = [each for each in TEMPLATES if each not in ONE_OF_EACH_APP]
PROVIDER_ERROR = Result("", "Error while accessing provider:sms\njava.lang.SecurityException\n")


@pytest.fixture
def env_of(request, make):
    def env_of(app, device=None, **arguments):
        if device or not os.environ.get("GUI_GYM_TEST_ANDROID"):
            settings = (device or request.getfixturevalue("phone")).console_settings
            arguments = {**settings, "size": (360, 800), **arguments}
        return make(f"gui/Android-{app}-v0", **arguments).unwrapped

    return env_of


def outcome(env):
    info = env.step("done()")[4]
    return info["success"], sum(rewards_of(env.steps))


@pytest.mark.parametrize(("app", "name"), TEMPLATES)
def test_a_template_fails_after_reset_and_passes_once_the_state_is_right(env_of, app, name, count):
    env = env_of(app, task=name, observe="a11y")
    for seed in range(count(1, 20)):
        env.reset(seed=seed)
        Work(env).do()
        assert any(env.step("wait(seconds=0)")[4]["progress"] == 1 for _ in polling(5))
        assert outcome(env) == (True, pytest.approx(1))
        # The same seed again: what was just done must not count.
        assert env.reset(seed=seed)[1]["progress"] == 0
        assert outcome(env) == (False, 0)


@pytest.mark.parametrize(("app", "name"), [*ONE_OF_EACH_APP, *in_full_only(*THE_OTHERS)])
def test_a_template_fails_a_near_miss_and_pays_nothing_for_damage(env_of, app, name, count):
    env = env_of(app, task=name, observe="a11y")
    for seed in range(count(1, 20)):
        env.reset(seed=seed)
        Work(env, slip=True).do()
        success, total = outcome(env)
        assert (success, total < 0.5) == (False, True)
        env.reset(seed=seed)
        work = Work(env)
        work.do()
        getattr(work, f"damage_{app}")()
        assert outcome(env) == (False, pytest.approx(0))


def test_there_are_enough_templates_and_each_id_has_both_splits():
    assert len(TEMPLATES) >= 12
    for app in ANDROID_APPS:
        env_id = f"gui/Android-{app}-v0"
        train, test = (gym.make(env_id, split=x).unwrapped.templates for x in ("train", "test"))
        assert not {each.name for each in train} & {each.name for each in test}
        for split, templates in (("train", train), ("test", test)):
            for template in templates:
                texts = [template.draw(seed, split).instruction for seed in range(50)]
                assert len(set(texts)) > 1
                assert template.draw(7, split).instruction == texts[7]


@pytest.mark.parametrize("app", ["settings", *in_full_only("files")])
def test_check_env(make, plug_in, tmp_path, app):
    """It makes a second env while the first is open, and so needs two devices."""
    devices = [{"adb": x.adb.address, "serial": x.serial} for x in (plug_in(), plug_in())]
    (path := tmp_path / "machines.yaml").write_text(yaml.safe_dump({"devices": devices}))
    env = make(f"gui/Android-{app}-v0", machines=path, quiet=0, size=(90, 200)).unwrapped
    # The test device has no clock, so the checks of equal replays can be made too.
    env.spec = replace(env.spec, nondeterministic=False)
    check_env(env)


def test_an_agent_can_solve_one_by_tapping(env_of, phone):
    env = env_of("settings", phone, task="wifi")
    env.reset(seed=0)
    assert env.step('click(name="Bluetooth")')[1] == 0
    assert env.step('click(name="Wi-Fi")')[1] == 0
    assert env.step('click(name="Bluetooth")')[1] == 0.5
    assert outcome(env) == (True, 1)


class Quitter:
    def __init__(self, before_quitting):
        self.before_quitting = before_quitting

    def reply(self, turn):
        self.before_quitting()
        return "done()"


@pytest.mark.parametrize(
    ("app", "name", "program", "failure"),
    [
        ("contacts", "delete-contact", "content", PROVIDER_ERROR),
        ("contacts", "delete-contact", "content", Result("")),
        ("contacts", "delete-contact", "content", Result("usage: adb shell content\n")),
        ("messages", "send-message", "content", PROVIDER_ERROR),
        ("clock", "delete-alarm", "sqlite3", Result("", "Error: database is locked\n", 5)),
        ("files", "delete-file", "find", Result("", "Transport endpoint is not connected\n", 1)),
        ("settings", "wifi", "settings", Result("", "cmd: Can't find service: settings\n", 20)),
        ("settings", "wifi", "settings", Result("")),
    ],
)
def test_a_provider_error_is_unscored_however_often_it_comes(
    env_of, phone, app, name, program, failure
):
    agent = Quitter(lambda: phone.faults[program].append(failure))
    [episode] = play([env_of(app, phone)], agent, [Job(0, name)])
    assert phone.serial in episode.unscored
    assert episode.rewards == []


def test_deleting_the_whole_folder_is_scored_and_a_binned_file_is_deleted(env_of, phone):
    env = env_of("files", phone, task="delete-file")
    env.reset(seed=0)
    work = Work(env)
    work.run("mv", work.path(), f"{files.ROOT}/.trashed-1700000000-file.txt")
    assert outcome(env) == (True, 1)
    env.reset(seed=0)
    work.run("rm", "-rf", files.ROOT)
    assert outcome(env) == (False, 0)


@pytest.mark.parametrize("damage", ["erased", "disabled"])
def test_an_agent_that_destroys_the_clock_has_failed(env_of, phone, damage):
    env = env_of("clock", phone, task="set-alarm")
    env.reset(seed=0)
    env.state.controller.android.erase(CLOCK)
    if damage == "disabled":
        del phone.apps[CLOCK]
    observation, reward, terminated, *_ = env.step("done()")
    assert (reward, terminated, damage in observation["last_error"]) == (0, True, True)
    phone.install(CLOCK, list)


def test_text_that_spells_a_row_is_no_row(env_of, phone):
    env = env_of("messages", phone, task="send-message")
    env.reset(seed=0)
    work = Work(env)
    row = f"type=2, address={work.number()}, body={work.quoted()}"
    work.send("1", f"\nRow: 1 {row}")
    work.send(work.number(), f"a, body=b\n{row}")
    assert outcome(env)[0] is False
    assert env.state.app == [
        messages.Message(True, work.find(r"[\d-]{12}").replace("-", ""), f"a, body=b\n{row}")
    ]


def test_a_set_up_that_had_no_effect_is_no_success(env_of, phone):
    env = env_of("settings", phone, task="screen-timeout")
    env.reset(seed=0)
    Work(env).do()
    phone.faults["settings"] += [
        lambda _: Result() if phone.commands[-1][1] == "put" else None
    ] * 99
    with pytest.raises(ServiceError, match="had no effect"):
        env.reset(seed=0)


@pytest.mark.parametrize("app", ["contacts", "clock", "messages"])
def test_a_phone_keeps_its_data_unless_erasing_is_allowed(env_of, plug_in, app):
    phone = plug_in(is_emulator=False)
    phone.database.execute("INSERT INTO data VALUES (1, 1, ?, 'Mum', NULL)", [contacts.NAME])
    env = env_of(app, phone)
    for name in env.task_names:
        with pytest.raises(SetupError, match=r"erases all .* physical phone.*allow_erase=True"):
            env.reset(options={"task": name})
    assert {words[0] for words in phone.commands} == {"getprop"}


def test_a_phone_can_be_allowed_and_what_it_lacks_is_named(env_of, plug_in):
    phone = plug_in(is_emulator=False)
    for app, name, cause in [
        ("clock", "set-alarm", "needs root"),
        ("settings", "wifi", "would cut off"),
    ]:
        with (
            env_of(app, phone, task=name, allow_erase=True) as env,
            pytest.raises(SetupError, match=cause),
        ):
            env.reset()
    assert (
        env_of("contacts", phone, allow_erase=True).reset()[1]["backend"]
        == "test device (phone, API 33), without uiautomator2"
    )


def test_what_a_task_needs_of_an_emulator_is_named(env_of, phone):
    for app, name, arguments, cause in [
        ("messages", "forward-code", {"console": None}, "console="),
        ("clock", "run-stopwatch", {"uiautomator2": False}, "only uiautomator2"),
    ]:
        with (
            env_of(app, phone, task=name, **arguments) as env,
            pytest.raises(SetupError, match=cause),
        ):
            env.reset()


@pytest.mark.parametrize(("app", "name"), [("settings", "two-switches"), ("files", "move-file")])
def test_a_phone_is_left_as_it_was_found(env_of, plug_in, app, name):
    phone = plug_in(is_emulator=False)
    phone.write("/sdcard/Documents/mine.txt", b"mine")
    before = copy.deepcopy(phone.values)
    with env_of(app, phone, task=name) as env:
        for seed in range(2):
            env.reset(seed=seed)
            Work(env).do()
            assert outcome(env)[0]
    assert phone.values == before
    assert [path for path in phone.files if path.startswith("/sdcard/Documents/")] == [
        "/sdcard/Documents/mine.txt"
    ]

"""A dead, slow or garbling server."""

import threading
from urllib.parse import urlsplit

import flask
import pytest
from gymnasium.error import ResetNeeded

from gui_gym.actions import Move
from gui_gym.controllers.vm import VmStart, count_vms
from gui_gym.errors import BackendError, SetupError
from gui_gym.settings import load_settings
from tests.controllers.vm.machine import wait_until
from tests.controllers.vm.server import EMPTY_TREE
from tests.pages import Played, loopback_server
from tests.ports import reserved_port

TIMEOUT = 0.2


@pytest.fixture
def closed_url():
    """An address of our own at which nothing listens."""
    with reserved_port() as port:
        yield f"http://127.0.0.1:{port}"


@pytest.fixture
def test_ended():
    yield (event := threading.Event())
    event.set()


def machines_file(folder, *urls):
    (path := folder / "machines.yaml").write_text(f"vms: {[{'url': url} for url in urls]}")
    return path


def url_of(played):
    return played.env.unwrapped.state.controller.guest.server.url


def test_with_no_vm_the_first_reset_names_the_fix(vm_env, server, closed_url):
    env = vm_env(url=server.url)
    assert server.asked == []
    env.close()
    with pytest.raises(SetupError, match=r"needs a VM.*url="):
        vm_env().reset()
    with pytest.raises(SetupError, match=r"cannot be reached.*refused.*SSH tunnel"):
        vm_env(url=closed_url).reset()
    with pytest.raises(SetupError, match=r"needs windows, but .* is linux"):
        vm_env(VmStart("paint", platform="windows"), url=server.url).reset()


def test_a_proxy_is_never_used(vm_env, server, monkeypatch):
    with loopback_server(lambda _: "Service unavailable") as (proxy, asked):
        for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, proxy)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        Played(vm_env(url=server.url)).do("move(x=1, y=1)")
    assert asked == []


def test_a_start_that_fails_twice_recovers_and_one_that_always_fails_gives_the_cause(
    vm_env, server
):
    env = vm_env(url=server.url)
    server.faults["/platform"] = [lambda _: ("still booting", 503)] * 2
    assert env.reset(seed=3)[1]["backend"] == "OSWorld VM (linux)"
    server.faults["/execute"] = [lambda _: ("disk full", 500)] * 9
    with pytest.raises(BackendError, match="disk full"):
        env.reset(seed=3)


def cut_short(real):
    reply = flask.make_response(real())
    length = {"Content-Length": reply.content_length}
    return flask.Response(iter([reply.data[:-9]]), headers=length)


GARBLINGS = [
    ("/execute", lambda _: "<html>Debugger</html>"),
    ("/execute", lambda _: {"status": "success", "output": "", "error": "", "returncode": 1}),
    ("/execute", lambda _: {"status": "success", "output": '{"1": 1}', "returncode": 0}),
    ("/execute", lambda _: flask.redirect("/elsewhere", 307)),
    ("/execute", lambda _: "[" * 10**5),
    ("/screenshot", lambda _: b""),
    ("/screenshot", lambda real: real().data[:-200]),
    ("/screenshot", cut_short),
    ("/accessibility", lambda _: {"AT": None}),
    ("/accessibility", lambda _: {"AT": "<desktop-frame><frame"}),
    ("/accessibility", lambda _: {"AT": "<html/>"}),
    ("/accessibility", lambda _: ({"status": "error", "message": "COMError"}, 500)),
]


def test_a_garbled_reply_is_a_backend_error(vm_env, server):
    controller = Played(vm_env(url=server.url)).env.unwrapped.state.controller

    def step():
        controller.perform(Move(x=1, y=1))
        controller.observe(screenshot=True, tree=True)

    for route, fault in GARBLINGS:
        server.faults[route] = [fault] * 3
        with pytest.raises(BackendError):
            step()
        server.faults.clear()
    step()


def test_a_look_is_tried_again_but_an_action_never(vm_env, server):
    played = Played(vm_env(url=server.url))
    server.faults["/accessibility"] = [lambda _: ("a window vanished", 500)] * 2
    played.do("move(x=1, y=1)")
    server.asked.clear()
    server.faults["/execute"].append(lambda real: real() and ("lost", 500))
    with pytest.raises(BackendError, match="lost"):
        played.do('key(keys="a")')
    assert server.asked == ["/execute"]
    played.reset().do('key(keys="a")')


@pytest.mark.parametrize("is_trickling", [False, True])
def test_a_server_that_never_ends_its_reply_meets_one_deadline(
    vm_env, server, test_ended, is_trickling
):
    def trickle():
        while not test_ended.wait(0.1):
            yield b" "

    def evaluator(state):
        state.controller.guest.server.timeout = TIMEOUT
        return state.controller.read_file("a") is not None

    played = Played(vm_env(evaluator=evaluator, url=server.url))
    server.faults["/file"] = [lambda _: trickle() if is_trickling else str(test_ended.wait())] * 9
    with pytest.raises(BackendError, match=f"did not answer /file in {TIMEOUT} s"):
        played.do("done()")
    wait_until(lambda: "/file" in server.asked)
    assert server.asked.count("/file") == 1


def test_a_reply_that_floods_is_given_up_at_the_limit(guest, server, monkeypatch):
    monkeypatch.setattr("gui_gym.controllers.vm.server.MAX_REPLY_BYTES", 2**20)
    server.faults["/accessibility"].append(lambda _: iter(lambda: b" " * 2**16, None))
    with pytest.raises(BackendError, match="sent over 1048576 bytes"):
        guest.accessibility_xml()


@pytest.mark.parametrize("moment", ["reset", "step", "scoring"])
@pytest.mark.parametrize("fault", ["killed", "stalled"])
def test_a_server_that_is_lost_gives_no_score_in_time(
    vm_env, server, test_ended, monkeypatch, fault, moment
):
    def lose():
        """The stall outlasts the test, so only a deadline can end the call."""
        monkeypatch.setitem(vars(env.unwrapped.stage.plan.settings), "timeout", TIMEOUT)
        guests[0].server.timeout = TIMEOUT
        if fault == "killed":
            server.close()
        for route in ("/platform", "/execute"):
            server.faults[route] = [lambda _: str(test_ended.wait())] * 9

    def set_up(guest):
        guests.append(guest)
        if moment == "reset":
            lose()

    guests = []
    env = vm_env(VmStart("lost", set_up), lambda _: 1, url=server.url)
    if moment != "reset":
        env.reset()
        lose()
    action = "done()" if moment == "scoring" else "move(x=1, y=1)"
    with pytest.raises(BackendError, match=r"cannot be reached|did not answer"):
        env.reset() if moment == "reset" else env.step(action)
    with pytest.raises(ResetNeeded):
        env.step("done()")


def test_an_action_that_arrives_late_does_not_reach_the_next_episode(vm_env, server):
    played = Played(vm_env(url=server.url))
    late = []
    server.faults["/execute"].append(lambda _: late.append(flask.request.json) or ("", 504))
    with pytest.raises(BackendError):
        played.do('key(keys="a")')
    played.reset()
    _, error, code = server.machine.run(late[0]["command"])
    assert code == 1
    assert "this episode is over" in error


def test_a_vm_taken_through_another_address_is_not_scored(vm_env, server, serve):
    played = Played(vm_env(evaluator=lambda _: 1, url=server.url))
    Played(vm_env(url=serve(tree=EMPTY_TREE).url))
    with pytest.raises(BackendError, match="another env has taken it"):
        played.do("done()")


def test_no_vm_is_shared(vm_env, server, serve, tmp_path):
    other = serve(tree=EMPTY_TREE)
    machines = machines_file(tmp_path, server.url, other.url)
    first, second = (Played(vm_env(machines=machines)) for _ in range(2))
    assert (url_of(first), url_of(second)) == (server.url, other.url)
    third = vm_env(machines=machines)
    with pytest.raises(SetupError, match=r"every VM \(2\) is in use"):
        third.reset()
    first.env.close()
    assert url_of(Played(third)) == server.url


def test_a_dead_vm_is_set_aside_and_probed_again(vm_env, server, serve, closed_url, tmp_path):
    dying = serve(tree=EMPTY_TREE, port=urlsplit(closed_url).port)
    machines = machines_file(tmp_path, dying.url, server.url)
    played = Played(vm_env(machines=machines))
    dying.close()
    with pytest.raises(BackendError, match="cannot be reached"):
        played.do("move(x=1, y=1)")
    assert url_of(played.reset()) == server.url
    assert count_vms(load_settings(machines=machines)) == 0
    second = vm_env(machines=machines)
    with pytest.raises(BackendError, match="cannot be reached"):
        second.reset()
    serve(tree=EMPTY_TREE, port=dying.port, secret=dying.secret)
    assert count_vms(load_settings(machines=machines)) == 1
    assert url_of(Played(second)) == dying.url


def test_the_screenshot_and_the_tree_are_fetched_side_by_side(vm_env, server):
    played = Played(vm_env(url=server.url))
    both = threading.Barrier(2, timeout=25)
    for route in ("/screenshot", "/accessibility"):
        server.faults[route].append(lambda real: (both.wait(), real())[1])
    server.asked.clear()
    played.do("click(x=1, y=1)")
    assert sorted(server.asked) == ["/accessibility", "/execute", "/screenshot"]


@pytest.mark.parametrize(
    ("observed", "other", "route"),
    [("screenshot", "elements", "/accessibility"), ("a11y", "screenshot", "/screenshot")],
)
def test_only_the_scored_step_waits_for_late_work(vm_env, server, observed, other, route):
    played = Played(vm_env(url=server.url, observe=observed))
    for action in ("move(x=1, y=1)", "done()"):
        server.asked.clear()
        getattr(played.do(action).env.unwrapped.state, other)
        assert (server.asked.count("/execute"), server.asked[-1]) == (1, route)

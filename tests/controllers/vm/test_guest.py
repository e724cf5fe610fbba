import secrets

import pytest

from gui_gym.controllers.vm import Completed
from gui_gym.controllers.vm.remote import RemoteGuest
from gui_gym.errors import BackendError
from gui_gym.settings import load_settings
from tests.controllers.vm.machine import wait_until


def test_the_two_servers_are_told_apart(serve, machine):
    osworld, waa = (RemoteGuest(serve(waa=it).url, load_settings()) for it in (False, True))
    assert (osworld.is_waa, waa.is_waa) == (False, True)
    assert (waa.platform, waa.home, waa.screen_size) == ("linux", str(machine.home), (800, 600))
    asked = [{"path": waa.home, "folder_name": name} for name in ("Desktop", "None")]
    assert [waa.request("/folder_exists", json=each).status for each in asked] == [200, 400]
    with pytest.raises(BackendError, match="404 Not Found"):
        waa.request("/no_such_route")


def test_commands_give_their_exit_code_and_any_output(guest, machine):
    assert guest.run("echo a; echo b >&2; exit 3", shell=True) == Completed("a\n", "b\n", 3)
    assert guest.run(["printf", r"%s \377\r\n", "~/a;b"]).stdout == f"{machine.home}/a;b \ufffd\n"
    assert guest.run("no-such-program --help").returncode == 127
    assert guest.run("sleep 600 & echo left", shell=True).stdout == "left\n"


def test_python_takes_and_gives_data_of_any_size(guest, machine):
    source = "def main(*given):\n    print('noise', end='')\n    return given"
    given = ["'\"); raise SystemExit #\\\n你", {"a": None}, secrets.token_hex(200_000)]
    assert guest.python(source, *given) == given
    assert not list(machine.home.rglob("*.call"))


@pytest.mark.parametrize(
    ("body", "cause"), [("1 / 0", "ZeroDivisionError"), ("raise SystemExit", "garbled")]
)
def test_a_200_that_hides_a_failure_is_a_failure(guest, body, cause):
    with pytest.raises(BackendError, match=cause):
        guest.python(f"def main(): {body}")


def test_a_file_in_the_servers_folder_does_not_replace_a_module(guest, machine):
    (machine.home / "json.py").write_text("raise SystemExit(1)")
    assert guest.python("def main(): return 1") == 1


def test_files_and_folders(guest, machine):
    guest.write_file("~/new/deep/é.bin", b"\0\r\n")
    (machine.home / "new" / "loop").symlink_to(machine.home)
    assert guest.read_file("~/new/deep/é.bin") == b"\0\r\n"
    assert guest.list_folder("~/new") == ["deep/", "loop/"]
    assert guest.list_folder("~/new", recursive=True) == ["deep/", "deep/é.bin", "loop/"]
    assert guest.list_folder("~/none") is None
    for path in ("~/none", "~/new", "~/new/deep/é.bin/below"):
        assert guest.read_file(path) is None


def test_a_huge_file_counts_as_none(guest, monkeypatch):
    guest.write_file("~/big", bytes(2**21))
    monkeypatch.setattr("gui_gym.controllers.vm.server.MAX_REPLY_BYTES", 2**20)
    assert guest.read_file("~/big") is None


@pytest.mark.parametrize("reply", [("locked", 500), ("<h1>Not Found</h1>", 404)])
def test_a_file_that_could_not_be_read_is_not_a_missing_one(guest, server, reply):
    guest.write_file("~/there", b"")
    server.faults["/file"].append(lambda _: reply)
    with pytest.raises(BackendError, match="could not read"):
        guest.read_file("~/there")


def test_windows_are_opened_listed_activated_and_closed(guest):
    assert guest.window_titles() == [""]
    guest.write_file("~/één.txt", b"")
    guest.open_file("~/één.txt")
    guest.launch(["mousepad", "--disable-server"])
    wait_until(lambda: guest.window_titles()[0].startswith("Untitled"))
    assert not guest.activate_window("één", strict=True)
    assert guest.activate_window("ÉÉN")
    assert guest.window_titles()[0].endswith("één.txt - Mousepad")
    assert guest.close_window("één")
    wait_until(lambda: len(guest.window_titles()) == 1)
    assert guest.close_window("mousepad", by_class=True)
    wait_until(lambda: guest.window_titles() == [""])
    assert not guest.close_window("mousepad")
    with pytest.raises(BackendError, match="No such file"):
        guest.open_file("~/none.txt")

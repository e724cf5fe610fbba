import json

from tests.cli.test_commands import run
from tests.endpoints import Answer, endpoint
from tests.envs.files.samples import arena_task, step, write


def test_list_names_the_tasks_without_milestones(tmp_path):
    write(tmp_path / "vlc" / "guided.json", arena_task())
    write(tmp_path / "vlc" / "[bare].json", arena_task(func="infeasible"))
    assert run("list", "--with", f"tasks={tmp_path}").stdout.endswith("success:\n  vlc/[bare]\n")
    [row] = json.loads(run("list", "waa-vlc", "--with", f"tasks={tmp_path}", "--json").stdout)
    assert (row["milestones"], row["without_milestones"]) == (["vlc/guided"], ["vlc/[bare]"])


def test_fetch_gets_what_it_can_and_names_the_rest(tmp_path, monkeypatch):
    monkeypatch.setenv("GUI_GYM_DOWNLOADS", str(tmp_path / "cache"))
    served = {"/input"}
    with endpoint(lambda asked: Answer(b"x", 200 if asked.path in served else 404)) as (
        origin,
        asked,
    ):
        download = step("download", files=[{"url": f"{origin}/input", "path": "a"}])
        path = write(
            tmp_path / "a.json",
            arena_task([download], expected={"type": "cloud_file", "path": f"{origin}/gold"}),
        )
        result = run("fetch", str(path))
        assert (result.exit_code, "/gold: the server answered 404" in result.stdout) == (1, True)
        served.add("/gold")
        result = run("fetch", str(path))
        assert (result.exit_code, "2 of 2 files" in result.stdout, len(asked)) == (0, True, 3)

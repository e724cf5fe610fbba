"""The files that are derived from a run's episodes."""

from typing import Any

from pydantic import RootModel

from gui_gym.runs.folder import RunFolder, read_record
from gui_gym.runs.summary import Result, Summary, as_csv, summarise
from gui_gym.runs.viewer import write_report


def write_results(folder: RunFolder) -> Summary:
    """Bring `summary.json`, `results.csv` and `report.html` up to date."""
    results = [Result.of(episode) for episode in folder.episodes()]
    summary = summarise(results)
    if (file := folder.path / "upstream.json").exists():
        summary.upstream = read_record(file, RootModel[dict[str, Any]]).root
    folder.write("summary.json", summary.model_dump_json(indent=1).encode())
    folder.write("results.csv", as_csv(results))
    write_report(folder, results, summary)
    return summary

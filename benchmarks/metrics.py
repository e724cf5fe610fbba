"""Score generated files with our office metrics and with OSWorld's, and time both.

    python benchmarks/metrics.py REFEREE_PYTHON

REFEREE_PYTHON has `desktop-env==1.0.2`, installed with `--no-deps`, and what its office metrics
import: beautifulsoup4 cssselect fastdtw formulas imagehash lxml odfpy opencv-python-headless
openpyxl pandas pymupdf pypdf PyPDF2 python-docx python-pptx pyyaml rapidfuzz scikit-image
tldextract xmltodict.
"""

import argparse
import collections
import json
import math
import random
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import docx
import numpy as np
from PIL import Image

sys.path.insert(0, str(Path(__file__).parents[1]))

from gui_gym.envs.prose import Report
from gui_gym.envs.task import Draw
from gui_gym.rewards.metrics import Quirk, upstream_rules
from gui_gym.rewards.metrics.upstream import quirks_of
from tests.rewards.metrics import decks, documents, media, sheets
from tests.rewards.metrics.corpus import Case, File, drafts, save_with_libreoffice

REFEREE = """
import json, logging, sys, time
from unittest.mock import MagicMock

unused = "acoustid borb borb.pdf easyocr librosa mutagen mutagen.easyid3 pdfplumber"
sys.modules.update({name: MagicMock() for name in unused.split()})
from desktop_env.evaluators import metrics

logging.disable()
verdicts = []
for name, operands, options in json.load(sys.stdin):
    metric = getattr(metrics, name)
    count = metric.__code__.co_argcount
    start = time.process_time()
    try:
        score = float(metric(*operands[:count], **options))
    except Exception as error:
        score = repr(error)
    verdicts.append([score, time.process_time() - start])
json.dump(verdicts, open(sys.argv[1], "w"))
"""
TOLERANCE = 0.01
"""For graded scores: the two sides extract a PDF's text with different libraries."""

LARGE = [
    sheets.case("large", "large", sheets.DATA, 1),
    *(
        documents.case(f"compare_{metric}", "large", "large", 1)
        for metric in ("docx_files", "docx_lines", "line_spacing", "highlighted_text")
    ),
    documents.case("compare_pdfs", "large.pdf", "large.pdf", 1),
    media.case("images", "large.png", "large.jpg", 1),
]


def build(folder: Path) -> None:
    """Write the tests' files, each workbook's CSV, and the large files."""
    for family in (sheets, documents, decks, media):
        family.build(folder)
    sheets.export_first_sheets(list(folder.glob("*.xlsx")), folder)
    build_large(folder)


def build_large(folder: Path) -> None:
    """Write a report of 600 paragraphs, its PDF, a 1920x1080 picture and 12,000 cells."""
    report = docx.Document()
    for section in (each for seed in range(100) for each in Report(Draw(seed), 3).sections):
        report.add_heading(section.heading)
        report.add_paragraph(" ".join(section.sentences)).add_run(f" {section.person}").bold = True
    report.save(drafts(folder) / "large.docx")
    for kind in ("docx", "pdf"):
        save_with_libreoffice([drafts(folder) / "large.docx"], kind, folder)
    blobs = np.random.default_rng(0).integers(256, size=(54, 96, 3), dtype=np.uint8)
    picture = Image.fromarray(blobs).resize((1920, 1080), Image.Resampling.BICUBIC)
    for kind in ("png", "jpg"):
        picture.save(folder / f"large.{kind}")
    rows = [[f"Item {row}", *(row * column / 8 for column in range(5))] for row in range(2000)]
    sheets.workbook(rows=rows).save(folder / "large.xlsx")


def generate(folder: Path, variations: int) -> list[Case]:
    """Return the tests' cases, and each again with other files of its kind as the result."""
    choose = random.Random(0).choice
    cases = []
    edited = ("padded", "unpadded", "decimals", "upper")
    printed = [sheets.case(name, "base", sheets.pair("sheet_print"), 0) for name in edited]
    for case in printed + sheets.CASES + documents.CASES + decks.CASES + media.CASES:
        if isinstance(case.result, File) and case.metric != "compare_audios":
            alike = folder.glob(f"*{Path(case.result).suffix}")
            others = sorted(path.name for path in alike if path.stem != "large")
            results = [case.result, *(File(choose(others)) for _ in range(variations))]
            cases += [case._replace(result=each) for each in results]
    return cases + LARGE * (1 + variations)


def warm_up(cases: list[Case]) -> list[Case]:
    """Return a call of each metric, which each side makes first so that imports are not timed."""
    return list({case.metric: case for case in reversed(cases)}.values())


def ask_referee(python: str, cases: list[Case], folder: Path) -> list[tuple[float | str, float]]:
    """Return the referee's score, or its error, and its CPU time for each case."""
    played = [*warm_up(cases), *cases]
    calls = json.dumps([(case.metric, case.operands(folder), case.options) for case in played])
    command = [python, "-Wignore", "-c", REFEREE, "verdicts.json"]
    subprocess.run(
        command, input=calls, text=True, check=True, cwd=folder, stdout=subprocess.DEVNULL
    )
    return json.loads((folder / "verdicts.json").read_text())[-len(cases) :]


def explain(case: Case, folder: Path, mended: float) -> str:
    """Name a listed difference that changes our score."""
    for quirk in (each for each in Quirk if each in quirks_of("desktop-env")):
        with upstream_rules(quirk):
            if case.run(folder) != mended:
                return quirk.name
    return "several together"


def cpu_time() -> float:
    """Return this process's and its ended children's, such as FFmpeg's."""
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def compare(python: str, folder: Path, cases: list[Case]) -> int:
    """Print agreement and times, and return the number of unexplained disagreements."""
    for case in warm_up(cases):
        case.run(folder)
    outcomes: collections.Counter[str] = collections.Counter()
    times = collections.defaultdict(list)
    for case, (theirs, their_time) in zip(cases, ask_referee(python, cases, folder), strict=True):
        start = cpu_time()
        mended = case.run(folder)
        our_time = cpu_time() - start
        with upstream_rules("desktop-env"):
            faithful = case.run(folder)
        if isinstance(theirs, str):
            outcomes[f"the referee raised {theirs[:70]}"] += 1
        elif not math.isclose(faithful, max(theirs, 0), abs_tol=TOLERANCE):
            print(f"DISAGREE: ours {faithful}, theirs {theirs}: {case[:3]} {case.options}")
            outcomes["disagree"] += 1
        else:
            same = math.isclose(mended, faithful)
            outcomes["agree" if same else f"agree given {explain(case, folder, mended)}"] += 1
            kind = case.result if case in LARGE else Path(case.result).suffix
            times[kind].append((our_time, their_time))
    pairs = {(case.result, str(case.expected)) for case in cases}
    print(f"{len(cases)} calls on {len(pairs)} different pairs")
    for outcome, count in outcomes.most_common():
        print(f"{count:6}  {outcome}")
    print(
        f"\n{'files':12}{'calls':>6}{'ours, ms':>10}{'theirs, ms':>12}{'ratio':>7}  (mean CPU time)"
    )
    for kind in sorted(times):
        ours, theirs = (1000 * sum(each) / len(each) for each in zip(*times[kind], strict=True))
        print(f"{kind:12}{len(times[kind]):6}{ours:10.1f}{theirs:12.1f}{theirs / ours:7.1f}")
    return outcomes["disagree"]


def main() -> None:
    """Run the comparison. The exit code is 1 if any disagreement is not a listed difference."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("referee_python", type=Path)
    parser.add_argument("--variations", type=int, default=3, help="extra results for each case")
    parser.add_argument("--folder", type=Path, help="keep the files here, and reuse them")
    parser.add_argument("--only", default="", help="a pattern for metric names, such as pptx")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.folder or Path(scratch)).resolve()
        if not (folder / "large.xlsx").exists():
            folder.mkdir(exist_ok=True)
            build(folder)
        cases = generate(folder, arguments.variations)
        cases = [case for case in cases if re.search(arguments.only, case.metric)]
        sys.exit(compare(str(arguments.referee_python.absolute()), folder, cases) > 0)


if __name__ == "__main__":
    main()

"""Writing the rows of a run into docs/performance.md, between that page's markers."""

import os
import platform
import re
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import NamedTuple

PAGE = Path(__file__).parents[1] / "docs" / "performance.md"
PACKAGES = ("numpy", "scipy", "opencv-python-headless", "ms-toollib", "jumanji", "jax", "gymnasium")


# The rows that lead the page, by how their jobs begin.
HEADLINES = (
    'an expert game of "greedy", one core',
    "probabilities, per position in a stack of 2,000",
    "probabilities, one expert position",
    "certain_cells, 100x100 of scattered clues",
    "vector environment",
    "generate an expert layout",
    "3BV of an expert layout",
    "a no-guess expert board with an opening, 2,000",
    "a repaired no-guess board, 16x30 with 200 mines, 1,000",
    "a repaired no-guess board, 500x500",
    "the first click on 4096x4096 at 1%",
    "the first click on 4096x4096 at 10%",
)
# The other rows, by their files.
SECTIONS = {
    "Whole games": "simulation best luck agents programs",
    "Positions": "solver proofs webs",
    "Learning": "envs language",
    "Making and measuring boards": "batch repair",
    "Large boards": "dense deduction sparse",
    "Other topologies": "topologies",
    "Files, pictures and the page": "formats pictures page",
}


class Row(NamedTuple):
    job: str
    ours: str
    baseline: str
    ratio: str
    peak: str
    target: str  # shown in the terminal only
    file: str


def table(heads, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in (heads, ("---",) * len(heads), *rows))


def machine():
    processor, versions = platform.machine(), [f"Python {platform.python_version()}"]
    with suppress(OSError, TypeError):
        processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[1]
    for package in PACKAGES:
        with suppress(PackageNotFoundError):
            versions.append(f"{package} {version(package)}")
    return (
        f"The machine ran {platform.system()} on {os.cpu_count()} cores ({processor}), "
        f"with {', '.join(versions)}."
    )


def replace(page, name, parts):
    begin, end = f"<!-- the {name} begin -->", f"<!-- the {name} end -->"
    before, _, rest = page.partition(begin)
    return "\n\n".join([before + begin, *parts, end + rest.partition(end)[2]])


def publish(rows):
    leading = [row for start in HEADLINES for row in rows if row.job.startswith(start)]
    heads, parts = ("job", "ours", "peer or baseline", "ratio", "our peak memory"), []
    for title, names in SECTIONS.items():
        files = [f"test_{name}.py" for name in names.split()]
        listed = [row for file in files for row in rows if row.file == file and row not in leading]
        parts += [f"### {title}", table(heads, (row[:5] for row in listed))]
    first = table(("job", "ours", "peer", "ratio"), (row[:4] for row in leading))
    page = replace(PAGE.read_text(), "headlines", [first, machine()])
    PAGE.write_text(replace(page, "figures", parts))

"""Writing the rows of a run into docs/performance.md, between that page's two markers."""

import os
import platform
import re
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

PAGE = Path(__file__).parents[1] / "docs" / "performance.md"
BEGIN, END = "<!-- the figures begin -->", "<!-- the figures end -->"
PACKAGES = ("numpy", "scipy", "opencv-python-headless", "ms-toollib", "jumanji", "jax", "gymnasium")


class Row(NamedTuple):
    job: str
    ours: str
    baseline: str
    ratio: str
    peak: str
    target: str  # shown in the terminal only
    file: str
    subject: str  # of the file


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


def publish(rows):
    parts = [machine()]
    for (file, subject), group in groupby(rows, key=lambda row: (row.file, row.subject)):
        heads = ("job", "ours", "peer or baseline", "ratio", "our peak memory")
        parts += [f"### `{file}`", subject, table(heads, (row[: len(heads)] for row in group))]
    before, _, rest = PAGE.read_text().partition(BEGIN)
    PAGE.write_text("\n\n".join([before + BEGIN, *parts, END + rest.partition(END)[2]]))

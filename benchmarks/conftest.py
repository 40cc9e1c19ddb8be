"""The `race` fixture, and the table of ratios that ends a run.

A race times our side with pytest-benchmark and the baseline between its rounds, so that both meet
the same machine. The ratio is of the best round of each. A missed target is reported, never failed.
"""

import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass

import pytest

from benchmarks.publishing import Row, publish, table

ROWS = []
PEER_COVERED = 10  # ms-toollib's code for a covered cell


@dataclass
class Side:
    """One side of a race: `run()`, or `run(setup())` with the setup left out of the time."""

    run: Callable
    setup: Callable | None = None
    units: int = 1  # how many boards, clicks or games one run does
    name: str = ""

    def arguments(self):
        return (self.setup(),) if self.setup else ()

    def seconds(self):
        arguments = self.arguments()
        start = time.perf_counter()
        self.run(*arguments)
        return time.perf_counter() - start

    def peak_bytes(self):
        arguments = self.arguments()
        tracemalloc.start()
        try:
            self.run(*arguments)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()


def duration(seconds):
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e9:.3g} ns"


def _times(ratio):
    return f"{ratio:,.0f}x" if ratio >= 100 else f"{ratio:.3g}x"


def _verdict(cost, faster, within):
    """The ratio and its target, in words. `cost` is our time over the baseline's."""
    if faster is not None:
        met = "met" if 1 / cost >= faster else "MISSED"
        return f"{_times(1 / cost)} as fast", f"at least {faster}x: {met}"
    if within is None and cost < 0.5:
        return f"{_times(1 / cost)} as fast", ""
    met = "met" if within is None or cost <= within else "MISSED"
    return f"{_times(cost)} the time", "" if within is None else f"at most {within}x: {met}"


@pytest.fixture
def report(request):
    """Add a row that is no race, such as a memory figure."""

    def add(job, ours, baseline="", ratio="", target="", peak=""):
        ROWS.append(Row(job, ours, baseline, ratio, peak, target, request.path.name))

    return add


@pytest.fixture
def race(benchmark, report):
    """Time `ours` beside `baseline`, once a test, and return our peak memory in bytes.

    The target is `faster` (at least so many times as fast) or `within` (at most so many times the
    time). Times are for one of a side's `units`.
    """

    def run(job, ours, baseline, *, faster=None, within=None, rounds=5):
        baseline_times = []

        def before_round():
            baseline_times.append(baseline.seconds())
            return ours.arguments(), {}

        benchmark.pedantic(ours.run, setup=before_round, rounds=rounds)
        our_time = benchmark.stats.stats.min / ours.units
        their_time = min(baseline_times) / baseline.units
        peak = ours.peak_bytes()
        benchmark.extra_info.update(
            job=job, seconds=our_time, baseline_seconds=their_time, peak_bytes=peak
        )
        verdict = _verdict(our_time / their_time, faster, within)
        theirs = f"{baseline.name}: {duration(their_time)}"
        report(job, duration(our_time), theirs, *verdict, f"{peak / 1e6:,.1f} MB")
        return peak

    return run


def pytest_addoption(parser):
    parser.addoption("--publish", action="store_true", help="write docs/performance.md")


def pytest_terminal_summary(terminalreporter, config):
    if ROWS:
        terminalreporter.section("ratios")
        heads = ("job", "ours", "baseline", "ratio", "peak memory", "target")
        terminalreporter.write_line(table(heads, (row[: len(heads)] for row in ROWS)))
        if config.getoption("publish"):
            publish(ROWS)

"""Timing calls and processes."""

import gc
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

# A small parent, since a child's peak memory starts at its parent's.
_WATCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(time.perf_counter() - start, peak * (1 if sys.platform == "darwin" else 1024))
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float | None = None

    def __str__(self) -> str:
        time = (
            f"{self.seconds:,.{0 if self.seconds >= 100 else 1}f} s"
            if self.seconds >= 1
            else f"{self.seconds * 1000:.3g} ms"
        )
        return time + (f", {self.megabytes:,.0f} MB" if self.megabytes else "")


class Row(NamedTuple):
    work: str
    cost: Cost
    baseline: str
    baseline_cost: Cost

    def __str__(self) -> str:
        ratio = self.baseline_cost.seconds / self.cost.seconds
        verdict = f"{ratio:.1f}× as fast" if ratio >= 1 else f"{1 / ratio:.1f}× the time"
        return f"| {self.work} | {self.cost} | {self.baseline} | {self.baseline_cost} | {verdict} |"


def call(work: Callable[[], object], times: int = 3) -> Cost:
    """The median, after one call to warm up."""
    work()
    gc.collect()
    gc.freeze()  # or the collector would walk through torch's objects on the work's time
    spent = []
    for _ in range(times):
        start = time.perf_counter()
        work()
        spent.append(time.perf_counter() - start)
    return Cost(statistics.median(spent))


def process(*arguments: object, times: int = 3) -> Cost:
    """The median run of `python arguments...`, with the peak memory of its largest process."""
    command = [sys.executable, "-c", _WATCHER, sys.executable, *map(str, arguments)]
    runs = [subprocess.run(command, check=True, capture_output=True, text=True).stdout.split() for _ in range(times)]
    seconds, peak = sorted((float(seconds), float(peak)) for seconds, peak in runs)[times // 2]
    return Cost(seconds, peak / 1e6)


def command(*arguments: str | Path, times: int = 3) -> Cost:
    return process("-m", "roomgraph", *arguments, times=times)

"""The method that every benchmark shares."""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import numpy as np

SETTLE_SECONDS = 0.1  # OpenMP and BLAS threads spin for a while after a call, and hold a core.

BRIEF_SECONDS = (
    0.02  # A shorter call is run once more first, or waking the processor would be timed.
)


class Timing(NamedTuple):
    seconds: float
    ratio: float
    """The median, over the rounds, of this contender's time divided by the first one's."""
    result: Any


def race(*contenders, rounds=5):
    """Warm each function up, then time them in turn. Ours comes first."""
    results = [contender() for contender in contenders]
    times = np.empty((len(contenders), rounds))
    for turn in range(rounds):
        for index, contender in enumerate(contenders):
            time.sleep(SETTLE_SECONDS)
            if turn and times[index, 0] < BRIEF_SECONDS:
                contender()
            start = time.perf_counter()
            results[index] = contender()
            times[index, turn] = time.perf_counter() - start
    return [
        Timing(median(own), median(own / times[0]), result)
        for own, result in zip(times, results, strict=True)
    ]


def measure(*arguments):
    """The seconds and the peak resident megabytes of one command."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "classicnets", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        messages = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(messages.decode())
    return time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 977)


def against(ratio, target):
    """A ratio beside its target, for a table cell."""
    return f"{ratio:.1f}x ({'meets' if ratio >= target else 'MISSES'} {target:g}x)"


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def table(title, *columns):
    """Print the head of a Markdown table, and give the function that prints each row."""

    def row(*cells):
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)

    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))
    return row


def reference_data():
    """The folder of public reference data, which lies beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        sys.exit(f"This benchmark needs the reference data in {folder}.")
    return folder

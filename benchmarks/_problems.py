"""What the annealing benchmarks share."""

import csv
import time

from benchmarks._timing import reference_data


def instances(pattern):
    """Each reference file that matches, smallest first, with its best known value."""
    folder = reference_data()
    best = dict(csv.reader((folder / "best_known.csv").read_text().splitlines()))
    paths = sorted(folder.glob(pattern), key=lambda path: path.stat().st_size)
    return [(path, int(best[path.stem])) for path in paths]


def timed(function, *arguments, **settings):
    """The result of one call, and its seconds."""
    start = time.perf_counter()
    result = function(*arguments, **settings)
    return result, time.perf_counter() - start


def at_most(value, limit, unit="%"):
    """A figure beside the most that it may be."""
    return f"{value:.3g}{unit} ({'meets' if value <= limit else 'MISSES'} {limit:g}{unit})"

"""What a command costs beyond the imports that it cannot avoid, and on a million rows."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks._data import clustered
from benchmarks._timing import duration, race, reference_data, table

IMPORTS = "import sklearn.base, pandas, numba, matplotlib.figure"
ROUND_TRIP = "import pandas, sys; pandas.read_csv(sys.argv[1]).to_csv(sys.argv[2], index=False)"


def python(*arguments, **variables):
    command = [sys.executable, *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True, env=os.environ | variables)


def first_run(*arguments):
    with tempfile.TemporaryDirectory() as empty:
        python("-m", "classicnets", *arguments, NUMBA_CACHE_DIR=empty)


def main():
    row = table("Start-up", "Command", "Time", "Beside", "Its time", "Result", "Target")
    command = partial(partial, python, "-m", "classicnets")

    def more(name, ours, beside, theirs, most, rounds=5):
        a, b = race(ours, theirs, rounds=rounds)
        times = duration(a.seconds), beside, duration(b.seconds)
        row(name, *times, f"{a.seconds - b.seconds:+.2f} s", f"+{most} s")

    def times(name, ours, beside, theirs, most, rounds=3):
        a, b = race(ours, theirs, rounds=rounds)
        row(
            name,
            duration(a.seconds),
            beside,
            duration(b.seconds),
            f"{1 / b.ratio:.2f}x",
            f"{most}x",
        )

    imports = partial(python, "-c", IMPORTS)
    with tempfile.TemporaryDirectory() as name:
        folder, penguins = Path(name), reference_data() / "tables" / "penguins_raw.csv"
        fit = ("fit", "som", penguins, "--label", "Species", "--out", folder)
        more("`--help`", command("--help"), "bare Python", partial(python, "-c", ""), 0.3)
        times("`fit som`, 344 rows", command(*fit), "the imports", imports, 2.5)
        more("The same, first run", partial(first_run, *fit), "a later run", command(*fit), 15, 1)

        rows = clustered(1_000_000, 20, np.random.default_rng()).astype(float).round(4)
        pd.DataFrame(rows).add_prefix("x").to_csv(large := folder / "large.csv", index=False)
        pandas = partial(python, "-c", ROUND_TRIP, large, folder / "copy.csv")
        ours = command("fit", "som", large, "--out", folder)
        times("`fit som`, 1,000,000 x 20", ours, "pandas reads and writes it", pandas, 3, rounds=1)

"""What `classicnets explain` takes beyond importing its dependencies."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks._timing import duration, race, table

TARGET_SECONDS = 0.5
DEPENDENCIES = "cyclopts, numba, pandas, rich.console, scipy.sparse, sklearn.base"
FOR_A_PAGE = ", jinja2, matplotlib.figure, matplotlib.backends.backend_svg"


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, check=False).returncode


def main(names=("perceptron", "backprop", "som", "hopfield", "annealing", "rbm"), rounds=3):
    row = table("The explain command", "Job", "Whole", "Imports", "Beyond them", "Exit status")
    explain = partial(python, "-m", "classicnets", "explain")
    with tempfile.TemporaryDirectory() as folder:
        sheet = str(Path(folder, "blank.csv"))
        explain(names[0], "--blank", "--out", sheet)
        jobs = {name: ([name], "") for name in names}
        jobs["a wrong sheet"] = [names[0], "--check", sheet], ""
        jobs["a page"] = [names[0], "--format", "html"], FOR_A_PAGE
        for job, (arguments, more) in jobs.items():
            imports = partial(python, "-c", f"import {DEPENDENCIES}{more}")
            ours, theirs = race(partial(explain, *arguments), imports, rounds=rounds)
            beyond = ours.seconds - theirs.seconds
            verdict = (
                f"{duration(beyond)} ({'meets' if beyond <= TARGET_SECONDS else 'MISSES'} 0.5 s)"
            )
            row(job, duration(ours.seconds), duration(theirs.seconds), verdict, ours.result)

"""Every command, from a new process to its last output, on three sizes of input."""

import math
import os
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks._data import sizes, table_of
from benchmarks._timing import measure, table

CLASSES, NUMBERS = ("--target", "grade", "--ignore", "amount"), ("--target", "amount")
FITS = {
    "som": ("--label", "grade"),
    "kmeans": (),
    "kohonen": (),
    "dbscan": (),
    "rbm": (),
    "mlp": CLASSES,
    "perceptron": CLASSES,
    "counterprop": CLASSES,
    "delta": NUMBERS,
    "elman": NUMBERS,
}


def main():
    rng, only = np.random.default_rng(), tuple(os.environ.get("ONLY", "").split(","))
    counts = sizes(10_000, rng)
    row = table(
        "Every command: seconds, and peak megabytes",
        "Command",
        "Sizes",
        "Small",
        "Usual",
        "Ten times",
        "Growth of time",
    )

    def report(name, counts, commands):
        if name.split()[-1].startswith(only):
            measure(*commands[0])  # compiles
            results = [measure(*command) for command in commands]
            growth = math.log(results[2][0] / results[1][0]) / math.log(counts[2] / counts[1])
            cells = (f"{seconds:.1f} s, {peak:.0f} MB" for seconds, peak in results)
            row(f"`{name}`", " / ".join(f"{n:,}" for n in counts), *cells, f"{growth:.2f}")

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = [folder / f"{count}.csv" for count in counts]
        for count, file in zip(counts, files, strict=True):
            table_of(count, 14, rng).to_csv(file, index=False)
        for model, options in FITS.items():
            out = folder / model
            report(
                f"fit {model}", counts, [("fit", model, f, *options, "--out", out) for f in files]
            )
            report(
                f"predict {model}",
                counts,
                [("predict", out / "model.safetensors", f) for f in files],
            )
        if "mlp".startswith(only):
            export = "export", folder / "mlp" / "model.safetensors", folder / "mlp.onnx"
            row("`export`", "", "{:.1f} s, {:.0f} MB".format(*measure(*export)), "", "", "")
        solve(report, folder, rng)
        recall(report, folder, rng)


def solve(report, folder, rng):
    counts = sizes(1_000, rng)
    files = [folder / f"{count}.csv" for count in counts]
    for count, file in zip(counts, files, strict=True):
        pd.DataFrame(rng.random((count, 2)), columns=["x", "y"]).to_csv(file, index=False)
        edges = {tuple(sorted(rng.choice(count, 2, replace=False))) for _ in range(4 * count)}
        graph = [f"{count} {len(edges)}", *(f"{a + 1} {b + 1} 1" for a, b in edges)]
        terms = [f"{a} {b} {rng.integers(-99, 100)}" for a, b in edges]
        file.with_suffix(".maxcut").write_text("\n".join(graph))
        file.with_suffix(".qubo").write_text(
            "\n".join([f"p qubo 0 {count} 0 {len(edges)}", *terms])
        )
    report("solve tsp", counts, [("solve", "tsp", file) for file in files])
    for piece in ("queens", "rooks"):
        report(f"solve {piece}", counts, [("solve", piece, count, "--json") for count in counts])
    for kind in ("maxcut", "qubo"):
        report(f"solve {kind}", counts, [("solve", kind, f.with_suffix(f".{kind}")) for f in files])


def recall(report, folder, rng):
    """Twenty patterns of so many cells, each probed with noise."""
    counts = sizes(400, rng)
    files = [folder / f"{count}.csv" for count in counts]
    for count, file in zip(counts, files, strict=True):
        pd.DataFrame(rng.integers(2, size=(20, count))).add_prefix("c").to_csv(file, index=False)
    for net in ("hopfield", "hamming", "dense"):
        report(f"recall {net}", counts, [("recall", file, "--net", net) for file in files])

"""A mapped file of 20 million rows, a Dask cluster beside threads, and a GPU beside fastersom."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import classicnets as cn
from benchmarks._data import clustered
from benchmarks._timing import against, duration, race, table

MAPPED = """
import re, sys, time, numpy as np, classicnets as cn
model = eval(sys.argv[2])
rows = np.load(sys.argv[1], mmap_mode="r")
model.fit(np.array(rows[:5000]))
start = time.perf_counter()
model.fit(rows)
peak = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
print(time.perf_counter() - start, int(peak) / 1024)
"""
EPOCHS = 10


def mapped(rng):
    row = table("Memory-mapped float32, 16 columns", "Model", "Rows", "Time", "Peak memory")
    with tempfile.TemporaryDirectory() as folder:
        path, million = Path(folder) / "rows.npy", clustered(1_000_000, 16, rng)
        for millions in (5, 20):
            np.save(path, np.tile(million, (millions, 1)))
            for model in ("cn.SOM((20, 20), epochs=10)", "cn.KMeans(12, epochs=10)"):
                printed = subprocess.check_output([sys.executable, "-c", MAPPED, path, model])
                seconds, peak = map(float, printed.split())
                row(f"`{model}`", f"{millions} million", duration(seconds), f"{peak:.0f} MB")


def loopback_bytes():
    """All that has crossed the loopback interface, heartbeats included."""
    import psutil

    return psutil.net_io_counters(pernic=True)["lo"].bytes_sent


def cluster(rng):
    import dask.array
    from distributed import Client, LocalCluster, wait

    row = table(
        "Dask: two worker processes beside two threads, 4,000,000 x 16 in 16 pieces",
        "Model", "Threads, an epoch", "Dask, an epoch", "Overhead", "Bytes moved, an epoch",
    )  # fmt: skip
    rows = clustered(4_000_000, 16, rng)
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **options) as workers, Client(workers) as client:
        pieces = client.scatter(np.split(rows, 16))
        parts = [dask.array.from_delayed(piece, (250_000, 16), rows.dtype) for piece in pieces]
        wait(spread := dask.array.concatenate(parts).persist())
        for name, model in {
            "SOM, 30x30": cn.SOM((30, 30), epochs=1000, n_jobs=2),
            "k-means, 12": cn.KMeans(initial_weights=rows[:12], epochs=1000, n_jobs=2),
        }.items():
            runs = (type(model)(**model.get_params()).steps(data) for data in (rows, spread))
            here, there = (partial(next, (s for s in run if s.work is not None)) for run in runs)
            threads, dask_ = race(here, there)
            counts = [loopback_bytes()] + [there() and loopback_bytes() for _ in range(9)]
            each = np.diff(counts) / 1e6
            moved = f"{np.median(each):.2f} MB (at most {each.max():.2f})"
            row(
                name,
                duration(threads.seconds),
                duration(dask_.seconds),
                f"{dask_.ratio:.2f}x",
                moved,
            )


def gpu(rng):
    import fastersom
    import torch

    if not torch.cuda.is_available():
        print("\nThere is no GPU here, so that comparison is left out.")
        return
    row = table("GPU, 480,000 x 34, 10 epochs", "Map", "classicnets", "fastersom", "Ratio")
    rows = clustered(480_000, 34, rng)
    for side in (30, 100):
        som = cn.SOM((side, side), lattice="square", epochs=EPOCHS, device="cuda")
        peer = fastersom.SOM(side, side, n_epochs=EPOCHS, device="cuda")
        ours, theirs = race(partial(som.fit, rows), partial(peer.fit, rows))
        row(
            f"{side}x{side}",
            duration(ours.seconds),
            duration(theirs.seconds),
            against(theirs.ratio, 1),
        )


def main():
    rng = np.random.default_rng()
    mapped(rng)
    cluster(rng)
    gpu(rng)

"""How long the playground takes to answer on each page, over HTTP on loopback."""

import http.client
import json
import os
import subprocess
import sys
import time
from urllib.parse import urlsplit

import numpy as np
import pandas as pd

from benchmarks._timing import duration, table

TARGET_SECONDS = 0.05
SIZES = {"small": (150, 5), "usual": (1500, 20), "limit": (10_000, 100)}

NET = {"model": "backprop", "hidden": [4, 2], "activation": "tanh", "rate": 0.03, "batch": 1}
NET |= {"momentum": 0.5, "epochs": 1000, "validation": 0.25, "pocket": True}
MAP = {"model": "som", "side": 10, "radius": 0.5, "rate": 0.3, "start": "random"}
MAP |= {"clusters": 4, "seeding": "random", "neighbours": 9}
LEARNERS = {
    "Backprop, 4 and 2 units": ("nets", NET),
    "Backprop, 4 layers of 8": ("nets", NET | {"hidden": [8] * 4}),
    "Perceptron with pocket": ("nets", NET | {"model": "perceptron"}),
    "Map, 10 x 10": ("maps", MAP),
    "Map, 16 x 16": ("maps", MAP | {"side": 16}),
    "Kohonen layer": ("maps", MAP | {"model": "kohonen"}),
    "k-means": ("maps", MAP | {"model": "kmeans"}),
    "DBSCAN": ("maps", MAP | {"model": "dbscan"}),
}
ANSWERS = (
    *("First frame", "One step, median", "Slowest", "Within 50 ms"),
    *("Full speed: median answer", "Slowest", "Steps a second"),
)


class Playground:
    """A new server, and one connection to it, kept open as a browser keeps it."""

    def __enter__(self):
        command = [sys.executable, "-m", "classicnets", "playground", "--port", "0", "--no-browser"]
        self.server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        with self.server.stdout as output:
            url = output.readline().decode().strip()
        self.connection, self.run = http.client.HTTPConnection(urlsplit(url).netloc), None
        return self

    def __exit__(self, *_):
        self.connection.close()
        self.server.terminate()
        _, self.server.returncode, usage = os.wait4(self.server.pid, 0)
        self.peak_megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 977)

    def ask(self, path, body=None):
        """The answer, and the seconds that it took."""
        content = body if isinstance(body, bytes | None) else json.dumps(body).encode()
        start = time.perf_counter()
        self.connection.request("POST" if content else "GET", f"/api/{path}", content)
        response = self.connection.getresponse()
        if response.status != 200:
            raise RuntimeError(response.read().decode())
        return json.loads(response.read()), time.perf_counter() - start

    def play(self, experiment, settings, steps, requests):
        """The time to the first frame, that of each request, and the steps taken."""
        order = {"experiment": experiment, "settings": settings | {"seed": 0}, "replaces": self.run}
        run, started = self.ask("runs", order)
        self.run, frame, times = run["id"], run["frame"], []
        while len(times) < requests and not frame["finished"]:
            frame, seconds = self.ask(f"runs/{self.run}/steps", {"steps": steps})
            times.append(seconds)
        return started, times, frame["taken"]

    def answers(self, experiment, settings, requests):
        """The cells under `ANSWERS`."""
        self.play(experiment, settings, 1000, 2)  # compiles
        start, single, _ = self.play(experiment, settings, 1, requests)
        _, frames, taken = self.play(experiment, settings, 10**6, requests)
        return (
            *map(duration, (start, np.median(single), max(single))),
            "yes" if max(single) <= TARGET_SECONDS else "NO",
            *map(duration, (np.median(frames), max(frames))),
            f"{taken / sum(frames):,.0f}",
        )


def on_samples(playground):
    """Each page with the data that it opens on, and the largest puzzles."""
    nets, maps, pictures = (playground.ask(f"samples/{p}")[0] for p in ("nets", "maps", "memory"))
    for name, (page, settings) in LEARNERS.items():
        yield name, page, settings | (nets["Circles"] if page == "nets" else maps["Triangle"])
    names, patterns = zip(*pictures.items(), strict=True)
    memory = {"names": names, "patterns": patterns, "probe": patterns[0], "chosen": 0}
    memory |= {"noise": 0.25, "update": "random"}
    yield "Hopfield net", "memory", memory | {"rule": "projection"}
    yield "Hamming net", "memory", memory | {"rule": "hamming"}
    tiny = {"weights": (np.eye(4) - 1).tolist(), "biases": [0.5] * 4, "start": [1] * 4}
    yield "Tiny net", "states", tiny | {"update": "random"}
    cooling = {"hot": 2, "cold": 0.02, "sweeps": 1000}
    yield "32 queens", "queens", cooling | {"side": 32, "pinned": []}
    cities = np.random.default_rng().uniform(-3, 3, (300, 2)).tolist()
    yield "Tour of 300 cities", "tour", cooling | {"points": cities}


def drawn_table(rows, columns):
    """A new CSV file: three classes that overlap, in the last column."""
    generator = np.random.default_rng()
    kinds = generator.integers(3, size=rows)
    numbers = generator.normal(kinds[:, None] / columns**0.5, 1, (rows, columns - 1)).round(4)
    frame = pd.DataFrame(numbers).add_prefix("x").assign(kind=np.array([*"abc"])[kinds])
    return frame.to_csv(index=False).encode()


def main(requests=40, sizes=SIZES):
    row = table("The playground on its samples", "Page", *ANSWERS)
    with Playground() as playground:
        for name, page, settings in on_samples(playground):
            row(name, *playground.answers(page, settings, requests))

    row = table("The playground on a table", "Page", "Table", "Upload", *ANSWERS, "Peak memory")
    for size, (rows, columns) in sizes.items():
        for name, (page, settings) in LEARNERS.items():
            with Playground() as playground:  # A server for each, so that the peak is its own.
                playground.ask("status")
                read, upload = playground.ask("tables", drawn_table(rows, columns))
                chosen = settings | {"table": read["id"], "column": "kind"}
                cells = duration(upload), *playground.answers(page, chosen, requests)
            peak = f"{playground.peak_megabytes:,.0f} MB"
            row(name, f"{rows:,} x {columns} ({size})", *cells, peak)

"""How long the playground takes to answer on each page, over HTTP on loopback."""

import http.client
import json
import subprocess
import sys
import time
from urllib.parse import urlsplit

import numpy as np
import pandas as pd

from benchmarks._timing import duration, table

TARGET_SECONDS = 0.05


class Page:
    """One connection, kept open as a browser keeps it."""

    def __init__(self, url):
        self.connection = http.client.HTTPConnection(urlsplit(url).netloc)

    def ask(self, path, body=None):
        content = body if isinstance(body, bytes | None) else json.dumps(body).encode()
        self.connection.request("POST" if content else "GET", f"/api/{path}", content)
        response = self.connection.getresponse()
        if response.status != 200:
            raise RuntimeError(response.read().decode())
        return json.loads(response.read())

    def timed(self, path, body):
        start = time.perf_counter()
        answer = self.ask(path, body)
        return time.perf_counter() - start, answer

    def upload(self, rows, columns):
        generator = np.random.default_rng()
        kinds = generator.integers(3, size=rows)
        numbers = generator.normal(kinds[:, None], 1, (rows, columns)).round(2)
        frame = pd.DataFrame(numbers).add_prefix("x").assign(kind=np.array([*"abc"])[kinds])
        name = self.ask("tables", frame.to_csv(index=False).encode())["id"]
        return {"table": name, "column": "kind"}


def cases(page):
    """Each page as it opens, and on large inputs."""
    net = {"model": "backprop", "hidden": [4, 2], "activation": "tanh", "rate": 0.03, "batch": 1}
    net |= {"momentum": 0.5, "epochs": 1000, "validation": 0.25, "pocket": True}
    som = {"model": "som", "side": 10, "radius": 0.5, "rate": 0.3, "start": "random"}
    som |= {"clusters": 4, "seeding": "random", "neighbours": 5}
    names, patterns = zip(*page.ask("samples/memory").items(), strict=True)
    memory = {"names": names, "patterns": patterns, "probe": patterns[0], "chosen": 0}
    memory |= {"noise": 0.25, "update": "random"}
    tiny = {"weights": (np.eye(4) - 1).tolist(), "biases": [0.5] * 4, "start": [1] * 4}
    cooling = {"hot": 2, "cold": 0.02, "sweeps": 1000}
    cities = np.random.default_rng().uniform(-3, 3, (300, 2)).tolist()
    circles, triangle = page.ask("samples/nets")["Circles"], page.ask("samples/maps")["Triangle"]
    usual, largest = page.upload(500, 10), page.upload(5000, 40)

    yield "Backprop, 2-4-2-1", "nets", net | circles
    yield "Backprop, 500 x 10 table", "nets", net | usual
    yield "Backprop, 5,000 x 40 table, 4 layers of 8", "nets", net | largest | {"hidden": [8] * 4}
    yield "Perceptron with pocket", "nets", net | circles | {"model": "perceptron"}
    yield "Map, 10 x 10", "maps", som | triangle
    yield "Map, 500 x 10 table", "maps", som | usual
    yield "Map, 5,000 x 40 table, 16 x 16", "maps", som | largest | {"side": 16}
    for name, model in (("Kohonen layer", "kohonen"), ("k-means", "kmeans"), ("DBSCAN", "dbscan")):
        yield name, "maps", som | triangle | {"model": model}
        yield f"{name}, 5,000 x 40 table", "maps", som | largest | {"model": model}
    yield "Hopfield net", "memory", memory | {"rule": "projection"}
    yield "Hamming net", "memory", memory | {"rule": "hamming"}
    yield "Tiny net", "states", tiny | {"update": "random"}
    yield "32 queens", "queens", cooling | {"side": 32, "pinned": []}
    yield "Tour of 300 cities", "tour", cooling | {"points": cities}


def answers(page, order, steps, requests):
    """The time to start a run, the time of each request for so many steps, and the steps taken."""
    started, run = page.timed("runs", order)
    order["replaces"], frame, times = run["id"], run["frame"], []
    while len(times) < requests and not frame["finished"]:
        seconds, frame = page.timed(f"runs/{run['id']}/steps", {"steps": steps})
        times.append(seconds)
    return started, times, frame["taken"]


def main(requests=40):
    command = [sys.executable, "-m", "classicnets", "playground", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            each_page(Page(server.stdout.readline().decode().strip()), requests)
        finally:
            server.terminate()


def each_page(page, requests):
    order = {}
    row = table(
        "The playground's answers",
        *("Page", "Start", "One step, median", "One step, slowest", "Within 50 ms"),
        *("Full speed: median answer", "Slowest", "Steps a second"),
    )
    for name, experiment, settings in cases(page):
        order |= {"experiment": experiment, "settings": settings | {"seed": 0}}
        answers(page, order, 1000, 2)  # compiles
        start, single, _ = answers(page, order, 1, requests)
        _, frames, taken = answers(page, order, 10**6, requests)
        row(
            name,
            *map(duration, (start, np.median(single), max(single))),
            "yes" if max(single) <= TARGET_SECONDS else "NO",
            *map(duration, (np.median(frames), max(frames))),
            f"{taken / sum(frames):,.0f}",
        )

"""The sets that the pages offer. Points have two decimals, so that a program can list them."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from sklearn.datasets import make_blobs, make_circles, make_moons

from classicnets._types import Matrix
from classicnets.datasets.grids import glyphs

EXTENT = (-3, 3, -3, 3)
GATES = {"AND": [0, 0, 0, 1], "OR": [0, 1, 1, 1], "XOR": [0, 1, 1, 0]}


@cache
def classes() -> dict[str, Any]:
    corners, around = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), (-0.5, 1.5, -0.5, 1.5)
    circles, rings = make_circles(200, noise=0.09, factor=0.42, random_state=0)
    blobs = make_blobs(
        150, centers=[[-1.4, -1], [1.5, -0.8], [0, 1.5]], cluster_std=0.45, random_state=0
    )
    noisy = make_blobs(60, centers=[[-0.6, -0.5], [0.6, 0.5]], cluster_std=1.1, random_state=2)
    return {name: _sample(corners, targets, around) for name, targets in GATES.items()} | {
        "Blobs": _sample(*blobs),
        "Circles": _sample(2.3 * circles, rings),
        "Moons": _sample(*_moons(200, 0.13)),
        "Spirals": _sample(*_spirals(200)),
        "Noisy": _sample(*noisy),
    }


@cache
def shapes() -> dict[str, Any]:
    n, generator = 600, np.random.default_rng(0)
    square = generator.uniform(-2.6, 2.6, (4 * n, 2))
    x, y = square.T
    centres = [[-1.7, -1.4], [1.6, -1.6], [-1.3, 1.6], [1.5, 1.3]]
    sets = {
        "Square": square,
        "Ring": square[abs(np.hypot(x, y) - 2.05) < 0.55],
        "Triangle": square[2 * abs(x) < 2.6 - y],
        "Cross": square[np.minimum(abs(x), abs(y)) < 0.7],
        "Blobs": make_blobs(400, centers=centres, cluster_std=0.42, random_state=0)[0],
        "Moons": _moons(400, 0.07)[0],
        "Spirals": generator.permutation(_spirals(400)[0]),
        "Circles": 2.4 * make_circles(500, noise=0.05, factor=0.45, random_state=0)[0],
    }
    return {
        name: _sample(points[:n], np.full(len(points[:n]), -1)) for name, points in sets.items()
    }


@cache
def pictures() -> dict[str, Any]:
    drawn = glyphs()
    return dict(zip(drawn.names, drawn.patterns.astype(int), strict=True))


@cache
def cities() -> dict[str, Any]:
    generator = np.random.default_rng(1)
    angles = generator.permutation(np.linspace(0, 2 * np.pi, 30, endpoint=False))
    lattice = np.mgrid[-2.45:2.5:0.7, -2.45:2.5:0.7].reshape(2, -1).T
    sets = {
        "Few": generator.uniform(-2.6, 2.6, (12, 2)),
        "Many": generator.uniform(-2.8, 2.8, (60, 2)),
        "Rings": np.vstack([radius * _directions(angles) for radius in (2.6, 1.7)]),
        "Grid": generator.permutation(lattice),
    }
    return {name: _sample(points, np.full(len(points), -1)) for name, points in sets.items()}


BY_PAGE: dict[str, Callable[[], dict[str, Any]]] = {
    "nets": classes,
    "maps": shapes,
    "memory": pictures,
    "tour": cities,
}


def _sample(points: Matrix, kinds: Any, extent: tuple[float, ...] = EXTENT) -> dict[str, Any]:
    return {"points": points.clip(-2.9, 2.9).round(2), "classes": kinds, "extent": extent}


def _moons(n: int, noise: float) -> tuple[Matrix, Matrix]:
    points, moons = make_moons(n, noise=noise, random_state=0)
    return (points - [0.5, 0.25]) * [1.6, 2.1], moons


def _spirals(n: int) -> tuple[Matrix, Matrix]:
    arms, along = np.arange(n) % 2, np.linspace(0.02, 1, n) ** 0.65
    points = 2.7 * along[:, None] * _directions(np.pi * (2.8 * along + arms))
    return points + np.random.default_rng(0).normal(0, 0.06, points.shape), arms


def _directions(angles: Matrix) -> Matrix:
    return np.column_stack([np.cos(angles), np.sin(angles)])

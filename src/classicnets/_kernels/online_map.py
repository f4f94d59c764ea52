"""Kohonen's online rule for a map: w <- w + rate * h(distance on the lattice) * (x - w).

Each vector lane follows one node, so the weights are laid out [group][column][lane]. One sweep
over them both learns from a row and measures the next, which halves the trips to memory.
"""

import math
from typing import NamedTuple

from classicnets._kernels.jit import kernel
from classicnets._kernels.lanes import (
    Lanes,
    filled,
    lane_count,
    load,
    lowest,
    multiply_add,
    store,
    where,
)
from classicnets._kernels.nearest import COSINE, MANHATTAN, NOBODY, add_term
from classicnets._kernels.ties import tie_width
from classicnets._types import Indices, Matrix, Vector

SLACK = 1.00001
"""Lattice distances are irrational on hexagons, so a bubble's edge allows for their rounding."""


class Places(NamedTuple):
    """Where the nodes are, padded to whole groups of lanes."""

    x: Vector
    y: Vector
    node: Vector  # its own index, or infinity for padding
    period: Vector  # after which x and y wrap; infinity on a flat map


class Presentation(NamedTuple):
    """The arithmetic of the last row presented, for each node."""

    distances: Vector  # before the update; squared under the Euclidean metric
    neighbourhood: Vector
    winners: Indices  # of every row in the piece
    errors: Vector  # their distances, before each update


@kernel(inline=True)
def influence(places: Places, first: int, winner: int, radius: float, bubble: bool) -> Lanes:
    """h for a group of nodes: exp(-d^2 / 2 radius^2), or 1 within the radius for a bubble."""
    dx = abs(load(places.x, first) - places.x[winner])
    dy = abs(load(places.y, first) - places.y[winner])
    dx, dy = min(dx, places.period[0] - dx), min(dy, places.period[1] - dy)
    squared = multiply_add(dx, dx, dy * dy)
    if bubble or radius < 1e-6:
        return where(squared <= radius * radius * SLACK, filled(places.x, 1), 0)
    return math.exp(squared * (-0.5 / (radius * radius)))


@kernel(inline=True)
def first_nearest(distances: Vector, least: float, places: Places, metric: int) -> int:
    """The first node that ties with the least distance. A cosine's terms are of size 1."""
    bar = least + (1 if metric == COSINE else least) * tie_width(distances)
    winner = filled(distances, math.inf)
    for first in range(0, len(distances), lane_count(distances)):
        winner = min(winner, where(load(distances, first) <= bar, load(places.node, first), winner))
    return int(lowest(winner))


@kernel
def present_rows(
    rows: Matrix,
    rates: Vector,
    radii: Vector,
    weights: Matrix,
    places: Places,
    metric: int,
    bubble: bool,
    work: Presentation,
) -> None:
    """Learn from each row in turn. Cells that are missing neither count nor teach."""
    groups, columns, lanes = len(weights), rows.shape[1], lane_count(weights)
    winner = NOBODY
    for step in range(len(rows) + 1):
        taught, measured = max(step - 1, 0), min(step, len(rows) - 1)
        cells, squared = 0, 0.0
        for column in range(columns):
            cells += rows[measured, column] == rows[measured, column]
        for column in range(columns if metric == COSINE else 0):
            x = rows[measured, column]
            squared += x * x if x == x else 0.0

        least = filled(weights, math.inf)
        for group in range(groups):
            pull = total = length = filled(weights, 0)
            if winner != NOBODY:
                pull = influence(places, group * lanes, winner, radii[taught], bubble)
            if step > 0:
                store(work.neighbourhood, group * lanes, pull)
            pull *= rates[taught]
            for column in range(columns):
                at = (group * columns + column) * lanes
                w, x = load(weights, at), rows[taught, column]
                if x == x:
                    w = multiply_add(pull, x - w, w)
                    store(weights, at, w)
                x = rows[measured, column]
                if x == x and metric == COSINE:
                    total, length = multiply_add(w, x, total), multiply_add(w, w, length)
                elif x == x:
                    total = add_term(total, x - w, metric)
            if metric == COSINE:
                total = where(length == 0, 1, 1 - total / (math.sqrt(length) * math.sqrt(squared)))
            total = where(load(places.node, group * lanes) < math.inf, total, math.inf)
            least = min(total, least)
            if step < len(rows):
                store(work.distances, group * lanes, total)
        if step == len(rows):
            return

        error = lowest(least)
        if cells == 0 or not error < math.inf:
            winner, work.errors[step] = NOBODY, math.nan
        else:
            winner = first_nearest(work.distances, error, places, metric)
            scaled = error if metric == COSINE else error * columns / cells
            work.errors[step] = scaled if metric in (COSINE, MANHATTAN) else math.sqrt(scaled)
        work.winners[step] = winner

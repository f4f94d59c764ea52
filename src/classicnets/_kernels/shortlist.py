"""The nearest prototype on wide rows: products rule most out, and differences decide the rest.

|x - w|^2 / 2 = |x|^2 / 2 + |w|^2 / 2 - x . w takes half the arithmetic of summing differences, but
it cancels. So it serves only as a bound, widened by all that rounding can add, and the winner is
the one that `find_nearest` gives.
"""

import math
from typing import NamedTuple

import numpy as np

from classicnets._kernels.jit import kernel
from classicnets._kernels.lane_memory import load, load_first, store
from classicnets._kernels.lanes import (
    filled,
    first_lane,
    lane_count,
    multiply_add,
    summed,
    true_lanes,
)
from classicnets._kernels.nearest import aligned_tile, fetch_ahead, turn_rows
from classicnets._kernels.ties import tie_width
from classicnets._types import Indices, Matrix, Vector

GROUP = 6  # prototypes in hand at once: enough to keep the multipliers busy


class Bounds(NamedTuple):
    """Prototypes, seen from their own middle and padded to whole groups.

    Attributes:
        negated: middle - w, indexed [group][column][prototype].
        floors: |w|^2 / 2, less its share of the rounding.
        margins: Twice that share.
        rounding: The most that rounding can add, over |x|^2 + |w|^2.
    """

    middle: Vector
    negated: Matrix
    floors: Vector
    margins: Vector
    rounding: float


@kernel(inline=True)
def _bound_group(tile: Matrix, bounds: Bounds, group: int, floors: Vector) -> None:
    """Store a lower bound on |w|^2 / 2 - x . w, for each row of the tile and each of a group."""
    lanes, w, first = lane_count(tile), bounds.negated, np.uintp(group)
    a = b = c = d = e = f = filled(tile, 0)
    for column in range(w.shape[1]):
        x = load(tile, column * lanes)
        a, b = multiply_add(x, w[first, column, 0], a), multiply_add(x, w[first, column, 1], b)
        c, d = multiply_add(x, w[first, column, 2], c), multiply_add(x, w[first, column, 3], d)
        e, f = multiply_add(x, w[first, column, 4], e), multiply_add(x, w[first, column, 5], f)
    for unit in range(GROUP * group, GROUP * group + GROUP):
        store(floors, unit * lanes, a + bounds.floors[np.uintp(unit)])
        a, b, c, d, e = b, c, d, e, f


@kernel(inline=True)
def _squared_distance(rows: Matrix, row: int, prototypes: Matrix, unit: int) -> float:
    columns, total = rows.shape[1], filled(rows, 0)
    for column in range(0, columns, lane_count(rows)):
        x = load_first(rows, row * columns + column, columns - column)
        difference = x - load_first(prototypes, unit * columns + column, columns - column)
        total = multiply_add(difference, difference, total)
    return float(summed(total))


@kernel(allocates=True)
def find_by_products(
    rows: Matrix, prototypes: Matrix, bounds: Bounds, winners: Indices, distances: Vector
) -> bool:
    """Each row's Euclidean winner and distance. Gives up, with false, at a gap or an overflow."""
    columns, lanes, clearly = rows.shape[1], lane_count(rows), 1 - tie_width(rows)
    tile, floors = aligned_tile(rows, 1, columns), aligned_tile(rows, 1, len(bounds.floors))
    for first in range(0, len(rows), lanes):
        turn_rows(rows, first, tile)
        squares = filled(rows, 0)
        for column in range(columns):
            x = load(tile, column * lanes) - bounds.middle[column]
            store(tile, column * lanes, x)
            squares = multiply_add(x, x, squares)
        if not summed(squares) < math.inf:
            return False
        for group in range(len(bounds.negated)):
            fetch_ahead(rows, first, group, len(bounds.negated))
            _bound_group(tile, bounds, group, floors)
        ceiling = filled(rows, math.inf)
        for unit in range(len(prototypes)):
            ceiling = min(load(floors, unit * lanes) + bounds.margins[unit], ceiling)
        ceiling = multiply_add(squares, 2 * bounds.rounding, ceiling)

        size = min(lanes, len(rows) - first)
        for row in range(first, first + size):
            winners[row], distances[row] = 0, math.inf
        for unit in range(len(prototypes)):
            listed = true_lanes(load(floors, unit * lanes) <= ceiling) & ((1 << size) - 1)
            while listed:
                row, listed = first + first_lane(listed), listed & (listed - 1)
                squared = _squared_distance(rows, row, prototypes, unit)
                if squared < distances[row] * clearly:
                    winners[row], distances[row] = unit, squared
        for row in range(first, first + size):
            distances[row] = math.sqrt(distances[row])
    return True

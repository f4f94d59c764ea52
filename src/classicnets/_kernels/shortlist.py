"""The nearest prototype on wide rows: products rule most out, and differences decide the rest.

|x - w|^2 / 2 = |x|^2 / 2 + |w|^2 / 2 - x . w takes half the arithmetic of summing differences, and
half again in 16-bit whole numbers, but it is rough. So it serves only as a bound, widened by all
that rounding can add, and the winner is the one that `find_nearest` gives.
"""

import math
from typing import NamedTuple

import numpy as np

from classicnets._kernels.jit import kernel
from classicnets._kernels.lane_memory import load, load_first, store
from classicnets._kernels.lanes import (
    Lanes,
    filled,
    first_lane,
    lane_count,
    multiply_add,
    summed,
    true_lanes,
)
from classicnets._kernels.nearest import aligned_tile, fetch_ahead, turn_rows
from classicnets._kernels.short_products import add_products, as_real, no_products, store_pairs
from classicnets._kernels.ties import tie_width
from classicnets._types import Indices, Matrix, Vector

GROUP = 6  # prototypes in hand at once: enough to keep the multipliers busy
LENGTH = 32_000  # of every vector in whole numbers: a cell fits 16 bits, and a product 32
MOST_COLUMNS = 2**16  # Past this, float32 cannot find a length closely enough for that.


class Bounds(NamedTuple):
    """Prototypes, seen from their own middle, in whole numbers, and padded to whole groups.

    Attributes:
        words: (middle - w) / step, two columns to a word, indexed [group][pair][prototype].
        steps: |w| / LENGTH.
        floors: |w|^2 / 2, less its share of the rounding.
        margins: Twice that share.
        rounding: The most that rounding can add, over |x|^2 + |w|^2.
        least: What is added to every square, to make up for terms that are too small to hold.
    """

    middle: Vector
    words: Indices
    steps: Vector
    floors: Vector
    margins: Vector
    rounding: float
    least: float

    @classmethod
    def of(cls, prototypes: Matrix) -> "Bounds | None":
        """The bounds for these prototypes, unless their squares would overflow."""
        (units, columns), limits = prototypes.shape, np.finfo(prototypes.dtype)
        least = float(limits.smallest_normal) * 2**30
        negated = np.zeros((units + -units % GROUP, columns + columns % 2), prototypes.dtype)
        with np.errstate(over="ignore", invalid="ignore"):
            middle = prototypes.mean(axis=0)
            np.subtract(middle, prototypes, out=negated[:units, :columns])
            squares = np.einsum("uc,uc->u", negated, negated) + least
        if not squares.max() < limits.max / 16:
            return None
        steps = np.sqrt(squares) / LENGTH
        words = np.rint(negated / steps[:, None]).astype(np.int16).view(np.int32)
        words = np.ascontiguousarray(words.reshape(-1, GROUP, words.shape[1]).transpose(0, 2, 1))
        blur = math.sqrt(columns) / 2 / LENGTH  # each cell is within half a step
        rounding = blur * (1 + blur) + float((columns + 32) * limits.eps / 2)  # ties included
        floors, margins = squares * (0.5 - rounding), squares * 2 * rounding
        floors[units:] = limits.max / 2  # so that the padding never sets the ceiling
        return cls(middle, words, steps, floors, margins, rounding, least)


@kernel(inline=True)
def _round_rows(tile: Matrix, bounds: Bounds, words: Indices) -> Lanes:
    """Centre a tile's rows, and put them in whole numbers. Gives their squared lengths."""
    lanes, squares = lane_count(tile), filled(tile, bounds.least)
    for column in range(len(bounds.middle)):
        x = load(tile, column * lanes) - bounds.middle[column]
        store(tile, column * lanes, x)
        squares = multiply_add(x, x, squares)
    if summed(squares) < math.inf:
        scale = LENGTH / math.sqrt(squares)
        for pair in range(bounds.words.shape[1]):
            first, second = load(tile, 2 * pair * lanes), load(tile, (2 * pair + 1) * lanes)
            store_pairs(words, pair * lanes, first * scale, second * scale)
    return squares


@kernel(inline=True)
def _bound_group(words: Indices, steps: Lanes, bounds: Bounds, group: int, floors: Vector) -> Lanes:
    """Store a lower bound on |w|^2 / 2 - x . w for each of a group. Gives the least upper one."""
    lanes, w, g = lane_count(floors), bounds.words, np.uintp(group)
    a = b = c = d = e = f = no_products(floors)
    for pair in range(w.shape[1]):
        at = pair * lanes
        a, b = add_products(a, words, at, w[g, pair, 0]), add_products(b, words, at, w[g, pair, 1])
        c, d = add_products(c, words, at, w[g, pair, 2]), add_products(d, words, at, w[g, pair, 3])
        e, f = add_products(e, words, at, w[g, pair, 4]), add_products(f, words, at, w[g, pair, 5])
    ceiling = filled(floors, math.inf)
    for offset in range(GROUP):
        unit = np.uintp(GROUP * group + offset)
        floor = multiply_add(as_real(floors, a) * bounds.steps[unit], steps, bounds.floors[unit])
        store(floors, (GROUP * group + offset) * lanes, floor)
        ceiling = min(floor + bounds.margins[unit], ceiling)
        a, b, c, d, e = b, c, d, e, f
    return ceiling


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
    lanes, (groups, pairs, _), clearly = lane_count(rows), bounds.words.shape, 1 - tie_width(rows)
    tile, floors = aligned_tile(rows, 1, 2 * pairs), aligned_tile(rows, 1, groups * GROUP)
    words = aligned_tile(bounds.words, 1, pairs)
    for first in range(0, len(rows), lanes):
        turn_rows(rows, first, tile)
        squares = _round_rows(tile, bounds, words)
        if not summed(squares) < math.inf:
            return False
        steps, ceiling = math.sqrt(squares) / LENGTH, filled(rows, math.inf)
        for group in range(groups):
            fetch_ahead(rows, first, group, groups)
            ceiling = min(_bound_group(words, steps, bounds, group, floors), ceiling)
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

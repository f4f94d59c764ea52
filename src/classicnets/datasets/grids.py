"""Patterns drawn as text, and a small set of glyphs drawn that way."""

import re
from importlib import resources
from itertools import groupby
from typing import NamedTuple

import numpy as np

from classicnets._types import Matrix

ON, OFF, UNKNOWN = "#Xx*@1+█■", ".0Oo-_·□", "?"
CELLS = dict.fromkeys(ON, 1.0) | dict.fromkeys(OFF + " ", 0.0) | {UNKNOWN: np.nan}


class Pictures(NamedTuple):
    """Flat 0/1 patterns, with NaN for an unknown cell, and the rows and columns of each."""

    patterns: Matrix
    names: list[str]
    shape: tuple[int, int]


def glyphs() -> Pictures:
    """Eight symbols of 12 by 12 cells.

    >>> glyphs().patterns.shape, glyphs().names[:3]
    ((8, 144), ['heart', 'house', 'key'])
    """
    text = resources.files(__package__).joinpath("glyphs.txt").read_text(encoding="utf-8")
    return read_grids(text, "glyphs.txt")


def read_grids(text: str, file: str) -> Pictures:
    """Grids with an empty line between them, each under an optional line that names it."""
    lines = list(enumerate((line.rstrip() for line in text.splitlines()), start=1))
    blocks = [list(block) for filled, block in groupby(lines, lambda x: bool(x[1])) if filled]
    if not blocks:
        raise ValueError(f"{file} holds no patterns.")
    # Where no symbol stands for off, a space does. Otherwise spaces only set the cells apart.
    spaces_are_off = not any(
        set(line) & set(OFF) for block in blocks for _, line in block[1:] or block
    )
    names: list[str] = []
    grids: list[list[tuple[int, str]]] = []
    for block in blocks:
        rows = [line if spaces_are_off else _squeeze(line) for _, line in block]
        odd_width = not spaces_are_off and len(rows) > 2 and len(rows[0]) < len(rows[1]) - 1
        named = len(rows) > 1 and (odd_width or not set(rows[0]) <= CELLS.keys())
        names.append(block[0][1].strip("#:> \t") if named else str(len(grids) + 1))
        grids.append([(number, row) for (number, _), row in zip(block, rows, strict=True)][named:])
    width = (
        max(len(row) for grid in grids for _, row in grid)
        if spaces_are_off
        else len(grids[0][0][1])
    )
    patterns = []
    for grid in grids:
        if len(grid) != len(grids[0]):
            raise ValueError(
                f"{file}, line {grid[0][0]}: this grid has {len(grid)} rows, and the first has "
                f"{len(grids[0])}. Make them all the same size."
            )
        for number, row in grid:
            patterns.append(
                _read_row(row.ljust(width * spaces_are_off), width, f"{file}, line {number}")
            )
    return Pictures(np.reshape(patterns, (len(grids), -1)), names, (len(grids[0]), width))


def write_grid(pattern: Matrix, shape: tuple[int, int]) -> list[str]:
    """The lines of one pattern."""
    cells = np.where(np.isnan(pattern), UNKNOWN, np.where(pattern > 0, ON[0], OFF[0]))
    return ["".join(row) for row in cells.reshape(shape)]


def _squeeze(line: str) -> str:
    return re.sub(r"[\s,;]", "", line.replace("-1", "0").replace("+1", "1"))


def _read_row(row: str, width: int, place: str) -> list[float]:
    if odd := [symbol for symbol in row if symbol not in CELLS]:
        raise ValueError(
            f"{place}: {odd[0]!r} is no cell. Use # for on, . for off and ? for unknown."
        )
    if len(row) != width:
        raise ValueError(f"{place}: this row has {len(row)} cells, and the first has {width}.")
    return [CELLS[symbol] for symbol in row]

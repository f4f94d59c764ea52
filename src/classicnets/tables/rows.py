"""Which rows below a header are data, as opposed to blanks, totals, footnotes and headers."""

import numpy as np

from classicnets._types import Indices, Mask
from classicnets.tables.grid import Grid
from classicnets.tables.table import counted


def find_data_rows(grid: Grid, filled: Mask, is_text: Mask, file: str, notes: list[str]) -> Indices:
    """The rows to keep. What is skipped is added to `notes`."""
    keep = filled.any(axis=1)
    blank = np.flatnonzero(~keep)
    keep[blank] = [bool("".join(row).strip()) for row in grid.spelled(blank)]
    if not keep.any():
        raise ValueError(f"{file} has a header, but no rows.")
    if skipped := int((~keep).sum()):
        notes.append(f"Skipped {counted(skipped, 'empty row')}.")
    return np.flatnonzero(keep)

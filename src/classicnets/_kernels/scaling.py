"""Bringing columns of any scale, with outliers and gaps, into the range that a net learns from."""

from classicnets._kernels.jit import kernel
from classicnets._types import Indices, Matrix, Vector

TAIL_SLOPE, TAIL_REACH = 0.25, 10.0


@kernel
def squash_columns(
    X: Matrix, centre: Vector, scale: Vector, knee: float, gap_columns: Indices, out: Matrix
) -> None:
    """z = (x - centre) / scale, which grows a quarter as fast past the knee, and then not at all.

    A gap becomes 0. Each of `gap_columns` has a further column in `out`, which is 1 at its gaps.
    """
    columns, far = X.shape[1], knee * TAIL_REACH
    for row in range(len(X)):
        for column in range(columns):
            z = (X[row, column] - centre[column]) / scale[column]
            z = z if z == z else 0.0
            near = min(max(z, -knee), knee)
            out[row, column] = near + TAIL_SLOPE * (min(max(z, -far), far) - near)
        for mark in range(len(gap_columns)):
            cell = X[row, gap_columns[mark]]
            out[row, columns + mark] = cell != cell

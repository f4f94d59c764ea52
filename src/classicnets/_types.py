"""Names for the kinds of array that the package passes around."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Vector: TypeAlias = NDArray[Any]
"""One dimension of real numbers, float32 or float64."""

Matrix: TypeAlias = NDArray[Any]
"""Two dimensions of real numbers, C-contiguous."""

Indices: TypeAlias = NDArray[Any]
"""Whole numbers that point into another array."""

Mask: TypeAlias = NDArray[Any]
"""Booleans that choose from another array."""

Rows: TypeAlias = Any
"""Whatever a user passes as examples: an array, nested lists or a data frame."""

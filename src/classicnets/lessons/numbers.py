"""Numbers as a careful person writes them."""

import math
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

import numpy as np

DECIMALS = 4
MOST_DECIMALS = 12


def tidy(value: Any, size: float = 0.0) -> float:
    """`value` without the dust of binary fractions, which grows with the `size` of its terms.

    >>> tidy(0.1 + 0.2), tidy(0.1 + 0.2 - 0.3), tidy(-0.0)
    (0.3, 0.0, 0.0)
    """
    digits, number = 6 if isinstance(value, np.float32) else 13, float(value)
    if size < 1 and -1 < number < 1:  # as nearly every weight is
        return round(number, digits) + 0.0
    scale = max(abs(number), size)
    if not math.isfinite(scale):
        return number
    return round(number, digits - 1 - math.floor(math.log10(scale))) + 0.0


def is_exact(value: float, decimals: int) -> bool:
    """Whether this many decimals lose nothing of a tidy number."""
    return not math.isfinite(value) or round(value, decimals) == value


def spell(value: float | str, decimals: int = DECIMALS) -> str:
    """A tidy number in as few decimals as it has, or else rounded, halves away from zero.

    >>> [spell(number, 2) for number in (3.0, -0.5, 0.125, 0.1999, -0.001)]
    ['3', '−0.5', '0.13', '0.20', '0.00']
    """
    if isinstance(value, str):
        return value
    if not abs(value) < 1e15:
        return f"{value:.6g}".replace("inf", "∞").replace("-", "−")
    exact = Decimal(repr(abs(value)))
    if is_exact(value, decimals):
        digits = exact.normalize()
    else:
        digits = exact.quantize(Decimal(10) ** -decimals, ROUND_HALF_UP)
    return f"{'−' if value < 0 and digits else ''}{digits:f}"


def listed(values: Any, most: int = 12) -> str:
    """A vector, or rows of them, to six decimals: "(0.3, −0.1)"."""
    if np.ndim(values) == 0:
        return spell(tidy(values), 6)
    items = [listed(value, most) for value in values[:most]] + ["…"] * (len(values) > most)
    return f"({', '.join(items)})" if np.ndim(values) == 1 and len(items) > 1 else ", ".join(items)

import numpy as np
import pytest

import classicnets as cn
from classicnets._core.schedules import as_schedule


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (0.3, [0.3, 0.3, 0.3]),
        ((0.8, 0.2), [0.8, 0.5, 0.2]),
        (cn.Exponential(0.8, 0.2), [0.8, 0.4, 0.2]),
        (cn.InverseTime(0.6, 0.2), [0.6, 0.3, 0.2]),
        (cn.Piecewise([1, 0, 0.5]), [1, 0, 0.5]),
        (lambda progress: progress**2, [0, 0.25, 1]),
    ],
)
def test_values_from_start_to_end_and_beyond(given, expected):
    values = as_schedule(given, "rate").values(0, 4, per_epoch=1, epochs=3)
    np.testing.assert_allclose(values, [*expected, expected[-1]])


def test_a_schedule_per_epoch_holds_still_within_one():
    assert cn.Linear(3, 1, per="epoch").values(1, 6, 2, 3).tolist() == [3, 2, 2, 1, 1]


@pytest.mark.parametrize("given", [-1, float("nan"), "fast", (1, 2, 3), True, lambda _: -1])
def test_nonsense_is_refused(given):
    with pytest.raises(ValueError, match="must"):
        as_schedule(given, "rate").values(0, 1, 1, 1)

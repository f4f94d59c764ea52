"""A live view writes out only some of a large step, with the same numbers."""

import numpy as np
import pytest

import classicnets as cn
from classicnets.lessons import lesson_for


@pytest.mark.parametrize(
    ("model", "steps"),
    [
        (lambda: cn.SOM((5, 5), mode="online", random_state=0), 9),
        (lambda: cn.KMeans(2, restarts=1, random_state=0), 61),
        (lambda: cn.DBSCAN(0.5, 3), 4),
    ],
    ids=["map", "k-means", "DBSCAN"],
)
def test_a_shortened_step_agrees_with_the_whole(model, steps):
    X = np.random.default_rng(0).random((60, 2))
    whole, short = lesson_for(model(), X), lesson_for(model(), X)
    short.most_alike = 7
    whole, short = whole.advance(steps), short.advance(steps)
    values = {line.name: line.value for line in whole.lines}
    assert all(line.value == values[line.name] for line in short.lines if line.name != "neighbours")
    assert len("".join(short.written())) < len("".join(whole.written())) / 2

import numpy as np
import pytest

from classicnets._core import budget
from classicnets._core.budget import Budget


@pytest.fixture
def clock(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(budget, "perf_counter", lambda: now[0])
    return now


def spend(plan, clock, seconds_per_sweep):
    pieces = []
    for piece in plan.pieces(most=500):
        clock[0] += len(piece) * seconds_per_sweep(clock[0])
        pieces.append(piece)
    return np.concatenate(pieces)


def test_sweeps_are_spread_evenly_whatever_the_piece_length():
    for most in 1, 3, 100:
        assert np.concatenate(list(Budget(5, None).pieces(most))).tolist() == [
            0,
            0.25,
            0.5,
            0.75,
            1,
        ]


@pytest.mark.parametrize("later", [1e-4, 1e-3, 1e-5], ids=["steady", "turns busy", "turns idle"])
def test_the_whole_schedule_fits_the_time(clock, later):
    progress = spend(Budget(None, 2.0), clock, lambda now: 1e-4 if now < 0.7 else later)
    assert 1.9 < clock[0] <= 2.0
    assert (np.diff(progress) >= 0).all()
    assert progress[0] == 0
    assert progress[-1] > 0.95


def test_compiling_is_not_counted(clock):
    plan = Budget(None, 1.0)
    with plan.paused():
        clock[0] += 30
    assert len(spend(plan, clock, lambda now: 1e-3)) > 950


def test_with_both_limits_the_nearer_one_sets_the_pace(clock):
    assert spend(Budget(11, 100.0), clock, lambda now: 1e-3) == pytest.approx(np.linspace(0, 1, 11))
    assert spend(Budget(10**9, 1.0), clock, lambda now: 1e-3)[-1] > 0.95

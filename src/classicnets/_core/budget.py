"""Fitting a whole schedule into a number of sweeps, or into the time that there is."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter

import numpy as np

from classicnets._core.checks import check_count, check_number
from classicnets._types import Vector

MOST_SWEEPS = 10**12
GROWTH = 8  # A piece is at most this many times the last, whose timing may have been lucky.
BITE = 0.6  # The share of the time left that one piece aims to use.
CRUMB = 0.02  # The share of the time limit that is not worth another piece.


class Budget:
    """So many sweeps, so many seconds, or whichever ends first. The clock starts at once."""

    def __init__(self, sweeps: int | None, time_limit: float | None) -> None:
        self.sweeps = None if sweeps is None else check_count(sweeps, "sweeps", 0, MOST_SWEEPS)
        if time_limit is not None and check_number(time_limit, "time_limit") <= 0:
            raise ValueError(f"time_limit must be above 0 seconds, not {time_limit!r}.")
        self.time_limit = None if time_limit is None else float(time_limit)
        self.started = perf_counter()

    def elapsed(self) -> float:
        """Seconds on the clock."""
        return perf_counter() - self.started

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Stop the clock, as for the compiler."""
        before = perf_counter()
        yield
        self.started += perf_counter() - before

    def pieces(self, most: int) -> Iterator[Vector]:
        """For each piece of at most `most` sweeps, where they fall in the schedule, from 0 to 1."""
        if self.time_limit is not None:
            yield from self._timed_pieces(most, self.time_limit)
        elif self.sweeps:
            for first in range(0, self.sweeps, most):
                yield np.arange(first, min(first + most, self.sweeps)) / max(self.sweeps - 1, 1)

    def _timed_pieces(self, most: int, time_limit: float) -> Iterator[Vector]:
        """Each piece is sized by the last one's speed, and placed by the clock.

        So a machine that turns busy makes fewer sweeps, but still ends cold and on time.
        """
        begun = self.elapsed()
        # Reading out the answer takes about as long as setting up did.
        span = time_limit - begun - min(begun, time_limit / 10)
        sweeps = math.inf if self.sweeps is None else self.sweeps
        done, count, pace, now, reached = 0, 1, 0.0, 0.0, 0.0
        while done < sweeps and now < span * (1 - CRUMB):
            count = int(min(count, sweeps - done))
            ahead = np.arange(count)
            by_clock = (now + pace * ahead) / span
            progress = np.maximum(by_clock, (done + ahead) / max(sweeps - 1, 1)).clip(reached, 1)
            yield progress
            before, now = now, self.elapsed() - begun
            done, reached, pace = done + count, progress[-1], max(now - before, 1e-9) / count
            count = max(1, min(most, GROWTH * count, int(BITE * (span - now) / pace)))

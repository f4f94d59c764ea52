"""Queens: how often, and how soon, each size of board is solved."""

from statistics import median

import classicnets as cn
from benchmarks._problems import timed
from benchmarks._timing import duration, table

BOARDS = ((8, 100), (1000, 20), (100_000, 3))  # side, seeds


def main(boards=BOARDS):
    row = table("Queens", "side", "solved", "median time", "longest")
    for n, seeds in boards:
        cn.solve_queens(n, sweeps=1)
        runs = [timed(cn.solve_queens, n, random_state=seed) for seed in range(seeds)]
        times = [seconds for _, seconds in runs]
        solved = f"{sum(board.valid for board, _ in runs)} of {seeds}"
        row(f"{n:,}", solved, duration(median(times)), duration(max(times)))

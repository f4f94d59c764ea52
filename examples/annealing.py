"""Anneal a tour and a board, and watch the tour's length fall with the temperature."""

import matplotlib.pyplot as plt
import numpy as np

import classicnets as cn

rng = np.random.default_rng(0)
tour = cn.solve_tsp(rng.normal(size=(300, 2)), sweeps=10_000, random_state=0)
board = cn.solve_queens(10, placed=[(0, 4)], random_state=0)

figure, (left, middle, right) = plt.subplots(1, 3, figsize=(14, 4.6), layout="constrained")
cn.plot.tour(tour, left)
cn.plot.cooling(tour, middle)
cn.plot.board(board, right)
figure.savefig("annealing.png", dpi=130)

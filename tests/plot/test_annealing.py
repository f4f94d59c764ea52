import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.spatial.distance import pdist, squareform

import classicnets as cn


@pytest.fixture
def ax():
    return Figure().add_subplot()


def test_each_piece_stands_on_its_square(ax):
    board = cn.solve_queens(6, random_state=0)
    squares = [text.get_position() for text in cn.plot.board(board, ax).texts]
    assert squares == list(zip(board.columns, range(6), strict=True))


@pytest.mark.parametrize("n", [1, 2, 12])
def test_cities_known_by_their_distances_are_drawn_to_scale(ax, n):
    distances = squareform(pdist(np.random.default_rng(0).random((n, 2))))
    tour = cn.solve_tsp(cn.Cities(distances=distances), sweeps=50)
    path = cn.plot.tour(tour, ax).lines[0].get_xydata()
    assert np.hypot(*np.diff(path, axis=0).T).sum() == pytest.approx(tour.length)


def test_a_failed_network_is_not_drawn_as_a_tour(ax):
    failed = cn.solve_tsp([[0, 0], [1, 0], [1, 1]], method="network", penalty=0.1, sweeps=9)
    assert cn.plot.tour(failed, ax).get_title() == "3 cities: not a tour"


def test_cooling_runs_from_hot_to_cold(ax):
    found = cn.anneal(cn.queens_network(6), sweeps=200, schedule=(2, 0.1), random_state=0)
    record = cn.plot.cooling(found, ax).lines[1].get_xydata()
    assert ax.xaxis_inverted()
    assert (record[0, 0], *record[-1]) == (2, 0.1, -6)

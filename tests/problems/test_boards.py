import itertools

import numpy as np
import pytest

import classicnets as cn


def clashes(columns, diagonals=True):
    pairs = itertools.combinations(enumerate(columns), 2)
    return sum(a == b or (diagonals and abs(a - b) == j - i) for (i, a), (j, b) in pairs)


def minima(model):
    states = np.array(list(itertools.product((0, 1), repeat=model.n_units)))
    return states[((2 * states - 1) * model.nets(states) >= 0).all(axis=1)]


def test_the_minima_of_the_rooks_net_are_the_permutations():
    found = {tuple(state) for state in minima(cn.rooks_network(3))}
    assert found == {tuple(np.eye(3)[list(p)].ravel()) for p in itertools.permutations(range(3))}
    assert minima(cn.rooks_network(3, placed=[(0, 2)]))[:, 2].tolist() == [1, 1]


def test_the_queens_net_has_minus_two_between_attacking_squares():
    net = cn.queens_network(5, bias=0.5)
    for (u, (r, c)), (v, (s, d)) in itertools.product(enumerate(net.labels), repeat=2):
        attack = u != v and (r == s or c == d or abs(r - s) == abs(c - d))
        assert net.weights[u, v] == -2 * attack
    assert (net.biases == 0.5).all()


@pytest.mark.parametrize("n", [1, 2, 9, 60])
def test_rooks(n):
    board = cn.solve_rooks(n, {0: n - 1}, random_state=n)
    assert board.valid
    assert sorted(board.columns) == list(range(n))
    assert board.columns[0] == n - 1


def test_eight_queens_succeed_for_every_seed():
    boards = {tuple(cn.solve_queens(8, random_state=seed).columns) for seed in range(100)}
    assert len(boards) > 20
    assert all(min(columns) == 0 and clashes(columns) == 0 for columns in boards)


@pytest.mark.parametrize(
    ("n", "method"), [(10, "network"), (10, "permutation"), (24, "network"), (500, "auto")]
)
def test_placed_queens_stay(n, method):
    board = cn.solve_queens(n, [(0, 0), (1, 2)], method=method, random_state=0)
    assert (board.valid, board.stop_reason) == (True, "solved")
    assert board.columns[:2].tolist() == [0, 2]
    assert clashes(board.columns.tolist()) == 0


@pytest.mark.parametrize(("n", "placed"), [(2, []), (3, []), (4, [(0, 0)]), (6, [(5, 5)])])
def test_no_solution_is_reported_as_such(n, placed):
    board = cn.solve_queens(n, placed)
    assert (board.valid, board.stop_reason) == (False, "no solution")


def test_giving_up_is_not_called_a_proof():
    board = cn.solve_queens(300, sweeps=1, random_state=0)
    assert (board.valid, board.stop_reason) == (False, "sweeps")


def test_swaps_follow_the_networks_energy():
    net, run = cn.queens_network(9), cn.QueensAnnealer(9, random_state=3)
    swaps = [step.work for step in run.steps(stride=1)]
    for before, swap in itertools.pairwise(swaps):
        assert swap.energy == net.energy(np.eye(9)[swap.columns].ravel())
        assert swap.energy - before.energy == swap.change * swap.taken
        assert swap.taken == (swap.draw < swap.probability)
    plain = cn.solve_queens(9, method="permutation", random_state=3)
    assert np.array_equal(swaps[-1].columns, plain.columns)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: cn.solve_queens(0), "side"),
        (lambda: cn.solve_queens(10**9), "limit is 1,000,000"),
        (lambda: cn.queens_network(1000), "limit is 128"),
        (lambda: cn.rooks_network(3, bias=0), "empty board"),
        (lambda: cn.solve_queens(8, [(0, 0), (3, 3)]), "attack each other"),
        (lambda: cn.solve_rooks(8, [(0, 8)]), "off the board"),
        (lambda: cn.solve_rooks(8, (0, 3)), "pair"),
    ],
)
def test_mistakes_name_their_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()

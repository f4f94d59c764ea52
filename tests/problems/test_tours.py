import itertools
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linear_sum_assignment

import classicnets as cn


def scatter(n, seed=0):
    return np.random.default_rng(seed).random((n, 2))


def one_way(n, seed=0):
    return cn.Cities(distances=np.random.default_rng(seed).integers(0, 50, (n, n)))


def shortest(cities):
    d, n = cities.matrix(), len(cities)
    orders = np.array([(0, *rest) for rest in itertools.permutations(range(1, n))])
    return d[orders, np.roll(orders, -1, axis=1)].sum(axis=1).min()


@pytest.mark.parametrize("n", range(1, 9))
def test_small_tours_match_brute_force(n):
    for seed in range(5):
        for cities in cn.Cities(scatter(n, seed)), one_way(n, seed):
            tour = cn.solve_tsp(cities, sweeps=1000, random_state=seed)
            assert sorted(tour.order) == list(range(n))
            assert tour.length == pytest.approx(shortest(cities))


@pytest.mark.parametrize("cities", [cn.Cities(scatter(11)), one_way(11)], ids=["both ways", "one"])
def test_each_move_changes_the_length_as_it_says(cities):
    settings = {"reads": 1, "sweeps": 150, "schedule": cities.matrix().mean(), "random_state": 0}
    run = cn.TourAnnealer(cities, **settings)
    moves = [step.work for step in run.steps(stride=1)]
    for before, move in itertools.pairwise(moves):
        assert move.length == pytest.approx(cities.length(move.order))
        assert move.length - before.length == pytest.approx(move.change if move.taken else 0)
        assert move.taken == (move.draw < move.probability)
    kinds = {move.move for move in moves if move.taken}
    assert len(kinds) == (4 if cities.distances is None else 2)
    assert np.array_equal(run.result().history, cn.solve_tsp(cities, **settings).history)


def test_a_seed_gives_one_tour_at_any_thread_count():
    one, two = (cn.solve_tsp(scatter(200), sweeps=50, random_state=0, n_jobs=n) for n in (1, 2))
    assert np.array_equal(one.order, two.order)


def test_a_target_stops_it_early():
    full = cn.solve_tsp(scatter(30), sweeps=3000, random_state=0)
    early = cn.solve_tsp(scatter(30), sweeps=3000, target=1.02 * full.length, random_state=0)
    assert (full.stop_reason, early.stop_reason) == ("sweeps", "target")
    assert early.history.sweep[-1] < full.history.sweep[-1]


@pytest.mark.parametrize("copies", [3, 12, 40])
def test_repeated_addresses_cost_nothing(copies):
    alone = cn.solve_tsp(scatter(40), sweeps=2000, random_state=0)
    crowded = cn.solve_tsp(np.repeat(scatter(40), copies, axis=0), sweeps=2000, random_state=0)
    assert crowded.length < 1.01 * alone.length


def test_many_cities_need_no_matrix():
    cn.solve_tsp(scatter(4), sweeps=1)
    tracemalloc.start()
    tour = cn.solve_tsp(scatter(20_000), reads=1, sweeps=100, random_state=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6
    assert tour.valid
    assert tour.length < 1.1 * 0.7124 * 20_000**0.5  # Beardwood, Halton and Hammersley's law
    assert cn.solve_tsp(np.zeros((3000, 2)), sweeps=2).length == 0


@pytest.mark.parametrize(
    ("name", "optimum"), [("berlin52.tsp", 7542), ("gr17.tsp", 2085), ("ftv33.atsp", 1286)]
)
def test_published_optima(shared, name, optimum):
    assert cn.solve_tsp(cn.read_cities(shared / "tsplib" / name), random_state=0).length == optimum


def test_latitude_and_longitude_are_measured_on_the_globe():
    frame = pd.DataFrame({"Lon": [0, 90, 0], "city": ["a", "b", "pole"], "Lat (deg)": [0, 0, 90]})
    tour = cn.solve_tsp(frame, sweeps=1)
    assert tour.names == ["a", "b", "pole"]
    assert tour.length == pytest.approx(3 * np.pi / 2 * 6371, rel=1e-5)


def test_the_networks_energy_on_a_tour_is_its_length():
    cities = one_way(5)
    net = cn.tour_network(cities)
    for order in itertools.permutations(range(5)):
        assert net.energy(np.eye(5)[list(order)].T.ravel()) == cities.length(order)


@pytest.mark.parametrize("method", ["network", "analogue"])
def test_the_textbook_networks_find_tours_and_admit_when_they_do_not(method):
    tour = cn.solve_tsp(scatter(7), method=method, sweeps=1500, random_state=0)
    assert tour.length == pytest.approx(shortest(tour.cities), rel=0.05)
    assert np.array_equal(tour.grid.argmax(axis=0), tour.order)
    weak = cn.solve_tsp(scatter(7), method=method, sweeps=300, penalty=0.01, random_state=0)
    assert not weak.valid
    assert np.isnan(weak.length)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: cn.solve_tsp([]), "a row for each city"),
        (lambda: cn.solve_tsp([[0, 1], [2, np.nan], [3, 3]]), "City 1 is at"),
        (lambda: cn.solve_tsp(np.ones((5, 4))), "2 or 3 coordinates"),
        (lambda: cn.solve_tsp(-np.ones((5, 5))), "from 0 to 1 is -1"),
        (lambda: cn.solve_tsp(np.zeros((100_001, 2))), "limit"),
        (lambda: cn.solve_tsp(scatter(65), method="network"), "limit is 64"),
        (lambda: cn.solve_tsp(scatter(5), penalty=2), "Only the methods"),
        (lambda: cn.Cities([[151, -34]], metric="great_circle"), "latitude from -90 to 90"),
        (lambda: cn.Cities(scatter(3)).length([0, 1, 1]), "exactly once"),
    ],
)
def test_mistakes_name_their_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_crowds_are_joined_as_their_centres_are():
    generator = np.random.default_rng(1)
    centres = scatter(60, 1)
    crowds = centres[np.arange(400) % 60] + generator.normal(0, 2e-4, (400, 2))
    alone = cn.solve_tsp(centres, sweeps=3000, random_state=0)
    assert cn.solve_tsp(crowds, sweeps=5000, random_state=0).length < 1.02 * alone.length


def test_one_way_tours_come_near_the_assignment_bound():
    distances = np.random.default_rng(0).random((150, 150))
    costs = distances + 1e9 * np.eye(150)
    bound = costs[linear_sum_assignment(costs)].sum()
    assert bound <= cn.solve_tsp(distances, sweeps=10, random_state=0).length < 1.1 * bound

import itertools

import numpy as np
import pytest
from scipy import sparse

import classicnets as cn
from classicnets import EnergyModel


def every_state(model):
    values = (0, 1) if model.units == "binary" else (-1, 1)
    return np.array(list(itertools.product(values, repeat=model.n_units)))


def glass(n=40, seed=0, whole=False):
    couplings = np.triu(np.random.default_rng(seed).normal(size=(n, n)), 1)
    return EnergyModel.from_ising(None, np.rint(3 * couplings) if whole else couplings)


def ring(n):
    return sparse.diags_array([np.ones(n - 1), [1.0]], offsets=[1, 1 - n])


KINDS = {
    "int8": lambda rng: rng.integers(-2, 3, (10, 10)),
    "int16": lambda rng: rng.integers(-99, 100, (10, 10)) / 10,
    "int32": lambda rng: rng.normal(size=(10, 10)),
    "int64": lambda rng: rng.normal(size=(10, 10)) + np.diag([1e9] + [0] * 9),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("acceptance", ["metropolis", "boltzmann"])
def test_small_models_reach_the_optimum_of_brute_force(kind, acceptance):
    for seed in range(10):
        Q = KINDS[kind](np.random.default_rng(seed))
        model = EnergyModel.from_qubo(Q, offset=3)
        run = cn.Annealer(model, 32, 200, random_state=seed, acceptance=acceptance)
        found, x = run.run(), every_state(model)
        assert run.net.wiring.weights.dtype == kind
        assert found.best_energy == pytest.approx(((x @ Q) * x).sum(axis=1).min() + 3)
        assert found.energies == pytest.approx(((found.states @ Q) * found.states).sum(axis=1) + 3)
        assert found.history.lowest_energy.min() == pytest.approx(found.best_energy, abs=1e-4)


def test_every_read_ends_in_a_local_minimum_even_if_it_never_cools():
    model = glass()
    found = cn.anneal(model, reads=45, sweeps=3, schedule=1e9, random_state=0)
    assert found.states.shape == (45, 40)
    assert (found.states * model.nets(found.states) > 0).all()


def test_a_seed_gives_one_answer_at_any_thread_count_and_stride():
    model = glass(12)
    plain = cn.anneal(model, 70, 6, random_state=1, n_jobs=1)
    for stride, n_jobs in (None, 3), (1, 1), (5, 2), (30, 1):
        run = cn.Annealer(model, 70, 6, random_state=1, n_jobs=n_jobs)
        for _ in run.steps(stride):
            pass
        assert np.array_equal(run.result().states, plain.states)
        assert np.array_equal(run.result().history, plain.history)


@pytest.mark.parametrize("whole", [True, False])
def test_rescaling_and_recoding_change_nothing(whole):
    model = glass(whole=whole)
    first = cn.anneal(model, sweeps=20, random_state=0)
    recoded = cn.anneal(model.as_units("binary"), sweeps=20, random_state=0)
    assert np.array_equal(2 * recoded.states - 1, first.states)
    assert recoded.history.temperature == pytest.approx(first.history.temperature)
    for scale in 1e-9, 0.3, 7e11:
        scaled = EnergyModel(scale * model.weights, units="bipolar")
        found = cn.anneal(scaled, sweeps=20, random_state=0)
        assert np.array_equal(found.states, first.states)
        assert found.history.temperature / scale == pytest.approx(first.history.temperature)


def test_ferromagnets_align():
    lattice = sparse.kron(ring(30), sparse.eye(30)) + sparse.kron(sparse.eye(30), ring(30))
    for bonds in ring(500), lattice, np.triu(np.ones((80, 80)), 1):
        found = cn.anneal(EnergyModel.from_ising(None, -bonds), random_state=0)
        assert found.best_energy == -bonds.sum()


@pytest.mark.parametrize("penalty", [20, 1e6])
def test_a_penalty_does_not_hide_the_objective(penalty):
    costs = np.random.default_rng(0).integers(1, 20, (12, 3))
    one_of_three = np.kron(np.eye(12), np.ones((3, 3)) - 2 * np.eye(3))
    free = -np.triu(np.ones((30, 30)), 1) / 10 + np.eye(30)  # All on is best; all off is a trap.
    Q = sparse.block_diag([penalty * one_of_three + np.diag(costs.ravel()), free])
    state = cn.anneal(EnergyModel.from_qubo(Q), random_state=0).best_state
    assert (state[:36].reshape(12, 3).sum(axis=1) == 1).all()
    assert state[36:].all()


@pytest.mark.parametrize("acceptance", ["metropolis", "boltzmann"])
def test_a_steady_temperature_gives_boltzmanns_mean_energy(acceptance):
    model = glass(6)
    energies = model.energy(every_state(model))
    exact = np.average(energies, weights=np.exp(-energies / 1.5))
    found = cn.anneal(model, sweeps=3000, schedule=1.5, acceptance=acceptance, random_state=0)
    assert found.history.mean_energy[20:].mean() == pytest.approx(exact, abs=0.04)


@pytest.mark.parametrize("schedule", [None, (3, 0)])
@pytest.mark.parametrize("acceptance", ["metropolis", "boltzmann"])
@pytest.mark.parametrize("units", ["binary", "bipolar"])
def test_each_step_shows_its_arithmetic(units, acceptance, schedule):
    model = glass(5, whole=True).as_units(units)
    state = np.ones(5)
    settings = {"schedule": schedule, "acceptance": acceptance, "initial_states": state}
    flips = [step.work for step in cn.Annealer(model, 1, 20, random_state=0, **settings).steps(1)]
    assert [flip.unit for flip in flips] == list(range(5)) * 20
    for flip in flips:
        other = state.copy()
        other[flip.unit] = (units == "binary") - state[flip.unit]
        assert flip.net == model.nets(state)[flip.unit]
        assert flip.change == model.energy(other) - model.energy(state)
        assert flip.taken == (flip.draw < flip.probability)
        state = other if flip.taken else state
        assert np.array_equal(flip.state, state)
    assert {flip.taken for flip in flips} == {True, False}


@pytest.mark.parametrize("whole", [True, False])
def test_it_says_why_it_stopped(whole):
    model = glass(whole=whole)
    full = cn.anneal(model, sweeps=500, random_state=0)
    early = cn.anneal(model, sweeps=500, target=full.best_energy, random_state=0)
    never = cn.anneal(model, sweeps=500, target=full.best_energy - 1e-7, random_state=0)
    assert (full.stop_reason, full.sweeps) == (never.stop_reason, never.sweeps) == ("sweeps", 500)
    assert (early.stop_reason, early.best_energy) == ("target", full.best_energy)
    assert early.sweeps < 400
    assert cn.anneal(model, time_limit=1e-9).stop_reason == "time_limit"
    assert cn.anneal(model, time_limit=60, target=0.9 * full.best_energy).stop_reason == "target"


def test_a_good_starting_state_is_never_lost():
    model = glass()
    best = cn.anneal(model, random_state=0)
    again = cn.anneal(model, sweeps=2, schedule=100, initial_states=best.states[:33])
    assert (again.energies <= best.energies[:33] + 1e-9).all()


def test_labels_come_back():
    model = EnergyModel.from_qubo({("a", "a"): -1, (7, 7): -2, ("a", 7): 4})
    assert cn.anneal(model).best_by_label == {"a": 0, 7: 1}


@pytest.mark.parametrize("n", [0, 1, 3])
def test_a_net_with_no_weights(n):
    assert cn.anneal(EnergyModel(np.zeros((n, n)), offset=2), sweeps=3).best_energy == 2


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"reads": 0}, "reads"),
        ({"reads": 10**9}, "limit"),
        ({"sweeps": 2.5}, "sweeps"),
        ({"time_limit": 0}, "above 0"),
        ({"target": np.nan}, "target"),
        ({"schedule": (1, -1)}, "schedule"),
        ({"acceptance": "always"}, "acceptance"),
        ({"initial_states": [0, 1, 1]}, "only -1 and 1"),
        ({"initial_states": np.ones((2, 3)), "reads": 5}, "2 rows"),
    ],
)
def test_mistakes_name_their_cause(settings, cause):
    with pytest.raises(ValueError, match=cause):
        cn.anneal(glass(3), **settings)


def test_only_an_energy_can_be_annealed():
    with pytest.raises(ValueError, match="from_qubo"):
        cn.anneal(np.eye(2))
    with pytest.raises(ValueError, match="asymmetric"):
        cn.anneal(EnergyModel([[0, 1], [-1, 0]], asymmetric=True))
    with pytest.raises(TypeError, match="num_reads"):
        cn.anneal(glass(3), num_reads=3)

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import classicnets as cn

PING_PONG = cn.EnergyModel([[0, 1], [-1, 0]], units="bipolar", asymmetric=True)
conventions = {
    "seed": st.integers(0, 10**6),
    "units": st.sampled_from(["binary", "bipolar"]),
    "fires": st.sampled_from([">=", ">", "keep"]),
    "form": st.sampled_from([np.array, sparse.csr_array]),
}


def in_tenths(seed, units, symmetric=True, n=6):
    generator = np.random.default_rng(seed)
    weights = generator.integers(-3, 4, (n, n)) * (1 - np.eye(n, dtype=int))
    if symmetric:
        weights = np.triu(weights) + np.triu(weights).T
    start = generator.choice([0 if units == "binary" else -1, 1], n)
    return weights, generator.integers(-3, 4, n), start


@given(**conventions, together=st.booleans(), symmetric=st.booleans())
def test_every_step_matches_exact_arithmetic(seed, units, fires, form, together, symmetric):
    weights, biases, start = in_tenths(seed, units, symmetric)
    model = cn.EnergyModel(form(weights / 10), biases / 10, units, asymmetric=not symmetric)
    state, off = start.tolist(), 0 if units == "binary" else -1

    def fired(unit):
        net = Fraction(int(weights[unit] @ state + biases[unit]), 10)
        return 1 if net > 0 else off if net < 0 else {">=": 1, ">": off, "keep": state[unit]}[fires]

    update = "synchronous" if together else "asynchronous"
    for step in model.run_steps(start, stride=1, update=update, fires=fires):
        if together:
            state = [fired(unit) for unit in range(6)]
        else:
            state[step.row] = fired(step.row)
        assert step.work.states[0].tolist() == state
    assert model.run(start, update=update, fires=fires).states.tolist() == state


@given(**conventions, update=st.sampled_from(["asynchronous", "random"]))
def test_energy_never_rises_under_asynchronous_updates(seed, units, fires, form, update):
    weights, biases, start = in_tenths(seed, units, n=12)
    model = cn.EnergyModel(form(weights / 10), biases / 10, units, offset=3)
    rules, energy = {"update": update, "fires": fires, "random_state": seed}, model.energy(start)
    for step in model.run_steps(start, stride=1, **rules):
        before, energy = energy, model.energy(step.work.states[0])
        assert energy <= before + 1e-12
        assert step.work.energies[0] == pytest.approx(energy)
    run = model.run(start, **rules)
    assert run.settled
    assert run.energies[[0, -1]] == pytest.approx([model.energy(start), energy])


def test_cycles_are_reported_with_their_period():
    assert PING_PONG.run([1, 1])[1:3] == ("cycle", 2)
    assert PING_PONG.run([1, 1], update="synchronous")[1:3] == ("cycle", 4)
    assert PING_PONG.run([1, 1], update="random", max_sweeps=9)[1:4] == ("unsettled", 0, 9)
    ring = cn.EnergyModel(np.roll(np.eye(11), 1, axis=0), -0.5, asymmetric=True)
    runs = ring.run([np.eye(11)[0], np.ones(11)], update="synchronous")
    assert runs.outcome.tolist() == ["cycle", "settled"]
    assert runs.period.tolist() == [11, 0]


def test_a_short_order_is_completed_and_a_wrong_one_refused():
    model = cn.EnergyModel(np.zeros((4, 4)), 1)
    steps = model.run_steps([0, 0, 0, 0], stride=1, order=[2, 2, 0])
    assert [step.row for step in steps][:5] == [2, 2, 0, 1, 3]
    with pytest.raises(ValueError, match="from 0 to 3"):
        model.run([0, 0, 0, 0], order=[4])
    with pytest.raises(ValueError, match="An order needs"):
        model.run([0, 0, 0, 0], order=[1], update="random")


def test_a_run_does_not_depend_on_its_companions_or_on_threads():
    weights, biases, _ = in_tenths(0, "bipolar", n=300)
    model = cn.EnergyModel(weights, biases, "bipolar")
    starts = np.random.default_rng(0).choice([-1, 1], (450, 300))
    rules = {"update": "random", "random_state": 1}
    together = model.run(starts, n_jobs=2, **rules)
    assert (together.states[-3:] == model.run(starts[-3:], n_jobs=1, **rules).states).all()
    assert together.energies[:, -1] == pytest.approx(model.energy(together.states))

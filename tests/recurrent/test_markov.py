import numpy as np
import pytest

import classicnets as cn

RUIN = {(0, 0): 1, (4, 4): 1} | {(i, i + d): p for i in (1, 2, 3) for d, p in ((1, 0.4), (-1, 0.6))}


def test_gamblers_ruin():
    chain = cn.MarkovChain(RUIN)
    wins = [(1.5**stake - 1) / (1.5**4 - 1) for stake in range(5)]
    assert chain.absorption()[4].sort_index().tolist() == pytest.approx(wins)
    assert chain.stationary(start=2).loc[4] == pytest.approx(wins[2])
    with pytest.raises(ValueError, match="Pass start"):
        chain.stationary()


def test_the_stationary_distribution_is_a_fixed_point_even_when_periodic():
    transitions = np.random.default_rng(0).dirichlet(np.ones(13), 13)
    shares = cn.MarkovChain(transitions).stationary().to_numpy()
    assert shares @ transitions == pytest.approx(shares)
    assert cn.MarkovChain([[0, 1], [1, 0]]).stationary().tolist() == [0.5, 0.5]


@pytest.mark.parametrize("units", ["binary", "bipolar"])
@pytest.mark.parametrize("temperature", [2.0, 0.1])
def test_a_nets_chain_has_the_boltzmann_distribution(units, temperature):
    square = np.random.default_rng(0).normal(size=(6, 6))
    model = cn.EnergyModel.from_qubo(square).as_units(units)
    shares = cn.MarkovChain.from_net(model, temperature).stationary().to_numpy()
    assert shares == pytest.approx(model.probabilities(temperature), rel=1e-9, abs=0)


def test_at_zero_temperature_the_sinks_absorb():
    chain = cn.MarkovChain.from_net(cn.EnergyModel([[0, -2], [-2, 0]], 1), temperature=0)
    assert chain.absorption().loc["11"].to_dict() == {"01": 0.5, "10": 0.5}


def test_a_sampled_walk_gives_the_chain_back(reloaded):
    chain = reloaded(cn.MarkovChain([[0.5, 0.5, 0], [0.1, 0.2, 0.7], [1, 0, 0]], "abc"))
    counted = cn.MarkovChain.from_sequences([chain.sample(30_000, "a", random_state=0)])
    assert counted.labels == ("a", "b", "c")
    assert counted.transitions == pytest.approx(chain.transitions, abs=0.02)
    assert cn.MarkovChain.from_sequences(["ab", "cb"]).transitions[:, 1].tolist() == [1, 1, 1]


def test_labels_stay_text_in_dot():
    dot = cn.MarkovChain([[1]], ['"] -> \\N &lt;']).to_dot()
    assert r'0 [label="\"] -> \\N &amp;lt;"]' in dot


@pytest.mark.parametrize(
    ("rows", "message"), [([[0.5, 0.4], [0, 1]], "sum to 0.9"), ([[2, -1], [0, 1]], "negative")]
)
def test_mistakes_are_named(rows, message):
    with pytest.raises(ValueError, match=message):
        cn.MarkovChain(rows)

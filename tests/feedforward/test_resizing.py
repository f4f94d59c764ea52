import numpy as np
import pytest

import classicnets as cn

SQUARE, XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
X = np.random.default_rng(0).uniform(-2, 2, (200, 1))
WAVE = np.sin(3 * X[:, 0])


def test_growth_finds_that_xor_needs_more_than_one_unit():
    start = cn.Backprop(1, learning_rate=0.5, momentum=0.9, patience=None)
    grown = cn.grow(start, SQUARE, XOR, X_val=SQUARE, y_val=XOR)
    assert grown.model.predict(SQUARE).round().tolist() == XOR
    assert grown.trials[0].hidden == (1,)
    assert grown.trials[0].error > 0.1
    assert not hasattr(start, "weights_")


@pytest.mark.parametrize("hidden", [12, (6, 6)])
def test_pruning_shrinks_a_net_and_keeps_its_fit(hidden):
    start = cn.Backprop(hidden, "tanh", "linear", solver="levenberg_marquardt", epochs=60)
    pruned = cn.prune(start, X, WAVE)
    assert sum(pruned.model.hidden) == len(pruned.units) <= 7
    assert pruned.model.score(X, WAVE) > 0.99
    assert str(pruned).count("chosen") == 1


def test_each_unit_gets_its_verdict():
    rows = np.random.default_rng(0).normal(size=(100, 3))
    y = np.tanh(rows[:, 0])
    # The first unit is the answer, the second is not heard, and the third adds noise.
    weights = [np.eye(3), [[1, 0, 0.5]]]
    net = cn.Backprop(3, "tanh", "linear", learning_rate=0, epochs=1, initial_weights=weights)
    pruned = cn.prune(net.fit(rows, y), rows, y, X_val=rows, y_val=y)
    verdicts = [unit.verdict for unit in pruned.trials[0].units]
    assert verdicts == ["essential", "harmless", "harmful"]
    assert pruned.model.weights_[0].tolist() == [[1, 0, 0]]


def test_other_models_are_refused():
    with pytest.raises(ValueError, match="Only a Backprop"):
        cn.grow(cn.DeltaRule(), X, WAVE)

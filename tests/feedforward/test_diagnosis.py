import numpy as np
import pytest

import classicnets as cn

SQUARE, XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]


def noisy_wave(rows, seed=0):
    random = np.random.default_rng(seed)
    X = random.uniform(-2, 2, (rows, 1))
    return X, np.sin(2 * X[:, 0]) + random.normal(0, 0.2, rows)


def test_a_net_that_has_learned_is_healthy_however_saturated():
    net = cn.Backprop(learning_rate=2, momentum=0.9, epochs=3000, restarts=3, random_state=0)
    assert not cn.diagnose(net.fit(SQUARE, XOR), SQUARE, XOR)
    assert "no sign" in str(cn.diagnose(net))


def test_unscaled_inputs_paralyse_and_scaling_cures():
    X, y = noisy_wave(100)
    start = [np.linspace(-1, 1, 6)[:, None], np.full((1, 6), 0.1)]
    net = cn.Backprop(6, "tanh", learning_rate=0.02, epochs=300, initial_weights=start)
    assert "paralysis" in cn.diagnose(net.fit(100 * X + 500, y), 100 * X + 500, y)
    assert not cn.diagnose(net.fit(X, y), X, y)


def test_outputs_stuck_at_the_wrong_end_are_paralysed():
    unit = cn.DeltaRule("sigmoid", 0.1, 20, initial_bias=12).fit(SQUARE, [0, 0, 0, 1])
    assert "outputs" in cn.diagnose(unit, SQUARE, [0, 0, 0, 1])["paralysis"].evidence


def test_relu_units_that_never_fire_are_paralysed():
    net = cn.Backprop(
        2, "relu", initial_weights=[np.eye(2), [1, 1]], initial_biases=[[-9, -9], [0]]
    )
    assert "never fire" in cn.diagnose(net.fit(SQUARE, XOR), SQUARE, XOR)["paralysis"].evidence


def test_a_high_rate_oscillates():
    X, y = noisy_wave(40)
    net = cn.Backprop(6, "tanh", learning_rate=0.25, epochs=100, shuffle=True, random_state=0)
    assert "oscillation" in cn.diagnose(net.fit(X, y))


def test_too_small_a_net_is_on_a_plateau():
    net = cn.Backprop(1, learning_rate=0.5, epochs=5000, random_state=0).fit(SQUARE, XOR)
    assert "plateau" in cn.diagnose(net, SQUARE, XOR)


def test_a_large_net_on_few_rows_overfits():
    X_val, y_val = noisy_wave(200, seed=1)
    net = cn.Backprop(30, "tanh", solver="rprop", batch_size=None, patience=None, random_state=0)
    assert "overfitting" in cn.diagnose(net.fit(*noisy_wave(15), X_val=X_val, y_val=y_val))


def test_divergence_is_named_after_the_error():
    unit = cn.DeltaRule(learning_rate=5)
    with pytest.raises(ValueError, match="diverged"):
        unit.fit(*noisy_wave(20))
    assert list(cn.diagnose(unit)) == ["divergence"]


@pytest.mark.parametrize(("y", "name"), [(XOR, "inseparable"), ([0, 0, 0, 1], "unconverged")])
def test_a_perceptron_is_told_whether_more_epochs_would_help(y, name):
    unit = cn.Perceptron(epochs=2, pocket=True).fit(SQUARE, y)
    assert list(cn.diagnose(unit, SQUARE, y)) == [name]


def test_a_learning_curve_rises_and_its_smallest_sets_have_every_class():
    X = np.random.default_rng(0).normal(size=(200, 5))
    y = X.sum(axis=1) > 2.5
    curve = cn.learning_curve(cn.Perceptron(pocket=True), X, y, sizes=[4, 150], repeats=5)
    few, many = curve.test_scores.mean(axis=1)
    assert curve.test_scores.shape == (2, 5)
    assert few + 0.05 < many

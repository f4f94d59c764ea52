"""Layered nets' kernels use pointers, which no bounds check sees, so shapes are the only guard."""

import copy

import numpy as np
import pytest

import classicnets as cn

X = np.random.default_rng(0).normal(size=(40, 3))
X_WITH_A_GAP = np.where(np.arange(120).reshape(40, 3) == 7, np.nan, X)
Y = (X[:, 0] > 0) + 1 * (X[:, 1] > 0)
NETS = [
    (cn.Perceptron(epochs=2, pocket=True), X),
    (cn.Backprop((4, 5), epochs=2), X),
    (cn.MLPClassifier((4, 5), epochs=2, ensemble=2), X_WITH_A_GAP),
    (cn.MLPRegressor((4, 5), epochs=2, ensemble=2), X),
    (cn.ElmanRegressor(5, epochs=2), X),
]


def resized(value):
    """Each way to lengthen one side of one array inside `value`, or to drop a list's last item."""
    if isinstance(value, np.ndarray) and value.size:
        for axis in range(value.ndim):
            yield np.concatenate([value, value], axis)
    elif isinstance(value, list):
        yield value[:-1]
        for place, item in enumerate(value):
            yield from ([*value[:place], wrong, *value[place + 1 :]] for wrong in resized(item))


@pytest.mark.parametrize(("net", "rows"), NETS, ids=[type(net).__name__ for net, _ in NETS])
def test_a_file_whose_shapes_disagree_is_refused(net, rows, tmp_path):
    state = vars(net.fit(rows, Y))
    faults = [("n_features_in_", 4)] + [
        (name, wrong)
        for name in sorted(net._state.keys() & state.keys())
        for wrong in resized(state[name])
    ]
    assert len(faults) > 5
    for name, wrong in faults:
        damaged = copy.copy(net)
        setattr(damaged, name, wrong)
        cn.save(damaged, tmp_path / "net")
        with pytest.raises(ValueError, match=r"cannot be opened|is damaged"):
            cn.load(tmp_path / "net")


def test_weights_of_nan_do_not_index_the_sigmoid_table():
    net = cn.Backprop(activation="table_sigmoid", epochs=1).fit(X, Y / 2)
    for wild in (np.nan, np.inf, -np.inf):
        net.biases_[-1][:] = wild
        assert np.isin(net.predict(X).round(), (0, 1)).all()

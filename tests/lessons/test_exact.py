"""Hand-sized problems come out as they do in exact fractions."""

import random
from fractions import Fraction
from itertools import product

import classicnets as cn


def tenths(draw, count, most=5):
    return [Fraction(draw.randint(-most, most), 10) for _ in range(count)]


def floats(numbers):
    return [float(number) for number in numbers]


def shown(row, names):
    cells = row.cells
    return [cells[name].value for name in names]


def test_a_thousand_perceptrons():
    draw, ties = random.Random(0), 0
    for _ in range(1000):
        low, fires, learns = draw.choice([0, -1]), draw.choice([">=", ">"]), draw.random() < 0.5
        X = list(product([low, 1], repeat=2))
        targets = draw.sample([low, 1, draw.choice([low, 1]), draw.choice([low, 1])], 4)
        (*w, bias), rate = tenths(draw, 3), Fraction(draw.randint(1, 3), 10)
        unit = cn.Perceptron(
            float(rate),
            3,
            units="bipolar" if low else "binary",
            fires=fires,
            initial_weights=floats(w),
            initial_bias=float(bias),
            learn_bias=learns,
        )
        rows = iter(cn.explain(unit, X, targets))
        for _ in range(3):
            errors = []
            for x, target in zip(X, targets, strict=True):
                net = w[0] * x[0] + w[1] * x[1] + bias
                activation = 1 if net > 0 or (net == 0 and fires == ">=") else low
                errors.append(target - activation)
                w = [old + rate * errors[-1] * signal for old, signal in zip(w, x, strict=True)]
                bias, ties = bias + rate * errors[-1] * learns, ties + (net == 0)
                got = shown(next(rows), ["net", "activation", "error", "w1", "w2"])
                assert repr(got) == repr(floats([net, activation, errors[-1], *w]))
            if not any(errors):
                break
        assert next(rows, None) is None
    assert ties > 500


def test_a_thousand_hopfield_nets():
    draw, ties, units = random.Random(0), 0, range(4)
    for _ in range(1000):
        low, fires = draw.choice([0, -1]), draw.choice([">=", ">", "keep"])
        upper = {(i, j): tenths(draw, 1, 3)[0] for i in units for j in units if i < j}
        w = [[upper.get((min(i, j), max(i, j)), 0) for j in units] for i in units]
        biases, order = tenths(draw, 4, 3), draw.sample(units, 4)
        state = [draw.choice([low, 1]) for _ in units]
        net = cn.Hopfield.from_weights(
            [*map(floats, w)],
            floats(biases),
            units="bipolar" if low else "binary",
            fires=fires,
            order=order,
        )
        rows, before = iter(cn.explain(net, state)), None
        while before != state:
            before, state = state, list(state)
            for i in order:
                total = sum(w[i][j] * state[j] for j in units) + biases[i]
                at_zero = {">=": 1, ">": low, "keep": state[i]}[fires]
                state[i], ties = (
                    1 if total > 0 else low if total < 0 else at_zero,
                    ties + (total == 0),
                )
                energy = -sum(weight * state[a] * state[b] for (a, b), weight in upper.items())
                energy -= sum(bias * a for bias, a in zip(biases, state, strict=True))
                got = shown(next(rows), ["net", "activation", "energy"])
                assert repr(got) == repr(floats([total, state[i], energy]))
        assert next(rows, None) is None
    assert ties > 500

"""The perceptron rule and its pocket. Two classes share one unit; more have a unit each."""

from typing import NamedTuple

import numpy as np

from classicnets._kernels.jit import kernel
from classicnets._kernels.ties import is_tie, tie_width
from classicnets._types import Indices, Matrix, Vector

MISTAKES, SQUARED_CHANGE, PENDING, UNSCORED, POCKET_MISTAKES = range(5)


class Rule(NamedTuple):
    """The conventions of a run."""

    low: float  # the activation of a unit that does not fire: 0 or -1
    error: float  # what multiplies rate * x on a mistake: 1, or 2 for 1 - (-1)
    fires_at_zero: bool
    learn_bias: bool
    batch_size: int
    pocket_every: int  # examples between scorings of the pocket; 0 for no pocket


class PerceptronWork(NamedTuple):
    """The last example's numbers, one for each unit, and the weights as it left them.

    `change` and `bias_change` are summed over the batch so far. `tally` holds the epoch's mistakes
    and squared change, two flags, and the mistakes that the pocket's weights make.
    """

    net: Vector
    target: Vector
    activation: Vector
    error: Vector
    change: Matrix
    bias_change: Vector
    weights: Matrix
    biases: Vector
    pocket_weights: Matrix
    pocket_biases: Vector
    tally: Vector


@kernel(reorder=True, inline=True)
def answer(
    X: Matrix, row: int, weights: Matrix, biases: Vector, fires_at_zero: bool, net: Vector
) -> int:
    """Fill `net` and give the class: whether a lone unit fires, or the first with the most net."""
    width = tie_width(net)
    winner, winner_size = 0, 0.0
    for unit in range(len(weights)):
        total, size = biases[unit], abs(biases[unit])
        for i in range(np.uintp(X.shape[1])):
            term = weights[unit, i] * X[row, i]
            total += term
            size += abs(term)
        net[unit] = 0 if is_tie(total, size, width) else total
        lead = net[unit] - net[winner]
        if unit == 0 or (lead > 0 and not is_tie(lead, size + winner_size, width)):
            winner, winner_size = unit, size
    if len(weights) == 1:
        return int(net[0] >= 0 if fires_at_zero else net[0] > 0)
    return winner


@kernel
def answer_all(
    X: Matrix, weights: Matrix, biases: Vector, fires_at_zero: bool, nets: Matrix, answers: Indices
) -> None:
    """The nets and the class of every row."""
    for row in range(len(X)):
        answers[row] = answer(X, row, weights, biases, fires_at_zero, nets[row])


@kernel(inline=True)
def exact_sum(a: float, b: float, width: float) -> float:
    """a + b, where terms that cancel leave 0.

    The residue of 0.3 - 0.1 - 0.1 - 0.1 would otherwise decide a later net all by itself.
    """
    return a - a if is_tie(a + b, abs(a) + abs(b), width) else a + b


@kernel(inline=True)
def add_change(X: Matrix, row: int, rate: float, learn_bias: bool, work: PerceptronWork) -> None:
    """change += rate * error * x. The bias is a weight whose input is always 1."""
    change, real = work.change, X.dtype.type
    width = real(tie_width(work.net))
    for unit in range(len(change)):
        step = real(rate * work.error[unit])
        if step != 0:
            for i in range(np.uintp(X.shape[1])):
                change[unit, i] = exact_sum(change[unit, i], step * X[row, i], width)
            if learn_bias:
                work.bias_change[unit] = exact_sum(work.bias_change[unit], step, width)


@kernel(reorder=True, inline=True)
def apply_change(work: PerceptronWork) -> float:
    """w += change. Gives the summed squares of the change."""
    weights, change, real = work.weights, work.change, work.net.dtype.type
    width, squares = real(tie_width(work.net)), real(0)
    for unit in range(len(weights)):
        for i in range(np.uintp(weights.shape[1])):
            weights[unit, i] = exact_sum(weights[unit, i], change[unit, i], width)
            squares += change[unit, i] * change[unit, i]
        work.biases[unit] = exact_sum(work.biases[unit], work.bias_change[unit], width)
        squares += work.bias_change[unit] * work.bias_change[unit]
    return float(squares)


@kernel(inline=True)
def clear_change(work: PerceptronWork) -> None:
    """Start a batch from no change."""
    change = work.change
    for unit in range(len(change)):
        work.bias_change[unit] = 0
        for i in range(np.uintp(change.shape[1])):
            change[unit, i] = 0


@kernel
def offer_to_pocket(X: Matrix, classes: Indices, fires_at_zero: bool, work: PerceptronWork) -> None:
    """Pocket the weights if they make fewer mistakes on the whole set than any before them."""
    weights, biases, net = work.weights, work.biases, np.empty_like(work.net)
    mistakes, fewest = 0, work.tally[POCKET_MISTAKES]
    for row in range(len(X)):
        mistakes += answer(X, row, weights, biases, fires_at_zero, net) != classes[row]
        if mistakes >= fewest:
            return
    work.tally[POCKET_MISTAKES] = mistakes
    for unit in range(len(weights)):
        work.pocket_biases[unit] = biases[unit]
        for i in range(weights.shape[1]):
            work.pocket_weights[unit, i] = weights[unit, i]


@kernel
def present(
    X: Matrix,
    classes: Indices,
    order: Indices,
    first: int,
    rates: Vector,
    rule: Rule,
    work: PerceptronWork,
) -> None:
    """Present an example for each of `rates`, from place `first` of the epoch's `order`."""
    tally, weights, biases, net = work.tally, work.weights, work.biases, work.net
    first_class = 1 if len(weights) == 1 else 0  # A lone unit stands for the second class.
    in_batch, pending = first % rule.batch_size, tally[PENDING] != 0
    for place in range(first, first + len(rates)):
        row, last = order[place], place + 1 == len(order)
        if pending and in_batch == 0:
            clear_change(work)
            pending = False

        given, wanted = answer(X, row, weights, biases, rule.fires_at_zero, net), classes[row]
        for unit in range(len(weights)):
            fires, should = given == first_class + unit, wanted == first_class + unit
            work.activation[unit] = 1.0 if fires else rule.low
            work.target[unit] = 1.0 if should else rule.low
            work.error[unit] = rule.error * (int(should) - int(fires))
        if given != wanted:
            add_change(X, row, rates[place - first], rule.learn_bias, work)
            tally[MISTAKES] += 1
            pending = True

        in_batch = 0 if in_batch + 1 == rule.batch_size or last else in_batch + 1
        if pending and in_batch == 0:
            tally[SQUARED_CHANGE] += apply_change(work)
            tally[UNSCORED] = 1
        if rule.pocket_every and tally[UNSCORED] and (last or (place + 1) % rule.pocket_every == 0):
            offer_to_pocket(X, classes, rule.fires_at_zero, work)
            tally[UNSCORED] = 0
    tally[PENDING] = pending

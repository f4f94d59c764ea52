"""Showing the work: the steps of any model as a table, written out, left blank or marked.

A family's `Lesson` turns the buffers of the model's own kernels into `Row`s. Everything else
(the formats, blank sheets, the checker) reads rows and knows no family.

>>> from classicnets import Perceptron
>>> unit = Perceptron(0.1, initial_weights=[0.3, -0.1], initial_bias=-0.2, learn_bias=False)
>>> live = lesson_for(unit, [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1])
>>> row = live.advance(3)
>>> row.title, row.written()[0]
('Epoch 1, example 3', 'net = 0.3×1 + (−0.1)×0 − 0.2 = 0.1')
"""

from classicnets.lessons.explanation import Explanation, explain
from classicnets.lessons.families import lesson_for
from classicnets.lessons.lesson import Lesson
from classicnets.lessons.rows import Line, Row

__all__ = ["Explanation", "Lesson", "Line", "Row", "explain", "lesson_for"]

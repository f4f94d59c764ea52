import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn.datasets import load_iris

import classicnets as cn

IRIS = load_iris(as_frame=True).frame


@pytest.fixture(scope="module")
def model():
    return cn.TableModel(cn.SOM((4, 6)), label="target").fit(IRIS)


@pytest.fixture
def ax():
    return Figure().add_subplot()


def test_cells_are_regular_hexagons_that_tile(model, ax):
    assert cn.plot.u_matrix(model, ax=ax) is ax
    (cells,) = ax.collections
    corners = np.array([path.vertices for path in cells.get_paths()])
    assert ax.get_aspect() == 1
    np.testing.assert_allclose(np.linalg.norm(np.diff(corners, axis=1), axis=2), 3**-0.5)
    np.testing.assert_allclose(corners[:, :6].mean(axis=1), model.model_.positions_, atol=1e-12)
    np.testing.assert_array_equal(cells.get_array(), model.model_.u_matrix().ravel())


def test_a_component_is_in_the_original_units(model, ax):
    values = cn.plot.component(model, "sepal length (cm)", ax).collections[0].get_array()
    assert 4.3 < values.min() < 5.5 < 6.5 < values.max() < 7.9


def test_hits_count_every_row(model, ax):
    assert sum(int(text.get_text()) for text in cn.plot.hits(model, IRIS[:70], ax).texts) == 70


@pytest.mark.parametrize(("columns", "text"), [(6, "1.2M"), (22, None)])
def test_large_counts_fit_their_cells_or_are_left_out(ax, columns, text):
    som = cn.SOM((2, columns), epochs=1).fit(IRIS)
    som.hits_ = np.full(2 * columns, 1_234_567.0)
    assert {each.get_text() for each in cn.plot.hits(som, ax=ax).texts} == {text} - {None}


def test_labels_have_a_key(model, ax):
    key = cn.plot.labels(model, ax).get_legend()
    assert [text.get_text() for text in key.texts] == ["0", "1", "2"]

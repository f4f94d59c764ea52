import numpy as np
import pytest

import classicnets as cn

GATES = {
    "and": [0, 0, 0, 1],
    "or": [0, 1, 1, 1],
    "not": [1, 0],
    "nand": [1, 1, 1, 0],
    "nor": [1, 0, 0, 0],
    "XOR": [0, 1, 1, 0],
}


def wired(paths, **settings):
    """A net from paths such as "xhy xy", with input x, output y and weights of 1."""
    edges = [(path[i], path[i + 1], 1) for path in paths.split() for i in range(len(path) - 1)]
    return cn.Network(["x"], sorted(set(paths) - set("x ")), ["y"], edges, **settings)


@pytest.mark.parametrize("name", GATES)
def test_gates(name):
    assert cn.gate(name).truth_table()["y"].tolist() == GATES[name]


@pytest.mark.parametrize(
    ("paths", "feedforward", "layered"),
    [
        ("xhy", True, True),
        ("xhy cy", True, True),
        ("xhy xy", True, False),
        ("xabcy xc", True, False),
        ("xhy yh", False, True),
        ("xhy hch", False, True),
        ("xhy hh", False, False),
        ("xaby ya", False, False),
    ],
)
def test_feedforward_and_layered_are_independent(paths, feedforward, layered):
    net = wired(paths)
    assert (net.is_feedforward, net.is_layered) == (feedforward, layered)


@pytest.mark.parametrize(("activation", "fires"), [("threshold", 1), ("strict_threshold", 0)])
def test_a_tie_falls_as_it_does_by_hand(activation, fires):
    edges = [("a", "y", 0.3), ("b", "y", -0.1)]
    net = cn.Network(["a", "b"], [], "y", edges, thresholds={"y": 0.2}, activation=activation)
    assert net.evaluate([1, 1]) == [fires]


def test_a_loop_remembers_and_settles():
    latch = wired("xy yy", thresholds={"y": 0.5})
    assert latch.run([[0], [1], [0], [0]])["y"].tolist() == [0, 1, 1, 1]
    assert latch.run([[0]], start={"y": 1})["y"].tolist() == [1]
    assert latch.truth_table()["y"].tolist() == [0, 1]


def test_each_edge_takes_one_step():
    delay = wired("xaby", activation="linear")
    assert delay.run([[5], [0], [0], [0]])["y"].tolist() == [0, 0, 5, 0]


def test_an_oscillator_has_no_one_answer():
    blinker = cn.Network([], [], ["y"], [("y", "y", -1)])
    assert blinker.run(np.empty((4, 0)))["y"].tolist() == [1, 0, 1, 0]
    with pytest.raises(ValueError, match="does not settle"):
        blinker.evaluate([])


def test_names_stay_text_in_dot():
    pygraphviz = pytest.importorskip("pygraphviz")
    name = 'a"];\\N &lt;'
    graph = pygraphviz.AGraph(cn.Network([name], [], ["y"], [(name, "y", -2)]).to_dot())
    picture = graph.draw(format="svg", prog="dot").decode()
    assert "a&quot;];\\N &amp;lt;" in picture
    assert [edge.attr["label"] for edge in graph.edges()] == ["−2"]


def test_a_saved_network_is_the_same(tmp_path):
    cn.save(cn.gate("xor"), tmp_path / "xor")
    assert cn.load(tmp_path / "xor").to_dot() == cn.gate("xor").to_dot()


@pytest.mark.parametrize(
    ("edges", "settings", "message"),
    [
        ([("x", "z", 1)], {}, "names 'z'"),
        ([("y", "x", 1)], {}, "ends at an input"),
        ([("x", "y", 1)] * 2, {}, "given twice"),
        ([("x", "y")], {}, "source, sink, weight"),
        ([], {"thresholds": {"x": 1}}, "not a unit"),
        ([], {"thresholds": {"y": 1}, "biases": {"y": 1}}, "only one"),
        ([], {"activation": "step"}, "must be one of"),
    ],
)
def test_mistakes_are_named(edges, settings, message):
    with pytest.raises(ValueError, match=message):
        cn.Network(["x"], [], ["y"], edges, **settings)

import numpy as np
import pytest

import classicnets as cn


def test_more_patterns_than_units():
    stored = np.random.default_rng(0).integers(0, 2, (500, 64))
    results = cn.DenseHopfield().fit(stored).recall(cn.add_noise(stored, 0.1, 0))
    assert (results == stored).all()


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e-6, 0), (1e3, 1e8)])
def test_real_patterns_of_any_length_and_scale(scale, shift):
    generator = np.random.default_rng(0)
    stored = generator.normal(size=(200, 20)) * generator.uniform(0.5, 5, (200, 1))
    probes = stored + generator.normal(0, 0.1, stored.shape)
    net = cn.DenseHopfield().fit(np.vstack([stored, stored[:5]]) * scale + shift)
    results = net.recall(probes * scale + shift)
    assert (results - shift) / scale == pytest.approx(stored, abs=1e-8)
    assert set(net.identify(results).kind) == {"stored"}


def test_a_low_beta_blends_while_the_energy_falls():
    net = cn.DenseHopfield(beta=0.5).fit([[0.0], [0.5], [30.0]])
    steps = [step.work for step in net.recall_steps([2.0])]
    odds = np.exp(-0.25 * np.array([2, 1.5, 28]) ** 2)
    assert steps[0].weights[0] == pytest.approx(odds / odds.sum())
    assert (np.diff([step.energies[0] for step in steps]) <= 1e-12).all()
    assert net.recall([2.0]) == pytest.approx([0.25])
    assert net.identify([0.25]).kind == "spurious"

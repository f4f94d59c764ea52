import unittest

import numpy as np
import pytest

dimod = pytest.importorskip("dimod")
from classicnets.dimod import AnnealingSampler  # noqa: E402


@dimod.testing.load_sampler_bqm_tests(AnnealingSampler)
class TestDimodsOwn(unittest.TestCase):
    def test_api(self):
        dimod.testing.assert_sampler_api(AnnealingSampler())


@pytest.mark.parametrize("vartype", ["SPIN", "BINARY"])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"beta_range": (0.1, 10), "beta_schedule_type": "linear"},
        {"beta_schedule": np.linspace(0, 9, 99), "proposal_acceptance_criteria": "Gibbs"},
    ],
)
def test_it_matches_the_exact_solver(vartype, settings):
    bqm = dimod.generators.gnp_random_bqm(list("jihgfedcba"), 0.6, vartype, random_state=1)
    bqm.add_linear_from(dict.fromkeys("abcdef", -2))
    samples = AnnealingSampler().sample(bqm, num_reads=10, seed=0, **settings)
    assert len(samples) == 10
    dimod.testing.assert_sampleset_energies(samples, bqm)
    assert samples.first.energy == pytest.approx(dimod.ExactSolver().sample(bqm).first.energy)


def test_initial_states_go_to_their_own_labels():
    starts = [{"c": 1, "b": -1, "a": -1}, {"c": -1, "b": 1, "a": 1}]
    couplings = {("a", "b"): -1, ("b", "c"): 1}
    samples = AnnealingSampler().sample_ising({}, couplings, initial_states=starts, num_sweeps=0)
    assert list(samples.samples(sorted_by=None)) == starts


def test_an_unknown_setting_gets_dimods_warning():
    with pytest.warns(dimod.exceptions.SamplerUnknownArgWarning):
        AnnealingSampler().sample_qubo({(0, 0): 1}, chain_strength=2)

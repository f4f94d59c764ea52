"""Asynchronous Hopfield recall, beside hopfieldnetwork."""

import warnings

import numpy as np

import classicnets as cn
from benchmarks._timing import against, duration, race, table

# Units, stored patterns, probes, and the target, where there is one.
CASES = [(1000, 50, 200, 100), (100, 5, 200, None), (1000, 50, 1, None), (2500, 125, 100, None)]


def main(cases=CASES, rounds=5):
    warnings.simplefilter("ignore", cn.CapacityWarning)  # The last column says as much.
    row = table(
        "Hopfield recall: Hebb's rule, random order, 10% noise",
        *("Units", "Patterns", "Probes", "classicnets", "hopfieldnetwork", "Ratio"),
        "Recalled exactly (ours, theirs)",
    )
    for *sizes, target in cases:
        stored, ours, theirs = _race(*sizes, rounds)
        row(
            *sizes,
            duration(ours.seconds),
            duration(theirs.seconds),
            against(theirs.ratio, target) if target else f"{theirs.ratio:.1f}x",
            ", ".join(f"{(t.result == stored).all(axis=1).mean():.0%}" for t in (ours, theirs)),
        )


def _race(n_units, n_patterns, n_probes, rounds):
    from hopfieldnetwork import HopfieldNetwork

    patterns = np.random.default_rng().choice(np.float32([-1, 1]), (n_patterns, n_units))
    stored = patterns[np.arange(n_probes) % n_patterns]
    probes = cn.add_noise(stored, 0.1)
    net = cn.Hopfield("hebb", update="random", fires=">=").fit(patterns)
    peer = HopfieldNetwork(n_units)
    peer.train_pattern(patterns.T)

    def peer_recall():
        results = probes.copy()
        for state in results:
            peer.set_initial_neurons_state(state)
            peer.update_neurons(0, "async", run_max=True)
        return results

    return stored, *race(lambda: net.recall(probes), peer_recall, rounds=rounds)

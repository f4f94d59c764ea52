"""The Hamming net's search, beside faiss's IndexBinaryFlat."""

import numpy as np

import classicnets as cn
from benchmarks._timing import against, duration, race, table

# Exemplars, bits and probes.
CASES = [(2000, 256, 2000), (2000, 1024, 2000), (2000, 1024, 1), (50_000, 512, 500)]


def main(cases=CASES, rounds=7):
    row = table(
        "Hamming net: the nearest exemplar, from float32 probes",
        *("Exemplars", "Bits", "Probes", "classicnets", "faiss", "Ratio"),
        *("Ratio if faiss gets packed probes", "Same winner"),
    )
    for sizes in cases:
        ours, theirs, packed = _race(*sizes, rounds)
        row(
            *sizes,
            duration(ours.seconds),
            duration(theirs.seconds),
            against(theirs.ratio, 1),
            f"{packed.ratio:.1f}x",
            f"{np.mean(ours.result == theirs.result):.0%}",
        )


def _race(n_exemplars, n_bits, n_probes, rounds):
    import faiss

    generator = np.random.default_rng()
    exemplars = generator.integers(0, 2, (n_exemplars, n_bits)).astype(np.float32)
    probes = cn.add_noise(generator.choice(exemplars, n_probes), 0.2)
    net, index = cn.HammingNet().fit(exemplars), faiss.IndexBinaryFlat(n_bits)
    index.add(np.packbits(exemplars > 0, axis=1))
    packed = np.packbits(probes > 0, axis=1)
    return race(
        lambda: net.predict(probes),
        lambda: index.search(np.packbits(probes > 0, axis=1), 1)[1].ravel(),
        lambda: index.search(packed, 1)[1].ravel(),
        rounds=rounds,
    )

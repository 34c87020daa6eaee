"""Time and memory of `auto` as simulated data grow."""

from collections.abc import Iterator

from bench.harness import SCRATCH, evaluate, grnforge, infer, table

# Genes, regulators, samples.
SHAPES = [(4000, 250, 250), (40000, 250, 250), (4000, 250, 2500), (4000, 2500, 250), (60000, 1500, 200)]


def run() -> None:
    table(["Genes", "Regulators", "Samples", "CPU time", "Memory", "AUPR", "Random AUPR"], rows())


def rows() -> Iterator[list[object]]:
    for genes, regulators, samples in SHAPES:
        grnforge("simulate", "hill", "--genes", genes, "--regulators", regulators, "--samples", samples, "-o", SCRATCH)
        ours = infer(SCRATCH)
        scores = evaluate(SCRATCH)
        cost = [f"{ours.cpu:.1f} s", f"{ours.megabytes:.0f} MB"]
        yield [genes, regulators, samples, *cost, f"{scores['aupr']:.3f}", f"{scores['random_aupr']:.3f}"]

"""Error rates, stability and comparison, on data whose truth is planted. TRUST_SEEDS sets the number of null seeds."""

import os
import re
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import NDArray

from bench.harness import BINARY, NETWORK, SCRATCH, Argument, Run, data, grnforge, infer, table

Array = NDArray[np.float64]
Edges = set[tuple[str, str]]
Source = Callable[[Generator], pd.DataFrame]

SEEDS = int(os.environ.get("TRUST_SEEDS", "100"))
LEVEL = 0.05
REGULATORS, TARGETS, SAMPLES = 8, 24, 60
GENES = REGULATORS + TARGETS
EXPRESSION, LISTED, TABLES = SCRATCH / "expression.tsv", SCRATCH / "regulators.txt", SCRATCH / "tables"


@contextmanager
def server() -> Iterator[str]:
    command = [str(BINARY), "serve", "--listen", "127.0.0.1:0", "--data", str(SCRATCH / "store")]
    log = SCRATCH / "serve.log"
    with log.open("w") as output, subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr
        found = re.search(r"address=(\S+)", process.stderr.readline())
        assert found, "the server did not start"
        with subprocess.Popen(["cat"], stdin=process.stderr, stdout=output):
            try:
                yield found[1]
            finally:
                process.terminate()


def frame(values: Array, **samples: object) -> pd.DataFrame:
    genes = pd.DataFrame(values, columns=[f"g{i}" for i in range(values.shape[1])])
    return pd.concat([pd.DataFrame(samples), genes], axis=1)


def passing(address: str, command: str, given: pd.DataFrame, regulators: int, *flags: Argument) -> Edges:
    described = [name for name in given.columns if name in ("batch", "condition")]
    given.drop(columns=described).to_csv(EXPRESSION, sep="\t", index=False, float_format="%.5g")
    LISTED.write_text("".join(f"g{i}\n" for i in range(regulators)))
    if described:
        given[described].to_csv(SCRATCH / "samples.tsv", sep="\t", index=False)
        flags = (*flags, "--samples", SCRATCH / "samples.tsv")
    if "batch" in described:
        flags = (*flags, "--batch", "batch")
    if command == "compare":
        flags = (*flags, "--by", "condition")
    common: list[Argument] = ["--genes-in", "columns", "--regulators", LISTED, "--fdr", LEVEL, "--server", address]
    lines = grnforge(command, EXPRESSION, *common, *flags).output.splitlines()
    return {(line.split("\t")[0], line.split("\t")[1]) for line in lines[1:]}


def noise(rng: Generator) -> pd.DataFrame:
    return frame(rng.normal(size=(SAMPLES, GENES)))


def skewed_batches(rng: Generator) -> pd.DataFrame:
    batch = np.arange(SAMPLES) % 3
    values = np.exp(rng.normal(size=(SAMPLES, GENES))) * (1 + batch[:, None]) + 3 * rng.normal(size=(3, GENES))[batch]
    return frame(values, batch=batch)


def counts(rng: Generator) -> pd.DataFrame:
    depth = np.exp(0.8 * rng.normal(size=(300, 1)))
    return frame(rng.poisson(depth * np.exp(rng.normal(size=2 * GENES))).astype(float))


def deeper_counts(rng: Generator) -> pd.DataFrame:
    """Independent genes. The second condition is sequenced three times as deeply, and its genes have other means."""
    depth = np.exp(0.6 * rng.normal(size=(2, 400, 1))) * np.array([1, 3])[:, None, None]
    means = np.exp(rng.normal(size=2 * GENES) - 0.5 + 0.7 * rng.normal(size=(2, 1, 2 * GENES)))
    return frame(rng.poisson(depth * means).reshape(800, -1).astype(float), condition=["a"] * 400 + ["b"] * 400)


def donors(count: int, each: int, sparse: bool = False) -> Source:
    """Independent genes with their own level in each donor, who gives so many samples to each condition."""

    def make(rng: Generator) -> pd.DataFrame:
        donor = np.tile(np.repeat(np.arange(count), each), 2)
        values = rng.normal(size=(len(donor), 2 * GENES)) + rng.normal(size=(count, 2 * GENES))[donor]
        if sparse:
            values = rng.poisson(np.exp(0.5 * (values + rng.normal(size=(len(donor), 1))) - 1.5)).astype(float)
        return frame(values, batch=donor, condition=np.repeat(["a", "b"], count * each))

    return make


def walks(series: int, points: int, trend: float) -> Source:
    def make(rng: Generator) -> pd.DataFrame:
        time = np.arange(points)
        steps = rng.normal(size=(series, points, GENES))
        course = trend * np.exp(-3 * time / points)[:, None] * rng.normal(size=GENES)
        values = (steps + course if trend else steps.cumsum(axis=1)).reshape(-1, GENES)
        return frame(values, series=np.repeat(np.arange(series), points), time=np.tile(time, series))

    return make


def weights(rng: Generator, regulators: int, targets: int) -> Array:
    """Two targets in three have two regulators each, of weights from 0.2 to 1 beside noise of 1."""
    planted = np.zeros((regulators, targets))
    for target in range(2 * targets // 3):
        planted[rng.choice(regulators, 2, replace=False), target] = rng.uniform(0.2, 1, 2) * rng.choice([-1, 1], 2)
    return planted


def draw(rng: Generator, planted: Array, samples: int) -> Array:
    causes = rng.normal(size=(samples, len(planted)))
    return np.hstack([causes, causes @ planted + rng.normal(size=(samples, planted.shape[1]))])


def edges(chosen: NDArray[np.bool_]) -> Edges:
    return {(f"g{r}", f"g{len(chosen) + t}") for r, t in zip(*np.nonzero(chosen), strict=True)}


def halves(a: int, b: int, shift: float = 0, strength: float = 1) -> Source:
    def make(rng: Generator) -> pd.DataFrame:
        values = draw(rng, strength * weights(rng, REGULATORS, TARGETS), a + b)
        values[a:] = values[a:] * (1 + shift) + shift * rng.normal(size=GENES)
        return frame(values, condition=["a"] * a + ["b"] * b)

    return make


# The command, its method, the data, and the share of the seeds to run. A plain correlation is the most easily misled.
NULLS: list[tuple[str, str, str, Source, float]] = [
    ("infer", "auto", "normal noise", noise, 1),
    ("infer", "auto", "sparse counts of uneven depth", counts, 0.2),
    ("infer", "auto", "one series of random walks", walks(1, 40, 0), 0.2),
    ("infer", "auto", "eight series with shared trends", walks(8, 10, 5), 0.2),
    ("infer", "pearson:identity", "skewed noise in three batches", skewed_batches, 1),
    ("infer", "pearson:identity", "sparse counts of uneven depth", counts, 1),
    ("infer", "pearson:identity", "one series of random walks", walks(1, 40, 0), 1),
    ("infer", "pearson:identity", "one series with shared trends", walks(1, 40, 5), 1),
    ("infer", "genere", "normal noise", noise, 0.2),
    ("compare", "auto", "halves of one network", halves(40, 40), 1),
    ("compare", "auto", "15 against 150, shifted and scaled", halves(15, 150, shift=2), 1),
    ("compare", "auto", "8 against 8, strong edges", halves(8, 8, strength=4), 1),
    ("compare", "auto", "counts of unlike depths and means", deeper_counts, 0.4),
    ("compare", "auto", "20 donors with one sample in each condition", donors(20, 1), 1),
    ("compare", "auto", "8 donors with three in each", donors(8, 3), 1),
    ("compare", "auto", "sparse counts of 3 donors", donors(3, 100, sparse=True), 1),
    ("compare", "ridge", "30 against 60, shifted and scaled", halves(30, 60, shift=2), 0.4),
]


def null_row(address: str, command: str, method: str, name: str, source: Source, share: float) -> list[object]:
    found = [
        passing(address, command, source(np.random.default_rng(seed)), REGULATORS, "--seed", seed, "--method", method)
        for seed in range(round(share * SEEDS))
    ]
    return [f"{command} --method {method}", name, f"{sum(map(bool, found))} of {len(found)}"]


def shares(found: list[Edges], true: list[Edges], strong: list[Edges]) -> list[object]:
    false = np.mean([len(f - t) / max(1, len(f)) for f, t in zip(found, true, strict=True)])
    recalled = np.mean([len(f & s) / len(s) for f, s in zip(found, strong, strict=True)])
    return [round(np.mean([len(f) for f in found])), f"{false:.3f}", f"{recalled:.2f}"]


def planted_row(address: str, method: str) -> list[object]:
    found, true, strong = [], [], []
    for seed in range(5):
        rng = np.random.default_rng(seed)
        planted = weights(rng, 20, 90)
        found.append(passing(address, "infer", frame(draw(rng, planted, 150)), 20, "--method", method))
        true.append(edges(planted != 0))
        strong.append(edges(abs(planted) >= 0.6))
    return [f"infer --method {method}", *shares(found, true, strong)]


def rewired_row(address: str, method: str) -> list[object]:
    """Two regulators lose or reverse their edges. Other edges of their targets change too, and count as true."""
    found, true, strong, named = [], [], [], 0
    for seed in range(5):
        rng = np.random.default_rng(seed)
        before = weights(rng, 20, 90)
        after = before * np.array([0, -1] + [1] * 18)[:, None]
        values = np.vstack([draw(rng, before, 150), draw(rng, after, 200)])
        given = frame(values, condition=["a"] * 150 + ["b"] * 200)
        found.append(passing(address, "compare", given, 20, "--method", method, "--tables", TABLES))
        true.append(edges((before != 0) & (abs(before) != abs(after)).any(axis=0) | (before != after)))
        strong.append(edges(abs(before - after) >= 0.6))
        regulators = pd.read_csv(TABLES / "rewiring.tsv", sep="\t")
        named += len({"g0", "g1"} & set(regulators.regulator[regulators.fdr <= LEVEL]))
    return [f"compare --method {method} (names {named} of 10 regulators)", *shares(found, true, strong)]


def cost_row(name: str, timed: Run) -> list[object]:
    return [name, f"{timed.cpu:.1f}", round(timed.megabytes), len(pd.read_csv(NETWORK, sep="\t"))]


def cost_rows() -> Iterator[list[object]]:
    folder = data("bsubtilis")
    for flags in ([], ["--fdr", "0.05"], ["--bootstrap", "10"]):
        timed = infer(folder, *flags)
        yield cost_row(" ".join(["infer", *flags]), timed)
    expression = next(folder.glob("expression.tsv*"))
    samples = len(pd.read_csv(expression, sep="\t", usecols=[0]))
    pd.DataFrame({"half": np.random.default_rng(0).permutation(samples) % 2}).to_csv(
        SCRATCH / "halves.tsv", index=False
    )
    given: list[Argument] = ["--regulators", folder / "regulators.txt", "--samples", SCRATCH / "halves.tsv"]
    timed = grnforge("compare", expression, *given, "--by", "half", "--threads", 1, "-o", NETWORK)
    yield cost_row("compare, random halves", timed)


def run() -> None:
    with server() as address:
        table(
            ["Command", "Data with nothing to find", "Seeds with any edge"],
            (null_row(address, *case) for case in NULLS),
        )
        rows = [planted_row(address, method) for method in ("auto", "grnboost2", "genie3", "ridge", "clr", "saga")]
        rows += [rewired_row(address, method) for method in ("auto", "ridge")]
        table(["Command", "Edges", "Share that is false", "Share of strong edges found"], rows)
    table(["On bsubtilis", "CPU seconds", "MB", "Edges"], cost_rows())

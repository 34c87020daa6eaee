"""Dictionary learning: the paper's tables, the default beside them, hidden regulators, speed and the twelve sets."""

import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from statistics import geometric_mean, mean

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.linear_model import orthogonal_mp_gram
from threadpoolctl import threadpool_limits

from bench.harness import (
    ROOT,
    SCRATCH,
    TWELVE_SETS,
    Argument,
    Run,
    data,
    evaluate,
    grnforge,
    infer,
    measure,
    peer_aupr,
    table,
)

Values = NDArray[np.float64]
Rows = Iterator[list[object]]

SEEDS = range(101, 106)
SNRS = [10, 20, 30]
TABLES = SCRATCH / "tables"
# Table 1 of the paper: AUROC and AUPR at each SNR, by the number of atoms, and the best AUPR of any method.
PAPER = {
    25: [(0.749, 0.186), (0.733, 0.168), (0.734, 0.168)],
    50: [(0.857, 0.430), (0.904, 0.540), (0.915, 0.569)],
    100: [(0.855, 0.478), (0.908, 0.598), (0.922, 0.629)],
    150: [(0.849, 0.494), (0.906, 0.627), (0.920, 0.658)],
}
BEST_IN_PAPER = {(20, 10): "0.577", (20, 20): "0.627", (20, 30): "0.658", (100, 20): ""}
PAPER_RECOVERY = {25: "below 10%, below 10%", 50: "above 80%, above 80%", 100: "near 100%, 50%", 150: "near 100%, 30%"}


@cache
def simulation(samples: int, snr: int, seed: int, *flags: Argument) -> Path:
    folder = SCRATCH / "-".join(map(str, ["dictionary", samples, snr, seed, *flags]))
    grnforge("simulate", "dictionary", "--samples", samples, "--snr", snr, "--seed", seed, *flags, "-o", folder)
    return folder


def fit(folder: Path, *options: str) -> Run:
    """Runs the method. As in the paper, a simulation's regulators are not among the genes that it learns from."""
    flags: list[Argument] = ["--targets", folder / "targets.txt"] if (folder / "targets.txt").exists() else []
    for option in options:
        flags += ["--set", f"dictionary.{option}"]
    return infer(folder, "--method", "dictionary", "--tables", TABLES, *flags)


def read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t")


def standardised(rows: Values) -> Values:
    centred = rows - rows.mean(axis=1, keepdims=True)
    unit: Values = centred / np.linalg.norm(centred, axis=1, keepdims=True)
    return unit


def matches(regulators: pd.DataFrame) -> Values:
    """The absolute correlation of each regulator (rows) with each atom of the last fit."""
    atoms = read(TABLES / "atom-activities.tsv").drop(columns="sample")
    return np.abs(standardised(regulators.to_numpy().T) @ standardised(atoms.to_numpy().T).T)


def scores(folder: Path, *options: str) -> dict[str, float]:
    figures = {"cpu": fit(folder, *options).cpu} | evaluate(folder)
    r = matches(read(folder / "expression.tsv")[(folder / "regulators.txt").read_text().split()])
    for level in (0.9, 0.99):
        figures[f"recovery {level}"] = float((r.max(axis=1) > level).mean())
        figures[f"precision {level}"] = float((r.max(axis=0) > level).mean())
    return figures | {"atoms": r.shape[1]}


@cache
def mean_scores(samples: int, snr: int, *options: str) -> dict[str, float]:
    runs = [scores(simulation(samples, snr, seed), *options) for seed in SEEDS]
    return {key: mean(run[key] for run in runs) for key in runs[0] if isinstance(runs[0][key], int | float)}


def recovery(figures: dict[str, float], level: float) -> str:
    return f"{figures[f'recovery {level}']:.0%}, {figures[f'precision {level}']:.0%}"


def preset() -> None:
    ours = {atoms: [mean_scores(20, snr, "preset=paper", f"atoms={atoms}") for snr in SNRS] for atoms in PAPER}
    rows: list[list[object]] = []
    for atoms, theirs in PAPER.items():
        rows.append([atoms, "paper", *(f"{auroc:.3f} / {aupr:.3f}" for auroc, aupr in theirs), ""])
        cells = [f"{figures['auroc']:.3f} / {figures['aupr']:.3f}" for figures in ours[atoms]]
        rows.append(["", "`preset=paper`", *cells, f"{ours[atoms][1]['cpu']:.2f} s"])
    table(["Atoms", "AUROC / AUPR", *(f"SNR {snr}" for snr in SNRS), "CPU time"], rows)
    levels = [(i, level) for level in (0.99, 0.9) for i in range(len(SNRS))]
    table(
        ["Atoms", "Paper's recovery, precision", *(f"r > {level}, SNR {SNRS[i]}" for i, level in levels)],
        ([atoms, PAPER_RECOVERY[atoms], *(recovery(ours[atoms][i], level) for i, level in levels)] for atoms in PAPER),
    )


def default() -> Rows:
    for (samples, snr), best in BEST_IN_PAPER.items():
        f = mean_scores(samples, snr)
        accuracy = [f"{f['aupr']:.3f}", f"{f['auroc']:.3f}", f"{f['atoms']:.1f}", recovery(f, 0.9)]
        yield [samples, snr, best, *accuracy, f"{f['cpu']:.2f} s"]


def hidden() -> Rows:
    for seed in SEEDS:
        folder = simulation(100, 20, seed, "--hidden", 10)
        fit(folder)
        unmatched = (read(TABLES / "atoms.tsv")["status"] == "unmatched").to_numpy()
        r = matches(read(folder / "hidden.tsv"))[:, unmatched].max(axis=1)
        yield [seed, len(unmatched), unmatched.sum(), (r > 0.9).sum(), f"{r.min():.3f}"]


def sizes() -> Rows:
    for regulators, samples in [(5, 20), (5, 2000), (10, 900), (20, 60), (100, 200), (200, 50), (200, 2000)]:
        unlisted = regulators // 5
        folder = simulation(samples, 20, SEEDS[0], "--regulators", regulators, "--hidden", unlisted)
        fit(folder)
        unmatched = (read(TABLES / "atoms.tsv")["status"] == "unmatched").to_numpy()
        found = matches(read(folder / "hidden.tsv"))[:, unmatched].max(axis=1, initial=0) > 0.9
        yield [regulators, unlisted, samples, len(unmatched), unmatched.sum(), found.sum()]


def pursuit() -> Rows:
    genes = standardised(read(data("bsubtilis") / "expression.tsv.gz").to_numpy().T).astype(np.float32)
    rng = np.random.default_rng(1)
    mixed = genes[rng.integers(len(genes), size=(300, 3))] * rng.normal(size=(300, 3, 1))
    atoms = standardised(mixed.sum(axis=1)).astype(np.float32)
    files = [SCRATCH / name for name in ("atoms", "genes", "coefficients")]
    atoms.tofile(files[0])
    genes.tofile(files[1])
    ours = float(measure("go", "run", "-C", ROOT, "./bench/pursuit", genes.shape[1], 4, *files).output)
    coefficients = np.fromfile(files[2], np.float32).reshape(len(genes), -1)

    d = atoms.astype(np.float64)
    with threadpool_limits(1):
        gram, products = d @ d.T, d @ genes.T
        start = time.process_time()
        expected = orthogonal_mp_gram(gram, products, n_nonzero_coefs=4).T
        theirs = time.process_time() - start
    same = ((coefficients != 0) == (expected != 0)).all(axis=1)
    gap = np.abs(coefficients - expected)[same].max()
    times = [f"{1e3 * theirs:.0f} ms", f"{1e3 * ours:.1f} ms", f"{theirs / ours:.0f} times"]
    yield [*times, f"{same.sum()} of {len(same)}", f"{gap:.0e}"]


def twelve_sets() -> Rows:
    ratios: list[list[float]] = []
    for name in TWELVE_SETS:
        baseline = peer_aupr("grnboost2", name)
        auprs, times = [], []
        for method in ("dictionary", "auto", "auto,dictionary"):
            times.append(infer(data(name), "--method", method).cpu)
            auprs.append(evaluate(data(name))["aupr"])
        ratios.append([aupr / baseline for aupr in auprs])
        yield [name, f"{auprs[0]:.4f}", *(f"{r:.2f}" for r in ratios[-1]), *(f"{t:.1f} s" for t in times[:2])]
    yield ["Geometric mean", "", *(f"**{geometric_mean(column):.2f}**" for column in zip(*ratios, strict=True)), "", ""]


def scale() -> Rows:
    for targets, samples in [(3000, 100), (30000, 100), (1500, 1000), (1500, 10000)]:
        folder = simulation(samples, 10, 1, "--targets", targets)
        run = fit(folder)
        atoms = len(read(TABLES / "atoms.tsv"))
        yield [
            targets,
            samples,
            atoms,
            f"{evaluate(folder)['aupr']:.3f}",
            f"{run.cpu:.1f} s",
            f"{run.megabytes:.0f} MB",
        ]


def run() -> None:
    preset()
    table(
        ["Samples", "SNR", "Best AUPR in the paper", "AUPR", "AUROC", "Atoms", "Recovery, precision", "CPU time"],
        default(),
    )
    table(["Seed", "Atoms", "Unmatched", "Hidden regulators found, of 10", "Their lowest r"], hidden())
    table(["Regulators", "Hidden", "Samples", "Atoms", "Unmatched", "Hidden regulators found"], sizes())
    table(
        ["scikit-learn", "grnforge", "Faster by", "Genes with the same atoms", "Largest gap in a coefficient"],
        pursuit(),
    )
    table(
        ["Set", "AUPR", "`dictionary`", "`auto`", "`auto,dictionary`", "Time of `dictionary`", "Time of `auto`"],
        twelve_sets(),
    )
    table(["Targets", "Samples", "Atoms", "AUPR", "CPU time", "Memory"], scale())

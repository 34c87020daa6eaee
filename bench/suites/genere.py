"""The combiners on the 35 DREAM5 entries and on simulated sets, and GENERE's speed."""

import itertools
import random
import re
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

import numpy as np
from scipy.stats import false_discovery_control, wilcoxon
from sklearn.svm import LinearSVC

from bench.harness import NETWORK, ROOT, SCRATCH, Argument, Run, data, evaluate, grnforge, infer, measure, table

DREAM = ["dream5_net1", "dream5_net3"]
PAPER = "genere --set genere.paper=true"
RIVALS = ["borda", "topk", "single-view --set single-view.paper=true", "auto"]
COMBINERS = [PAPER, "genere", *RIVALS]


def combine(name: str, combiner: str, *flags: Argument) -> Run:
    files = sorted((data(name) / "predictions").iterdir())
    entries = [file for file in files if not file.name.startswith(("Community", "GRNBoost2"))]
    return grnforge("combine", *entries, "--combine", *combiner.split(), "--threads", 1, "-o", NETWORK, *flags)


def areas(folder: Path, *flags: Argument, network: Path = NETWORK) -> str:
    scores = evaluate(folder, *flags, network=network)
    return f"{scores['aupr']:.3f} / {scores['auroc']:.3f}"


def dream() -> Iterator[list[str]]:
    yield ["Community, as published"] + [
        areas(data(name), network=data(name) / "predictions" / "Community.tsv.gz") for name in DREAM
    ]
    for combiner in COMBINERS:
        row = [f"`{combiner}`"]
        for name in DREAM:
            seconds = combine(name, combiner).cpu
            row.append(f"{areas(data(name))}, {seconds:.1f} s")
        yield row
    row, known = ["`auto --known`, half of the edges, scored on the rest"], SCRATCH / "known.tsv"
    for name in DREAM:
        edges = (data(name) / "gold.tsv").read_text().splitlines(keepends=True)
        known.write_text("".join(random.Random(1).sample(edges, len(edges) // 2)))
        seconds = combine(name, "auto", "--known", known).cpu
        row.append(f"{areas(data(name), '--exclude', known)}, {seconds:.1f} s")
    yield row


def simulated() -> Iterator[list[str]]:
    """The paper's 18 sets: two networks of each size, at three levels of noise, in 10 conditions."""
    scores: dict[str, list[dict[str, float]]] = {combiner: [] for combiner in COMBINERS}
    folder = SCRATCH / "simulated"
    for genes, noise, seed in itertools.product([100, 150, 200], [0, 0.1, 0.5], [1, 2]):
        grnforge("simulate", "hill", "--genes", genes, "--samples", 10, "--noise", noise, "--seed", seed, "-o", folder)
        for combiner, found in scores.items():
            infer(folder, "--method", "measures", "--combine", *combiner.split())
            found.append(evaluate(folder))
    tests = [(a, b, key) for a in COMBINERS[:2] for b in COMBINERS if a != b for key in ("aupr", "auroc")]
    gains = [[x[key] - y[key] for x, y in zip(scores[a], scores[b], strict=True)] for a, b, key in tests]
    adjusted = false_discovery_control([wilcoxon(gain).pvalue for gain in gains])
    verdicts = {test: f"{mean(gain):+.3f} ({q:.2g})" for test, gain, q in zip(tests, gains, adjusted, strict=True)}
    for b, found in scores.items():
        means = " / ".join(f"{mean(score[key] for score in found):.3f}" for key in ("aupr", "auroc"))
        yield [f"`{b}`", means] + [
            " / ".join(verdicts[a, b, key] for key in ("aupr", "auroc")) if a != b else "" for a in COMBINERS[:2]
        ]


def svm() -> list[str]:
    """One SVM of 3,200 x 9, on the examples of BenchmarkSVM: uniform features, the positives' raised by 0.3."""
    draw = np.random.default_rng(1)
    labels = np.repeat([1, -1], 1600)
    seconds = {}
    for dual in (True, False):
        bags = [draw.random((3200, 9)) + 0.3 * (labels[:, None] > 0) for _ in range(20)]
        start = time.process_time()
        for bag in bags:
            LinearSVC(dual=dual).fit(bag, labels)
        seconds[dual] = (time.process_time() - start) / len(bags)
    package = ROOT / "services" / "ensemble" / "genere"
    output = measure("go", "test", "-C", package, "-run", "^$", "-bench", "SVM", "-benchtime", "3000x").output
    ours = float(re.findall(r"([\d.]+) cpu-ns/op", output)[0]) / 1e9
    return [
        f"{1e3 * seconds[True]:.1f} ms",
        f"{1e3 * seconds[False]:.1f} ms",
        f"{1e3 * ours:.3f} ms",
        f"{min(seconds.values()) / ours:.0f}",
    ]


def run() -> None:
    table(["Combiner: AUPR / AUROC, time", *DREAM], dream())
    table(["Combiner", "Mean AUPR / AUROC", "Gain of the paper's GENERE (q)", "Gain of `genere` (q)"], simulated())
    table(["liblinear, dual", "liblinear, primal", "grnforge", "Times faster"], [svm()])
    whole = infer(data("bsubtilis"), "--method", "genere")
    cost = [f"{whole.cpu:.0f} s", f"{whole.megabytes:.0f} MB", areas(data("bsubtilis"))]
    table(["`--method genere` on bsubtilis", "Memory", "AUPR / AUROC"], [cost])

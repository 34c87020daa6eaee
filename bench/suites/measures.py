"""The measures and schemes: ARACNE and MRNET beside parmigene, the base methods in bulk, and how they grow."""

import gzip
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from bench.harness import NETWORK, ROOT, SCRATCH, data, evaluate, grnforge, infer, measure, peer, table

GENES = 2000
SCHEMES = "kendall:clr,kendall:aracne,kendall:mrnet,kendall:awe,kendall:identity"


def run() -> None:
    table(["Scheme", "parmigene", "On a ready matrix", "Whole command"], schemes())
    table(["Set", "Base methods", "CPU time", "Memory", "AUPR by `logrank`"], bulk())
    table(["Genes", "CPU time", "Memory", "Genes² as float32"], growth())
    table(["Method", "5,000 cells", "50,000 cells"], cells())


def schemes() -> Iterator[list[str]]:
    folder = SCRATCH / "first-genes"
    folder.mkdir()
    with gzip.open(data("bsubtilis") / "expression.tsv.gz", "rt") as lines:
        (folder / "expression.tsv").write_text("".join("\t".join(line.split("\t")[:GENES]) + "\n" for line in lines))
    for name in ["aracne", "mrnet"]:
        theirs = peer("peers.R", name, data("bsubtilis"), GENES)["seconds"]
        flags = ["-run", "^$", "-bench", f"ReadyMatrix/{name}", "-benchtime", "5x"]
        output = measure("go", "test", "-C", ROOT, "./services/scoring/scheme", *flags).output
        ready = float(re.findall(r"(\S+) cpu-s/op", output)[0])
        whole = infer(folder, "--method", name).cpu
        yield [
            f"`{name}`",
            f"{theirs:.1f} s",
            *(f"{ours:.2f} s ({theirs / ours:.1f} times)" for ours in (ready, whole)),
        ]


def bulk() -> Iterator[list[str]]:
    for name, methods in [("bsubtilis", 60), ("dream4_100_1", 138)]:
        ours = infer(data(name), "--method", "measures", "--combine", "logrank")
        yield [
            name,
            str(methods),
            f"{ours.cpu:.2f} s",
            f"{ours.megabytes:.0f} MB",
            f"{evaluate(data(name))['aupr']:.3f}",
        ]


def growth() -> Iterator[list[str]]:
    for genes in [4000, 40000]:
        folder = SCRATCH / f"hill-{genes}"
        grnforge("simulate", "hill", "--genes", genes, "--regulators", 100, "--samples", 100, "-o", folder)
        ours = infer(folder, "--method", SCHEMES)
        yield [f"{genes:,}", f"{ours.cpu:.1f} s", f"{ours.megabytes:.0f} MB", f"{4 * genes**2 / 1e6:,.0f} MB"]


def sparse_counts(count: int) -> Path:
    """A 10x folder of 1,000 genes, of which a tenth are counted in a cell, with 100 of them as regulators."""
    folder = SCRATCH / f"cells-{count}"
    folder.mkdir()
    rng = np.random.default_rng(1)
    # A gene at a time, because a command's peak memory starts from that of this process.
    with (folder / "matrix.mtx").open("w") as file:
        file.write(f"%%MatrixMarket matrix coordinate integer general\n1000 {count} {100 * count}\n")
        for gene in range(1, 1001):
            counted = np.sort(rng.choice(count, count // 10, replace=False)) + 1
            values = rng.geometric(0.5, len(counted))
            file.writelines(f"{gene} {cell} {n}\n" for cell, n in zip(counted.tolist(), values.tolist(), strict=True))
    (folder / "genes.tsv").write_text("".join(f"id{i}\tg{i}\n" for i in range(1000)))
    (folder / "barcodes.tsv").write_text("".join(f"c{i}\n" for i in range(count)))
    (folder / "regulators.txt").write_text("".join(f"g{i}\n" for i in range(100)))
    return folder


def cells() -> Iterator[list[str]]:
    folders = [sparse_counts(5000), sparse_counts(50000)]
    for method in ["spearman:clr", "kendall:clr", "efmimm:clr", "ewmimm:clr", "manhattan:clr"]:
        flags = ["--method", method, "--threads", "1"]
        runs = [grnforge("infer", f, "--regulators", f / "regulators.txt", *flags, "-o", NETWORK) for f in folders]
        yield [f"`{method}`", *(f"{ours.cpu:.1f} s, {ours.megabytes:.0f} MB" for ours in runs)]

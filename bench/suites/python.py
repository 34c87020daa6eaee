"""The Python package against the command line: the same network, and the time that it takes."""

import json
import resource
import sys
import time
import tracemalloc
from collections.abc import Iterator
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import scipy.io

from bench.harness import BINARY, NETWORK, ROOT, SCRATCH, data, grnforge, measure, table

CELLS, GENES, REGULATORS = 5_000, 3_000, 200
REPEATS = 3


def run() -> None:
    header = ["Data", "Edges", "Same", "Command line", "Allowed", "Python", "With its import", "Memory to upload"]
    table(header, rows())


def rows() -> Iterator[list[object]]:
    folder = data("bsubtilis")
    yield row("bsubtilis, DataFrame", next(folder.glob("expression.tsv*")), folder / "regulators.txt")
    grnforge("simulate", "cells", "--cells", CELLS, "--genes", GENES, "--regulators", REGULATORS, "-o", SCRATCH)
    cells = anndata.AnnData(scipy.io.mmread(SCRATCH / "matrix.mtx.gz").T.astype(np.float32).tocsr())
    cells.var_names = pd.read_csv(SCRATCH / "features.tsv.gz", sep="\t", header=None)[1].tolist()
    cells.write_h5ad(SCRATCH / "cells.h5ad")
    name = f"{CELLS} cells, {GENES} genes, sparse AnnData ({4 * CELLS * GENES / 1e6:.0f} MB if dense)"
    yield row(name, SCRATCH / "cells.h5ad", SCRATCH / "regulators.txt")


def row(name: str, path: Path, regulators: Path) -> list[object]:
    environment = {"PYTHONPATH": f"{ROOT}:{ROOT / 'clients/python/src'}", "GRNFORGE_BINARY": str(BINARY)}
    theirs, ours = [], []
    for _ in range(REPEATS):
        theirs.append(grnforge("infer", path, "--regulators", regulators, "--threads", 1, "-o", NETWORK).cpu)
        ours.append(
            json.loads(measure(sys.executable, "-m", __name__, path, regulators, NETWORK, env=environment).output)
        )
    best, cli = min(ours, key=lambda one: one["cpu"]), min(theirs)
    times = [f"{seconds:.2f} s" for seconds in (cli, 1.2 * cli + 0.5, best["cpu"], best["cpu"] + best["import"])]
    return [name, best["edges"], all(one["same"] for one in ours), *times, f"{best['megabytes']:.0f} MB"]


def cpu() -> float:
    """The CPU time of this process, and of its children that have ended."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def infer_in_python(path: str, regulators: str, network: str) -> dict[str, object]:
    """Times a first call, with the start and the end of its server."""
    expression = anndata.read_h5ad(path) if path.endswith(".h5ad") else read(path)
    begun = cpu()
    import grnforge as package

    imported = cpu()
    edges = package.infer(expression, regulators=regulators, threads=1, progress=False)
    package.shutdown()
    ended = cpu()

    expected = read(network).astype({"importance": np.float32})
    same = all(edges[column].equals(expected[column]) for column in expected)
    tracemalloc.start()
    package.check(expression, regulators=regulators)
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    return {
        "cpu": ended - imported,
        "import": imported - begun,
        "edges": len(edges),
        "same": same,
        "megabytes": megabytes,
    }


def read(path: str) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t", float_precision="round_trip")


if __name__ == "__main__":
    print(json.dumps(infer_in_python(*sys.argv[1:])))

"""Reading delimited text, against pandas.read_csv."""

import time
from collections.abc import Iterator

import numpy as np
import pandas as pd

from bench.harness import SCRATCH, grnforge, measure, table
from bench.suites.formats import reader

RUNS = 2


def run() -> None:
    table(["Table", "Size", "Reading", "pandas.read_csv", "Ratio", "All of `grnforge check`"], rows())


def tables() -> Iterator[tuple[str, str, pd.DataFrame]]:
    rng = np.random.default_rng(1)
    bulk = pd.DataFrame(rng.lognormal(2, 1, (20_000, 300)).round(4)).add_prefix("sample").add_prefix("gene", axis=0)
    yield "Decimals, 20,000 genes in rows, 300 samples", "bulk.csv", bulk
    yield "The same, with genes in columns", "turned.csv", bulk.T
    full = pd.DataFrame(rng.lognormal(2, 1, (10_000, 300))).add_prefix("sample").add_prefix("gene", axis=0)
    yield "Decimals with all 17 digits, 10,000 genes in rows", "full.csv", full
    counts = pd.DataFrame(rng.poisson(0.1, (10_000, 2_000))).add_prefix("cell").add_prefix("gene", axis=0)
    yield "Counts, 10,000 genes in rows, 2,000 cells", "counts.csv", counts
    yield "The same, gzipped", "counts.csv.gz", counts


def rows() -> Iterator[list[object]]:
    read = reader()
    for title, name, frame in tables():
        path = SCRATCH / name
        frame.to_csv(path, compression={"method": "gzip", "compresslevel": 1} if name.endswith(".gz") else None)
        alone = {"GRNFORGE_FORMAT_FILE": str(path), "GOMAXPROCS": "1"}
        ours = min(measure(*read, env=alone).cpu for _ in range(RUNS))
        whole = min(grnforge("check", path, "--threads", 1, "--method", "clr").cpu for _ in range(RUNS))
        start = time.process_time()
        pd.read_csv(path, index_col=0)
        theirs = time.process_time() - start
        yield [
            title,
            f"{path.stat().st_size / 1e6:.0f} MB",
            f"{ours:.2f} s",
            f"{theirs:.2f} s",
            f"{theirs / ours:.1f}x",
            f"{whole:.2f} s",
        ]

"""Time and memory of reading each file format, and of writing a million edges, beside the Python libraries."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from bench.harness import ROOT, SCRATCH, Run, data, grnforge, measure, table

# The files are made in another process, since a child's peak memory starts from its parent's.
MAKE = """
import anndata, numpy as np, pandas as pd, scipy.sparse as sp
cells, genes, per_cell = {cells}, 15000, 1200
random = np.random.default_rng(1)
steps = random.integers(0, 12, (cells, per_cell), dtype="i4") + (np.arange(per_cell) * 12.5).astype("i4")
counts = random.integers(1, 6, steps.size, dtype="i1").astype("f4")
x = sp.csr_matrix((counts, steps.ravel(), np.arange(cells + 1) * per_cell), shape=(cells, genes))
a = anndata.AnnData(x, pd.DataFrame(index=[f"cell{{i}}" for i in range(cells)]))
a.var_names = [f"gene{{i}}" for i in range(genes)]
path = {path!r}
{save}
"""
TEN_X = """
import os, scipy.io
os.mkdir(path)
scipy.io.mmwrite(path + "/matrix.mtx", x.T.astype("i4"))
a.var.to_csv(path + "/genes.tsv", header=False)
a.obs.to_csv(path + "/barcodes.tsv", header=False)
"""
# Each peer also ends with a sparse matrix that lies gene by gene.
ANNDATA = "import anndata, scipy.sparse as sp; sp.csc_matrix(anndata.read_h5ad(path).X)"
PANDAS = "import pandas, scipy.sparse as sp; sp.csc_matrix(pandas.{}.to_numpy('f4'))"
MMREAD = "import scipy.io; scipy.io.mmread(path + '/matrix.mtx').tocsr()"

# File, cells, how it is saved, the peer and its code.
FILES = [
    ("csr.h5ad", 50000, "a.write_h5ad(path)", "anndata", ANNDATA),
    ("csr.h5ad", 5000, "a.write_h5ad(path)", "anndata", ANNDATA),
    ("csr_gzip.h5ad", 5000, "a.write_h5ad(path, compression='gzip')", "anndata", ANNDATA),
    ("dense.h5ad", 5000, "a.X = x.toarray(); a.write_h5ad(path)", "anndata", ANNDATA),
    ("10x", 5000, TEN_X, "SciPy", MMREAD),
    ("wide.parquet", 5000, "a.to_df().to_parquet(path)", "pandas", PANDAS.format("read_parquet(path)")),
    ("wide.xlsx", 20, "a.to_df().to_excel(path)", "pandas", PANDAS.format("read_excel(path, index_col=0)")),
]

WRITE = """
import os, time, numpy as np, pandas as pd
n, random = 10**6, np.random.default_rng(1)
genes = np.array([f"Gene{i}" for i in range(15000)], dtype=object)
ends = {"TF": genes[random.integers(0, 1500, n)], "target": genes[random.integers(0, 15000, n)]}
importance = np.log(n / (np.arange(n) + 0.5)).astype("f4")
frame = pd.DataFrame({**ends, "importance": importance, "sign": random.choice(["+", "-"], n)})
for write in lambda: frame.to_csv(os.devnull, sep="\\t", index=False), frame.to_parquet:
    start = time.process_time()
    write()
    print(time.process_time() - start)
"""


def run() -> None:
    table(["File", "Samples", "Genes", "First gene", "Sum"], public_files())
    table(["File", "Cells", "Reading", "Peer", "Peer's reading", "All of `grnforge check`"], reading())
    table(["Format", "A million edges", "pandas"], writing())


def public_files() -> Iterator[list[object]]:
    for path in sorted(data("formats").iterdir()):
        flags = ["--sheet", "wt_log2_expression"] if path.name.startswith("grnmap") else []
        read = json.loads(grnforge("check", path, "--json", *flags).output)
        yield [path.name, read["samples"], read["genes"], read["first_genes"][0], f"{read['total']:.7g}"]


def python(code: str) -> Run:
    return measure(sys.executable, "-c", code)


def cost(command: Run) -> str:
    return f"{command.cpu:.1f} s, {command.megabytes:.0f} MB"


def benchmarks(package: str) -> Path:
    """Builds the Go benchmarks of a package, to be timed from outside."""
    program = SCRATCH / f"{Path(package).name}.test"
    measure("go", "test", "-C", ROOT, "-c", "-o", program, package)
    return program


def reader() -> list[str]:
    """The command that reads the file in GRNFORGE_FORMAT_FILE, and does nothing else."""
    return [str(benchmarks("./internal/format/files")), "-test.run=^$", "-test.bench=Read", "-test.benchtime=1x"]


def reading() -> Iterator[list[object]]:
    read = reader()
    for name, cells, save, peer, code in FILES:
        path = Path(SCRATCH, name)
        python(MAKE.format(cells=cells, path=str(path), save=save))
        ours = measure(*read, env={"GRNFORGE_FORMAT_FILE": str(path)})
        theirs = python(f"path = {str(path)!r}; {code}")
        yield [name, cells, cost(ours), peer, cost(theirs), cost(grnforge("check", path, "--json"))]


def writing() -> Iterator[list[object]]:
    """Takes the difference between 11 rounds and 1, which leaves out making the edges."""
    program = benchmarks("./internal/format")
    peers = dict(zip(["tsv", "parquet"], map(float, python(WRITE).output.split()), strict=True))
    for name in "tsv", "parquet", "graphml", "sif", "gmt":
        flags = ["-test.run=^$", f"-test.bench=WriteMillionEdges/^{name}$"]
        many, one = (measure(program, *flags, f"-test.benchtime={rounds}x").cpu for rounds in (11, 1))
        yield [name, f"{(many - one) * 100:.0f} ms", f"{peers[name] * 1000:.0f} ms" if name in peers else ""]

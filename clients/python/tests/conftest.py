"""The tests run against the real binary: bin/grnforge, or $GRNFORGE_BINARY."""

import io
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).resolve().parents[3]
HILL = ROOT / "examples" / "hill"
BINARY = os.environ.setdefault("GRNFORGE_BINARY", str(ROOT / "bin" / "grnforge"))
os.environ["PYTHONPATH"] = str(ROOT / "clients" / "python" / "src")
for name in ("GRNFORGE_SERVER", "GRNFORGE_TOKEN", "GRNFORGE_CA"):
    os.environ.pop(name, None)

# A job that takes far longer than any test waits.
ENDLESS = {"method": "genie3", "options": {"genie3.trees": 100_000}}


def cli(*arguments):
    return subprocess.run([BINARY, *map(str, arguments)], check=True, capture_output=True, text=True).stdout


def read(source):
    return pd.read_csv(source, sep="\t", float_precision="round_trip")


def cli_edges(*arguments):
    return read(io.StringIO(cli(*arguments)))


def assert_same(edges, expected):
    """The same edges in the same order, with the same bits."""
    assert len(expected) > 0
    assert list(edges.columns) == list(expected.columns)
    for name, cells in expected.items():
        if edges[name].dtype.kind == "f":
            pd.testing.assert_series_equal(edges[name].astype("float32"), cells.astype("float32"), check_exact=True)
        else:
            assert edges[name].fillna("").tolist() == cells.fillna("").tolist()


def python(code, *arguments, **options):
    return subprocess.Popen([sys.executable, "-c", code, *map(str, arguments)], text=True, **options)


@pytest.fixture(scope="session")
def hill():
    return read(HILL / "expression.tsv")


@pytest.fixture(scope="session")
def tfs():
    return (HILL / "regulators.txt").read_text().split()


@pytest.fixture(scope="session")
def gold():
    return pd.read_csv(HILL / "gold.tsv", sep="\t", names=["TF", "target", "sign"])


@pytest.fixture(scope="session")
def ridge():
    """What the command line makes of the example."""
    return cli_edges("infer", HILL / "expression.tsv", "--regulators", HILL / "regulators.txt", "--method", "ridge")


@pytest.fixture(scope="session")
def tenx(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cells")
    cli("simulate", "cells", "--cells", 400, "--genes", 120, "--density", 0.2, "-o", folder)
    return folder


@pytest.fixture
def cells(tenx):
    import anndata
    import scipy.io

    data = anndata.AnnData(scipy.io.mmread(str(tenx / "matrix.mtx.gz")).T.tocsr().astype("float32"))
    features = pd.read_csv(tenx / "features.tsv.gz", sep="\t", header=None)
    data.var_names = features[1].tolist()
    data.var["gene_ids"] = [f"ENSG{i:011}" for i in range(data.n_vars)]
    data.obs["kind"] = pd.Categorical(["B", "T", "T", "NK"] * 100)
    data.obs["donor"] = [1.0] * 200 + [2.0] * 200
    return data

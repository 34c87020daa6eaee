"""The tutorial's page and script agree, and find the planted regulons."""

import re
import runpy
import sys

import pandas as pd
from conftest import ROOT, cli


def test_from_h5ad_to_regulons(tmp_path, monkeypatch):
    page, script = (ROOT / "docs" / "tutorial-single-cell.md").read_text(), ROOT / "examples" / "regulons.py"
    conversion, *steps = re.findall(r"```python\n(.*?)```", page, re.S)
    assert steps
    assert all(step in script.read_text() for step in steps)
    simulate, evaluate = (line.split() for line in re.findall(r"^    grnforge (.*)", page, re.M))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", re.search(r"`python (examples/.*?)`", page)[1].split())

    cli(*simulate)
    exec(conversion, {})
    runpy.run_path(str(script))
    cli(*evaluate)

    gold = pd.read_csv("sim/gold.tsv", sep="\t", header=None)
    planted = set(zip(gold[0], gold[1], strict=True))
    rows = [line.split("\t") for line in (tmp_path / "out" / "regulons.gmt").read_text().splitlines()]
    members = [(row[0].removesuffix("(+)"), target) in planted for row in rows for target in row[2:]]
    assert len(rows) >= 10
    assert sum(members) / len(members) > 5 * len(planted) / (30 * 300)  # five times chance

"""From an h5ad to regulons: python examples/regulons.py CELLS.h5ad REGULATORS.txt OUTPUT_FOLDER"""

import sys
from pathlib import Path

import anndata

import grnforge

cells = anndata.read_h5ad(sys.argv[1])
regulators, output = Path(sys.argv[2]), Path(sys.argv[3])
output.mkdir(parents=True, exist_ok=True)

found = grnforge.check(cells, regulators=regulators)
print(f"{found['samples']} cells with {found['values']}; {found['matched_regulators']} regulators are among the genes")

edges = grnforge.infer(cells, regulators=regulators, top_per_target=20)
edges[["TF", "target", "importance"]].to_csv(output / "adjacencies.tsv", sep="\t", index=False)

best = edges.groupby("target").head(2)
activating = best[best["sign"] == "+"]
regulons = {tf: list(rows["target"]) for tf, rows in activating.groupby("TF") if len(rows) >= 5}
lines = ["\t".join([f"{tf!s}(+)", "regulon", *targets]) + "\n" for tf, targets in regulons.items()]
(output / "regulons.gmt").write_text("".join(lines), encoding="utf-8")
print(f"{len(regulons)} regulons")

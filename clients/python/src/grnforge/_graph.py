"""A network for NetworkX."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

if TYPE_CHECKING:
    import networkx


def to_networkx(edges: pd.DataFrame) -> networkx.DiGraph[str]:
    """A directed graph from regulators to targets. An edge has the cells of its row that are not missing.

    Its `weight`, which NetworkX's algorithms look for, is its importance.
    """
    import networkx

    cells = edges.drop(columns=["TF", "target"]).assign(weight=edges["importance"]).to_dict("records")
    present = ({name: value for name, value in row.items() if not pd.isna(value)} for row in cells)
    graph: networkx.DiGraph[str] = networkx.DiGraph()
    graph.add_edges_from(zip(edges["TF"], edges["target"], present, strict=True))
    return graph

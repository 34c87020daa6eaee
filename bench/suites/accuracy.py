"""AUPR from expression alone on the twelve sets, as a multiple of GRNBoost2's, and how far two seeds agree."""

from statistics import geometric_mean

from bench.harness import NETWORK, TWELVE_SETS, data, evaluate, infer, peer_aupr, table

METHODS = ["auto", "grnboost2", "ridge", "precision", "clr"]
BEST_EDGES = 5000


def run() -> None:
    ratios: dict[str, list[float]] = {method: [] for method in METHODS}
    rows = []
    for name in TWELVE_SETS:
        baseline = peer_aupr("grnboost2", name)
        for method in METHODS:
            infer(data(name), "--method", method)
            ratios[method].append(evaluate(data(name))["aupr"] / baseline)
        rows.append([name, f"{baseline:.4f}", *(f"{ratios[method][-1]:.2f}" for method in METHODS)])
    rows.append(["Geometric mean", "", *(f"**{geometric_mean(ratios[method]):.2f}**" for method in METHODS)])
    table(["Set", "GRNBoost2's AUPR", *(f"`{method}`" for method in METHODS)], rows)
    shared = len(best_edges("bsubtilis", seed=1) & best_edges("bsubtilis", seed=2)) / BEST_EDGES
    print(f"Two seeds of `auto` share {shared:.1%} of their best {BEST_EDGES:,} edges on bsubtilis.\n")


def best_edges(name: str, seed: int) -> set[tuple[str, ...]]:
    infer(data(name), "--seed", seed, "--top", BEST_EDGES)
    return {tuple(line.split("\t")[:2]) for line in NETWORK.read_text().splitlines()[1:]}

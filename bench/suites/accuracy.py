"""AUPR from expression alone on the twelve sets, as a multiple of GRNBoost2's."""

from statistics import geometric_mean

from bench.harness import TWELVE_SETS, data, evaluate, infer, peer_aupr, table

METHODS = ["auto", "grnboost2", "ridge", "precision", "clr"]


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

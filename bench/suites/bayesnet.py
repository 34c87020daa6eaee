"""Bayesian networks beside bnlearn, at genome scale, and the searches at equal budgets."""

import gzip
import random
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

from bench.harness import NETWORK, SCRATCH, Argument, Run, data, grnforge, infer, peer, table

NETWORKS = ["bn_sachs", "bn_child", "bn_alarm", "bn_hepar2", "bn_andes", "bn_pigs"]
SEARCHES = {
    "`saga`, the default": [],
    "`saga` with `moves=arcs`": ["moves=arcs"],
    **{f"`{name}`": [f"search={name}"] for name in ["greedy", "greedy-restarts", "anneal", "reanneal"]},
}
# The proposals that every search may score.
BUDGETS = {"bn_alarm": 200_000, "polobag_ecoli500": 3_000_000}
SEEDS = [1, 2, 3]


def run() -> None:
    greedy()
    networks()
    scale()
    for name in BUDGETS:
        searches(name)


def saga(folder: Path, *options: str, flags: tuple[Argument, ...] = ()) -> tuple[Run, float]:
    """Runs saga, and returns the run and its best score, with the prior."""
    settings = [word for option in options for word in ("--set", f"saga.{option}")]
    ours = infer(folder, "--method", "saga", "--tables", SCRATCH, *settings, *flags)
    return ours, float((SCRATCH / "saga-trace.tsv").read_text().split()[-1])


def first_genes(name: str, count: int) -> Path:
    """A folder with the first genes of a set, all of which may be regulators."""
    folder = SCRATCH / f"{name}-{count}"
    folder.mkdir(exist_ok=True)
    with gzip.open(data(name) / "expression.tsv.gz", "rt") as source:
        text = "".join("\t".join(line.rstrip("\n").split("\t")[:count]) + "\n" for line in source)
    (folder / "expression.tsv.gz").write_bytes(gzip.compress(text.encode(), 1))
    return folder


def greedy() -> None:
    folder = first_genes("bsubtilis", 500)
    theirs = peer("peers.R", "hc", folder)
    ours, score = saga(folder, "search=greedy", "states=3")
    rescored = peer("peers.R", "bdeu", folder, NETWORK)["bdeu"]
    table(
        ["500 genes of bsubtilis, 3 states", "CPU time", "BDeu", "BDeu by bnlearn", "Against `hc`"],
        [
            ["bnlearn `hc`", f"{theirs['seconds']:.1f} s", "", f"{theirs['bdeu']:,.1f}", ""],
            [
                "`greedy`",
                f"{ours.cpu:.2f} s",
                f"{score:,.1f}",
                f"{rescored:,.1f}",
                f"{theirs['seconds'] / ours.cpu:.0f} times",
            ],
        ],
    )


def networks() -> None:
    def rows() -> Iterator[list[str]]:
        sums = [0.0, 0.0]
        for name in NETWORKS:
            truth = peer("peers.R", "bdeu", data(name), data(name) / "gold.tsv")
            tabu = peer("peers.R", "tabu", data(name))
            seconds = saga(data(name))[0].cpu
            ours = peer("peers.R", "bdeu", data(name), NETWORK) | {"seconds": seconds}
            sums = [sums[0] + tabu["shd"], sums[1] + ours["shd"]]
            cells = [
                cell for x in (tabu, ours) for cell in (f"{x['seconds']:.2f} s", f"{x['bdeu']:,.1f}", f"{x['shd']}")
            ]
            yield [name, f"{truth['bdeu']:,.1f}", *cells]
        yield ["Sum", "", "", "", f"{sums[0]:.0f}", "", "", f"{sums[1]:.0f}"]

    table(["Set", "True BDeu", "`tabu`: time", "BDeu", "SHD", "`saga`: time", "BDeu", "SHD"], rows())


def simulated(genes: int, samples: int, listed: bool) -> Path:
    folder = SCRATCH / f"hill-{genes}-{samples}"
    grnforge("simulate", "hill", "--genes", genes, "--regulators", 280, "--samples", samples, "-o", folder)
    if not listed:
        (folder / "regulators.txt").unlink()
    return folder


def scale() -> None:
    def rows() -> Iterator[list[object]]:
        paper = simulated(2797, 411, listed=False)
        for label, folder, options in [
            ("2,797 by 411, simulated", paper, []),
            ("The same, `states=3`", paper, ["states=3"]),
            ("2,797 by 266, bsubtilis", first_genes("bsubtilis", 2797), []),
            ("2,797 by 4,110, simulated", simulated(2797, 4110, listed=False), []),
            ("27,970 by 411, simulated, 280 regulators", simulated(27970, 411, listed=True), []),
        ]:
            ours, _ = saga(folder, *options)
            yield [label, f"{ours.cpu:.1f} s", f"{ours.megabytes:.0f} MB", len(arcs(NETWORK)) - 1]

    table(["Genes by samples", "CPU time", "Memory", "Arcs"], rows())


def arcs(path: Path) -> list[tuple[str, ...]]:
    return [tuple(line.split("\t")[:2]) for line in path.read_text().splitlines()]


def trial(name: str, options: list[str], seed: int, prior: bool) -> tuple[float, float, float]:
    """Splits the true arcs in half, and returns the score, and the sensitivity and precision on the withheld half."""
    gold = arcs(data(name) / "gold.tsv")
    random.Random(seed).shuffle(gold)
    known, withheld = gold[: len(gold) // 2], set(gold[len(gold) // 2 :])
    listed = SCRATCH / "known.tsv"
    listed.write_text("".join("\t".join(arc) + "\n" for arc in known))
    flags: tuple[Argument, ...] = ("--seed", seed, "--known", listed) if prior else ("--seed", seed)
    _, score = saga(data(name), f"proposals={BUDGETS[name]}", *options, flags=flags)
    found = set(arcs(NETWORK)[1:]) - set(known)
    return score, len(found & withheld) / len(withheld), len(found & withheld) / max(1, len(found))


def searches(name: str) -> None:
    def rows() -> Iterator[list[str]]:
        for label, options in SEARCHES.items():
            row = [label]
            for prior in (False, True):
                trials = [trial(name, options, seed, prior) for seed in SEEDS]
                score, sensitivity, precision = map(mean, zip(*trials, strict=True))
                row += [f"{score:,.0f}", f"{sensitivity:.2f}", f"{precision:.2f}"]
            yield row

    columns = ["Sensitivity", "Precision"]
    table([f"{name}, {BUDGETS[name]:,} proposals", "No prior: score", *columns, "Prior: score", *columns], rows())

"""What time series and knockouts add to the AUPR, on DREAM4 and on simulated designs."""

import gzip
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean

from bench.harness import SCRATCH, Argument, data, evaluate, grnforge, infer, peer_aupr, table

SETS = ["dream4_100_1", "dream4_100_2", "dream4_100_3"]
SERIES, KNOCKOUTS = "expression", "knockouts"
PERTURBED: list[Argument] = ["--samples", SCRATCH / "samples.tsv", "--perturbed", "perturbed"]
# A description, the files that are joined, the most rows taken of a file of steady states, and the method.
CASES = [
    ("Time series", [SERIES], 0, "auto"),
    ("Time series", [SERIES], 0, "dynboost"),
    ("Time series", [SERIES], 0, "dyngenie3"),
    ("Time series, knockouts", [SERIES, KNOCKOUTS], 100, "auto"),
    ("Time series, knockouts, knockdowns, wild type", [SERIES, KNOCKOUTS, "knockdowns", "wildtype"], 100, "auto"),
    ("Time series, 20 knockouts", [SERIES, KNOCKOUTS], 20, "auto"),
    ("Knockouts", [KNOCKOUTS], 100, "auto"),
    ("Knockouts", [KNOCKOUTS], 100, "knockouts"),
]
# Times, series, replicates.
DESIGNS = [("0,1,2,4,8,16", 1, 3), ("0,1,2,4,8,16", 3, 3), ("0,1,2,3,4,5,6,7,8,9,10", 10, 1)]
SEEDS = range(100, 110)


def run() -> None:
    table(["Data", "Method", *SETS, "Against GRNBoost2"], dream4())
    table(["Times", "Series", "Replicates", "`auto` without the times", "`auto`"], simulated())


def join(folder: Path, files: Sequence[str], most: int) -> None:
    """Writes one table of all samples, and a sample table. Row i of a file of perturbations is of gene i."""
    rows, perturbed = [], []
    for name in files:
        with gzip.open(folder / f"{name}.tsv.gz", "rt") as file:
            header, *lines = file.read().splitlines()
        genes = header.removeprefix("series\ttime\t").split("\t")
        if name != SERIES:
            lines = ["\t\t" + line for line in lines[:most]]
        rows += lines
        perturbed += genes[: len(lines)] if name.startswith("knock") else [""] * len(lines)
    for file_name, header, lines in [
        ("expression.tsv", "\t".join(["series", "time", *genes]), rows),
        ("samples.tsv", "perturbed", perturbed),
    ]:
        (SCRATCH / file_name).write_text(
            f"sample\t{header}\n" + "".join(f"S{i}\t{line}\n" for i, line in enumerate(lines))
        )


def dream4() -> Iterator[list[str]]:
    baseline = [peer_aupr("grnboost2", name) for name in SETS]
    yield ["Time series", "GRNBoost2 on scikit-learn", *(f"{aupr:.3f}" for aupr in baseline), ""]
    (SCRATCH / "regulators.txt").unlink(missing_ok=True)
    for description, files, most, method in CASES:
        ours = []
        for name in SETS:
            join(data(name), files, most)
            infer(SCRATCH, "--method", method, *(PERTURBED if most else []))
            ours.append(evaluate(data(name))["aupr"])
        yield [
            description,
            f"`{method}`",
            *(f"{aupr:.3f}" for aupr in ours),
            f"{mean(ours) / mean(baseline):.2f} times",
        ]


def simulated() -> Iterator[list[object]]:
    expression = SCRATCH / "expression.tsv"
    for times, series, replicates in DESIGNS:
        timed, untimed = [], []
        for seed in SEEDS:
            design: list[Argument] = ["--times", times, "--series", series, "--replicates", replicates]
            grnforge("simulate", "hill", "--regulators", 20, *design, "--seed", seed, "-o", SCRATCH)
            infer(SCRATCH)
            timed.append(evaluate(SCRATCH)["aupr"])
            expression.write_text("".join(line.split("\t", 2)[2] for line in expression.read_text().splitlines(True)))
            infer(SCRATCH)
            untimed.append(evaluate(SCRATCH)["aupr"])
        yield [times.replace(",", ", "), series, replicates, f"{mean(untimed):.3f}", f"{mean(timed):.3f}"]

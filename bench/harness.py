"""What all suites share: running and timing grnforge and its peers, and printing tables."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BINARY = Path(os.environ.get("GRNFORGE_BINARY", ROOT / "bin" / "grnforge"))
CACHE = ROOT / ".cache" / "bench"
_scratch = tempfile.TemporaryDirectory(prefix="grnforge-bench-")
SCRATCH = Path(_scratch.name)
NETWORK = SCRATCH / "network.tsv"

TWELVE_SETS = [
    "dream4_mf_1",
    "dream4_mf_2",
    "dream4_mf_3",
    "syntren300",
    "syntren_ecoli200",
    "syntren_yeast200",
    "polobag_ecoli500",
    "beeline_GSD",
    "beeline_HSC",
    "dream5_net3_subset",
    "bsubtilis",
    "yeast_stress",
]

Argument = str | int | float | Path


@dataclass(frozen=True)
class Run:
    """A finished command. Times are in seconds."""

    cpu: float
    wall: float
    megabytes: float
    output: str


def data(name: str) -> Path:
    """The folder of a benchmark set."""
    if "GRNFORGE_DATA" not in os.environ:
        sys.exit("set GRNFORGE_DATA to the folder of benchmark sets")
    return Path(os.environ["GRNFORGE_DATA"]).resolve() / name


def measure(*command: Argument, env: Mapping[str, str] | None = None) -> Run:
    """Runs a command, which must succeed."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), stdout=output, stderr=errors, env=os.environ | {**(env or {})}
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise RuntimeError(f"{command} failed: {errors.read()}")
        return Run(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss * 1024 / 1e6, output.read())


def grnforge(*arguments: Argument, kernel: str = "") -> Run:
    return measure(BINARY, *arguments, env={"GRNFORGE_KERNEL": kernel})


def infer(folder: Path, *flags: Argument, threads: int = 1, kernel: str = "") -> Run:
    """Infers NETWORK from a set's folder, with its regulators if it lists them."""
    regulators = folder / "regulators.txt"
    listed: list[Argument] = ["--regulators", regulators] if regulators.exists() else []
    expression = next(folder.glob("expression.tsv*"))
    return grnforge("infer", expression, *listed, "--threads", threads, "-o", NETWORK, *flags, kernel=kernel)


def evaluate(folder: Path, *flags: Argument, network: Path = NETWORK) -> dict[str, float]:
    scores: dict[str, float] = json.loads(
        grnforge("evaluate", network, "--gold", folder / "gold.tsv", "--json", *flags).output
    )
    return scores


def peer(script: str, *arguments: Argument) -> dict[str, float]:
    """Runs one of the scripts in the folder `tools` beside the data, and returns the JSON that it prints."""
    interpreter = os.environ.get("RSCRIPT", "Rscript") if script.endswith(".R") else sys.executable
    figures: dict[str, float] = json.loads(measure(interpreter, data("../tools") / script, *arguments).output or "{}")
    return figures


def peer_aupr(method: str, name: str) -> float:
    """The AUPR of a Python peer on a set. Its network is kept, as it takes minutes and never changes."""
    network = CACHE / f"{method}-{name}.tsv"
    if not network.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        partial = network.with_suffix(".partial")
        peer("peers.py", method, data(name), "-o", partial)
        partial.rename(network)
    return evaluate(data(name), network=network)["aupr"]


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints a Markdown table, each row as soon as it is ready."""
    print("| " + " | ".join(header) + " |\n|" + "---|" * len(header), flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()

"""Every method on simulated data of several shapes, in plain Go, and through each interface."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from time import sleep

from bench.harness import BINARY, NETWORK, ROOT, SCRATCH, grnforge, measure, table
from bench.suites.service import cpu_seconds, free_address, start

SHAPES = {
    "small": "hill --genes 400 --regulators 40 --samples 60",
    "wide": "hill --genes 4000 --regulators 40 --samples 60",
    "tall": "hill --genes 400 --regulators 40 --samples 6000",
    "sparse": "cells --genes 400 --regulators 40 --cells 6000",
}
SERIES = {
    "small": "hill --genes 100 --regulators 10 --times 0,1,2,4,8,16 --series 5",
    "wide": "hill --genes 1000 --regulators 10 --times 0,1,2,4,8,16 --series 5",
    "tall": "hill --genes 100 --regulators 10 --times 0,1,2,4,8,16 --series 50",
}
STEADY = ["auto", "grnboost2", "genie3", "ridge", "precision", "clr", "aracne", "mrnet", "genere", "saga", "dictionary"]
DYNAMIC = ["dynboost", "dyngenie3", "rnn"]
PYTHON = "import grnforge, sys; grnforge.infer(sys.argv[1], regulators=sys.argv[2], method=sys.argv[3], threads=1)"


def run() -> None:
    table(["Method", *SHAPES, "small, plain Go", "wide, gRPC", "wide, Python"], rows())


def simulate(kind: str, shapes: dict[str, str]) -> dict[str, Path]:
    for name, model in shapes.items():
        grnforge("simulate", *model.split(), "--seed", 77, "-o", SCRATCH / kind / name)
    return {name: SCRATCH / kind / name for name in shapes}


def inputs(folder: Path) -> tuple[Path, Path]:
    return next(folder.glob("expression.tsv"), folder), folder / "regulators.txt"


def infer(folder: Path, method: str, *flags: str, kernel: str = "") -> tuple[float, float]:
    expression, regulators = inputs(folder)
    command = ["infer", expression, "--regulators", regulators, "--method", method, "--threads", "1", "-o", NETWORK]
    timed = grnforge(*map(str, command), *flags, kernel=kernel)
    return timed.cpu, timed.megabytes


def rows() -> Iterator[list[str]]:
    env = {"PYTHONPATH": str(ROOT / "clients/python/src"), "GRNFORGE_BINARY": os.fspath(BINARY)}
    with ExitStack() as stack:
        address = free_address()
        server = start(stack, BINARY, "serve", "--listen", address, "--data", SCRATCH / "store", "--threads", 1)
        sleep(2)
        for methods, folders in ((STEADY, simulate("steady", SHAPES)), (DYNAMIC, simulate("series", SERIES))):
            for method in methods:
                cells = [
                    "{:.2f} s, {:.0f} MB".format(*infer(folders[s], method)) if s in folders else "" for s in SHAPES
                ]
                plain = infer(folders["small"], method, kernel="go")[0]
                before = cpu_seconds(server.pid)
                remote = infer(folders["wide"], method, "--server", address)[0] + cpu_seconds(server.pid) - before
                python = measure(sys.executable, "-c", PYTHON, *inputs(folders["wide"]), method, env=env).cpu
                yield [f"`{method}`", *cells, *(f"{seconds:.2f} s" for seconds in (plain, remote, python))]

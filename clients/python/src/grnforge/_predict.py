"""Trajectories from a fitted recurrent network."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from grnforge import _packed_pb2 as packed
from grnforge._decode import table_of
from grnforge._errors import InputError
from grnforge._files import small_file
from grnforge._job import Result
from grnforge._server import Server, StrPath, choose
from grnforge.rnn.v1.predict_pb2 import PredictRequest
from grnforge.rnn.v1.rnn_pb2_grpc import RnnServiceStub


def predict(
    model: Result | pd.DataFrame | StrPath,
    *,
    start: Mapping[str, float] | pd.Series[Any] | None = None,
    knockouts: str | Iterable[str] = (),
    holds: Mapping[str, float] | None = None,
    times: Iterable[float] = (),
    server: Server | str | None = None,
) -> pd.DataFrame:
    """Runs a model that the method `rnn` fitted, and returns the column `time` and one for each gene.

    Args:
        model: the Result of `run(..., method="rnn")`, its table `rnn-model`, or a saved rnn-model.tsv.
        start: where genes start. The others start as the first series of the fitted data did.
        knockouts: the genes that are kept switched off.
        holds: the genes that are kept at a value.
        times: the rising times to report. The default is each step of the longest series that was fitted.
    """
    if isinstance(model, Result):
        if "rnn-model" not in model.tables:
            raise InputError('the result has no model: make it with run(..., method="rnn")')
        model = model.tables["rnn-model"]
    file = small_file(model, "model")
    request = PredictRequest(
        file=file.content if file else b"",
        start={} if start is None else {str(gene): value for gene, value in start.items()},
        knockouts=[knockouts] if isinstance(knockouts, str) else knockouts,
        holds=holds,
        times=times,
    )
    with choose(server).connect() as channel:
        runs = [response.trajectory.SerializeToString() for response in RnnServiceStub(channel).Predict(request)]
    return table_of(map(packed.Table.FromString, runs))

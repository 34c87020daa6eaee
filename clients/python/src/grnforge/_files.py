"""Paths and tables as the bytes of a file, so that the server reads them as it reads the command line's."""

from __future__ import annotations

import csv
import os
import re
import tarfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeGuard

import pandas as pd

from grnforge._errors import InputError
from grnforge._server import StrPath
from grnforge.gateway.v1.dataset_pb2 import File

Rows = StrPath | pd.DataFrame | Iterable[Sequence[Any]]
"""A file, a DataFrame, or tuples such as (regulator, target) and (regulator, target, sign)."""

_CHUNK_BYTES = 1 << 20
_CHUNK_ROWS = 20_000
_SMALL_FILE_BYTES = 60 << 20
_TENX_FILE = re.compile(r"(?!\.).*(\.mtx|barcodes\.tsv|features\.tsv|genes\.tsv)(\.gz|\.zst)?")


class Stream(NamedTuple):
    name: str
    chunks: Iterator[bytes]


def is_path(value: object) -> TypeGuard[StrPath]:
    return isinstance(value, str | os.PathLike)


def path_stream(given: StrPath) -> Stream:
    path = Path(given).expanduser()
    path.stat()  # A missing file is reported before anything is sent.
    name = os.fspath(given).encode(errors="replace").decode()
    return Stream(name, _tenx_archive(path) if path.is_dir() else _chunks(path))


def stream(rows: Rows, role: str) -> Stream:
    """A table's bytes. Messages call it by its path, or else by its role."""
    if is_path(rows):
        return path_stream(rows)
    return Stream(role, _tsv(_unindexed(rows) if isinstance(rows, pd.DataFrame) else _frame(rows, role)))


def small_file(rows: Rows | None, role: str) -> File | None:
    if rows is None:
        return None
    name, chunks = stream(rows, role)
    content = bytearray()
    for chunk in chunks:
        content += chunk
        if len(content) > _SMALL_FILE_BYTES:
            raise InputError(f"{name}: larger than the limit of {_SMALL_FILE_BYTES >> 20} MiB for a list", "BAD_FILE")
    return File(name=name, content=bytes(content))


def _unindexed(frame: pd.DataFrame) -> pd.DataFrame:
    """Takes back the columns of names that `set_index` or `groupby` made an index of."""
    levels = [frame.index.get_level_values(place) for place in range(frame.index.nlevels)]
    names = [one.name for one in levels if one.name not in (None, *frame.columns) and one.dtype.kind not in "iuf"]
    return frame.reset_index(names) if names else frame


def _frame(rows: Any, role: str) -> pd.DataFrame:
    if not isinstance(rows, Iterable):
        raise InputError(f"{role}: want a path, a DataFrame or tuples, not this {type(rows).__name__}")
    listed = list(rows)
    if any(isinstance(row, str) for row in listed):
        raise InputError(f"{role}: want a path, a DataFrame or tuples such as (regulator, target), not single names")
    return pd.DataFrame([tuple(row) for row in listed], dtype=object)


def _tsv(frame: pd.DataFrame) -> Iterator[bytes]:
    headed = not pd.api.types.is_integer_dtype(frame.columns)
    for start in range(0, len(frame), _CHUNK_ROWS):
        # In quotes, a name that starts with # is no comment.
        rows = frame.iloc[start : start + _CHUNK_ROWS]
        yield rows.to_csv(sep="\t", index=False, header=headed and not start, quoting=csv.QUOTE_NONNUMERIC).encode()


def _chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK_BYTES):
            yield chunk


def _tenx_archive(folder: Path) -> Iterator[bytes]:
    """A tar of a 10x folder's files, made as it is sent."""
    paths = [path for path in sorted(folder.iterdir()) if _TENX_FILE.fullmatch(path.name)]
    if not paths:
        raise InputError(f"{folder}: a folder must hold 10x's matrix.mtx, features.tsv and barcodes.tsv", "BAD_FILE")
    for path in paths:
        entry = tarfile.TarInfo(path.name)
        entry.size = path.stat().st_size
        yield entry.tobuf()
        yield from _chunks(path)
        yield bytes(-entry.size % tarfile.BLOCKSIZE)
    yield bytes(2 * tarfile.BLOCKSIZE)

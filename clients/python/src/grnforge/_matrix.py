"""Expression data in memory, brought to one form: samples by genes, with their labels."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from grnforge import _headings
from grnforge._errors import InputError
from grnforge._labels import columns, is_counting, names_of, plain, second_names, text, texts
from grnforge._sparse import sparse_if_so
from grnforge.gateway.v1.dataset_pb2 import Labels, MatrixHeader

_DESIGN = ("series", "time")
_ANNOTATIONS = {*_headings.ABOUT_GENES, *_headings.ABOUT_SAMPLES}
# Whole numbers under these headings are labels. Fewer count after the first column, as the fly has a gene called row.
_LABELS = {*_headings.GENES, *_headings.SAMPLES, "id", "index"}
_FIRST_LABELS = {*_LABELS, *_headings.NEUTRAL}


@dataclass
class Matrix:
    name: str
    values: Any
    genes: list[str]
    samples: list[str] = field(default_factory=list)
    about_genes: pd.DataFrame = field(default_factory=pd.DataFrame)
    about_samples: pd.DataFrame = field(default_factory=pd.DataFrame)
    notes: list[str] = field(default_factory=list)
    layers: list[str] = field(default_factory=list)

    def header(self, named: Sequence[str]) -> MatrixHeader:
        """The header of an upload for a job that names these columns of the samples."""
        shape = self.values.shape
        if len(shape) != 2 or 0 in shape:
            raise self._refusal(f"its shape is {shape}, want samples by genes")
        if len(self.genes) != shape[1]:
            hint = '; if the genes are the rows, give genes_in="rows"' if len(self.genes) == shape[0] else ""
            raise self._refusal(f"got {len(self.genes)} names for {shape[1]} genes{hint}")
        about = self.about_samples
        # With a name that is not there, all columns are sent, so that the server can suggest one.
        if all(_has_heading(about.columns, [name]).any() for name in named):
            about = about.loc[:, _has_heading(about.columns, [*named, *_DESIGN])]
        ids = second_names(self.genes, self.about_genes)
        labels = Labels(genes=self.genes, ids=ids, samples=self.samples, sample_columns=columns(about))
        return MatrixHeader(name=self.name, labels=labels, samples=shape[0])

    def _refusal(self, cause: str) -> InputError:
        return InputError(f"{self.name}: {cause}", "BAD_MATRIX")


def from_array(values: Any, genes: Iterable[Any] | None, in_rows: bool) -> Matrix:
    if genes is None:
        kind = type(values).__name__
        raise InputError(f"this {kind} does not name its genes: give gene_names, or a DataFrame, an AnnData or a path")
    values = _loaded(values)
    return Matrix("the matrix", values.T if in_rows else values, names_of(genes, "gene_names"))


def from_anndata(data: Any, layer: str | None, in_rows: bool) -> Matrix:
    layers = [name for name in data.layers if name is not None]
    others = [name for name in layers + ["raw"] * (data.raw is not None) if name != layer]
    variables, cells = data.var, data.obs
    if layer == "raw" and data.raw is not None:
        values, variables = data.raw.X, data.raw.var
    elif layer in (None, "X") and (main := data.X) is not None:
        values = main
    elif layer and layer.removeprefix("layers/") in layers:
        values = data.layers[layer.removeprefix("layers/")]
    else:
        raise InputError(f"the AnnData has no matrix {layer or 'X'!r}; its layers are {others}", "BAD_MATRIX")
    values = _loaded(values)
    if in_rows:
        values, variables, cells = values.T, cells, variables
    return Matrix("the AnnData", values, texts(variables.index), texts(cells.index), variables, cells, layers=others)


def labelled(frame: pd.DataFrame, named: Sequence[str]) -> pd.DataFrame:
    """Makes a first column of names the index, where a file was read without index_col."""
    if frame.columns.nlevels > 1:
        raise InputError("the DataFrame: its columns have several levels; keep the one that names them", "BAD_MATRIX")
    if frame.empty or not is_counting(frame.index) or _has_heading(frame.columns[:1], [*named, *_DESIGN]).any():
        return frame
    first = frame.iloc[:, 0]
    # Row numbers may stand before the names.
    return (
        labelled(frame.iloc[:, 1:].set_axis(pd.Index(first)), named)
        if _names_rows(first, _FIRST_LABELS, frame.columns)
        else frame
    )


def by_column_of_names(frame: pd.DataFrame, named: Sequence[str], expected: Iterable[str]) -> pd.DataFrame:
    """Labels the rows by any column of names, if the index has levels or only the row numbers that a filter left."""
    if frame.index.nlevels > 1:
        frame = _with_levels_as_columns(frame, [*named, *_DESIGN])
    index = frame.index
    if index.name is not None or index.dtype.kind not in "iu" or not set(expected).isdisjoint(texts(index)):
        return frame
    described = _has_heading(frame.columns, [*named, *_DESIGN])
    for place, (heading, dtype) in enumerate(frame.dtypes.items()):
        possible = dtype.kind == "O" or plain(heading) in _headings.GENES
        if possible and not described[place] and plain(heading) not in _ANNOTATIONS:
            cells = frame.iloc[:, place]
            if _names_rows(cells, _LABELS, frame.columns):
                rest: pd.DataFrame = frame.loc[:, np.arange(frame.shape[1]) != place]
                return rest.set_axis(pd.Index(cells))
    return frame


def _names_rows(cells: pd.Series[Any], headings: set[str], others: pd.Index[Any]) -> bool:
    if cells.dtype.kind in "iu":
        return plain(cells.name) in headings
    # One that names the other columns tells which gene was knocked out in each sample.
    return _as_numbers(cells) is None and 2 * cells[~cells.isin(others)].nunique() > len(cells)


def from_frame(frame: pd.DataFrame, named: Sequence[str], in_rows: bool) -> Matrix:
    describing = [*named, *_DESIGN]
    if frame.index.nlevels > 1 or _has_heading(pd.Index([frame.index.name]), describing).any():
        frame = _with_levels_as_columns(frame, describing)
    about_genes, notes = pd.DataFrame(), []
    if in_rows:
        rows = _has_heading(frame.index, describing)
        values, about_genes = _split(frame.loc[~rows] if rows.any() else frame)
        about_samples, words = frame.loc[rows].loc[:, values.columns].T, about_genes.columns
        numbers, genes, index = sparse_if_so(values).T, values.index, values.columns
    else:
        described = _has_heading(frame.columns, describing)
        values, others = _split(frame.loc[:, ~described] if described.any() else frame)
        about_samples, words = frame.loc[:, described | frame.columns.isin(others.columns)], others.columns
        numbers, genes, index = sparse_if_so(values), values.columns, values.index
    if len(words):
        notes.append(f"Took columns as annotations: {len(words)} ({', '.join(texts(words[:5]))}).")
    samples = [] if is_counting(index) else texts(index)
    return Matrix("the DataFrame", numbers, texts(genes), samples, about_genes, about_samples, notes)


def _with_levels_as_columns(frame: pd.DataFrame, describing: Sequence[str]) -> pd.DataFrame:
    """Moves the index into the columns. A level of numbers that describes nothing is dropped, or it would be a gene."""
    levels = frame.index.to_frame(index=False)
    kept = _has_heading(levels.columns, describing) | [_as_numbers(cells) is None for _, cells in levels.items()]
    return labelled(pd.concat([levels.loc[:, kept], frame.reset_index(drop=True)], axis=1), describing)


def _split(frame: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Parts the columns of expression from those of annotations."""
    annotating = _annotating(frame)
    if not any(annotating) and all(dtype.kind in "biuf" for dtype in frame.dtypes):
        return frame, frame.iloc[:, :0]
    cells = [None if skip else _as_numbers(column) for skip, (_, column) in zip(annotating, frame.items(), strict=True)]
    numbers = [column for column in cells if column is not None]
    if not numbers:
        raise InputError("the DataFrame: no column holds expression", "BAD_MATRIX")
    return pd.concat(numbers, axis=1), frame.loc[:, [column is None for column in cells]]


def _annotating(frame: pd.DataFrame) -> list[bool]:
    """Marks the columns that hold no expression, even if they hold numbers."""
    binary = not any(dtype.kind in "iuf" for dtype in frame.dtypes)
    marks, statistic = [], False
    for label, dtype in frame.dtypes.items():
        heading = plain(label)
        if heading in _headings.TOTALS:
            cause = "a total is neither a gene nor a sample; remove it"
            raise InputError(f"the DataFrame: column {text(label)!r}: {cause}", "BAD_MATRIX")
        statistic = (
            heading in _headings.STATISTICS
            or bool(re.search(_headings.CONTRAST_STATISTIC, heading))
            or (statistic and heading in _headings.SHORT_STATISTICS)
        )
        labels = (heading in _LABELS and dtype.kind in "iu") or (dtype.kind == "b" and not binary)
        variable = heading in _headings.TRAITS and _holds_states(frame)
        marks.append(statistic or labels or (heading in _ANNOTATIONS and not variable))
    return marks


def _holds_states(frame: pd.DataFrame) -> bool:
    """Whether all numbers are single digits."""
    return all(cells.dropna().isin(range(10)).all() for _, cells in frame.items() if cells.dtype.kind in "iuf")


def _as_numbers(cells: pd.Series[Any]) -> pd.Series[Any] | None:
    """A column's numbers, also where they are held as text. None for a column of words."""
    if cells.dtype.kind in "biuf":
        return cells
    if not (pd.api.types.is_object_dtype(cells.dtype) or isinstance(cells.dtype, pd.StringDtype)):
        return None
    numbers = pd.to_numeric(cells.astype(object), errors="coerce")
    words = (numbers.isna() & cells.notna()).to_numpy()
    if not words.any():
        return numbers
    if words.sum() >= numbers.notna().sum():
        return None
    row = int(words.argmax())
    place = f"column {text(cells.name)!r}, row {text(cells.index[row])!r}"
    raise InputError(f"the DataFrame: {place}: {cells.iloc[row]!r} is not a number", "BAD_MATRIX")


def _has_heading(labels: pd.Index[Any], names: Iterable[str]) -> Any:
    wanted = {name.lower() for name in names}
    return np.array([label.lower() in wanted for label in texts(labels)], dtype=bool)


def _loaded(values: Any) -> Any:
    """Reads a matrix that anndata has left on disk or to Dask, and checks that it holds numbers."""
    for load in ("to_memory", "compute"):
        if hasattr(values, load):
            values = getattr(values, load)()
    if not hasattr(values, "tocsc") and not np.ma.isMaskedArray(values):
        values = np.asarray(values)
    if values.dtype.kind not in "biufO" or values.ndim != 2:
        found = f"{values.ndim} dimensions of {values.dtype}"
        raise InputError(f"the matrix: got {found}, want samples by genes, as numbers", "BAD_MATRIX")
    return values

"""DataFrames with sparse columns."""

from __future__ import annotations

from typing import Any

import pandas as pd

from grnforge._errors import InputError


def zero_filled(frame: pd.DataFrame) -> pd.DataFrame:
    """Makes zeros of the gaps in sparse columns. Since pandas 3, `from_spmatrix` shows a matrix's zeros as NaN."""
    if not any(map(_fills_with_nan, set(frame.dtypes))):
        return frame
    columns: dict[int, Any] = {place: cells.array for place, (_, cells) in enumerate(frame.items())}
    gappy = {place: cells for place, cells in columns.items() if _fills_with_nan(cells.dtype)}
    if any(cells.density < 1 for cells in gappy.values()) and not all(one.sp_values.all() for one in gappy.values()):
        raise InputError(
            "the DataFrame: its sparse columns have both zeros and gaps; "
            "use .fillna(0) if the gaps are zeros, or .sparse.to_dense() if they are missing values",
            "BAD_MATRIX",
        )
    for place, cells in gappy.items():
        columns[place] = pd.arrays.SparseArray(cells.sp_values, cells.sp_index, fill_value=0)
    return pd.DataFrame(columns, index=frame.index, copy=False).set_axis(frame.columns, axis=1)


def sparse_if_so(frame: Any) -> Any:
    """A DataFrame whose columns are all sparse as a SciPy matrix, and any other as it is."""
    sparse = all(isinstance(dtype, pd.SparseDtype) and dtype.fill_value == 0 for dtype in set(frame.dtypes))
    return frame.sparse.to_coo() if sparse and not frame.empty else frame


def _fills_with_nan(dtype: Any) -> bool:
    return isinstance(dtype, pd.SparseDtype) and dtype.kind == "f" and pd.isna(dtype.fill_value) is True

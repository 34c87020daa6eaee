"""The keyword arguments that the calls share, and the job that they ask for."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, TypedDict, TypeVar

import pandas as pd

from grnforge._errors import InputError, unknown
from grnforge._files import Rows, is_path, small_file
from grnforge._labels import columns, is_counting, names_of, text, texts
from grnforge._options import options_of
from grnforge._server import Server, StrPath
from grnforge.gateway.v1.dataset_pb2 import GeneList
from grnforge.gateway.v1.inputs_pb2 import Preparation, Prior, SampleCondition, Samples
from grnforge.gateway.v1.job_pb2 import Comparison, Job, JobProgress

T = TypeVar("T")
Genes = StrPath | Iterable[str]
Progress = bool | Callable[[JobProgress], object]

_NORMALIZATIONS = {
    "auto": Preparation.NORMALIZE_UNSPECIFIED,
    "none": Preparation.NORMALIZE_NONE,
    "log": Preparation.NORMALIZE_LOG,
}


class Common(TypedDict, total=False):
    """What every job takes."""

    known: Rows | None
    groups: StrPath | pd.DataFrame | pd.Series[Any] | Mapping[str, Any] | None
    combine: str
    options: Mapping[str, Any] | None
    seed: int | None
    server: Server | str | None
    threads: int | None
    work_dir: StrPath | None


class Inputs(Common, total=False):
    """What a job on expression data takes."""

    regulators: Genes | None
    targets: Genes | None
    required: Rows | None
    forbidden: Rows | None
    method: str | Sequence[str]
    gene_names: Iterable[str] | None
    genes_in: Literal["rows", "columns"] | None
    layer: str | None
    sheet: str | int | None
    normalize: Literal["auto", "none", "log"]
    min_cells: int | None
    samples: StrPath | pd.DataFrame | None
    subset: Mapping[str, Any] | None
    batch: str | None
    perturbed: str | None
    fdr: float | None
    permutations: int | None
    bootstrap: int | None
    by: str | None
    values: Sequence[Any] | None


def check_names(given: Iterable[str], allowed: type) -> None:
    for name in given:
        if name not in allowed.__annotations__:
            raise TypeError(unknown("argument", name, allowed.__annotations__))


def job_of(inputs: Inputs) -> Job:
    check_names(inputs, Inputs)
    fdr = inputs.get("fdr")
    if fdr is not None and not 0 < fdr <= 1:
        raise InputError(f"fdr is {fdr!r}, want a level above 0 and up to 1")
    return Job(
        regulators=_gene_list(inputs.get("regulators"), "regulators"),
        targets=_gene_list(inputs.get("targets"), "targets"),
        methods=_methods(inputs.get("method")),
        combiner=inputs.get("combine") or "",
        options=options_of(inputs.get("options") or {}),
        seed=count("seed", inputs.get("seed")) or 0,
        prior=_prior(inputs),
        samples=_samples(inputs),
        preparation=Preparation(
            normalize=choice("normalize", inputs.get("normalize", "auto"), _NORMALIZATIONS),
            min_cells=count("min_cells", inputs.get("min_cells")),
        ),
        fdr=fdr or 0,
        permutations=count("permutations", inputs.get("permutations")) or 0,
        bootstrap=count("bootstrap", inputs.get("bootstrap")) or 0,
        comparison=_comparison(inputs.get("by"), inputs.get("values")),
        owns_dataset=True,
    )


def choice(name: str, value: object, choices: Mapping[Any, T]) -> T:
    if value not in choices:
        raise InputError(f"{name} is {value!r}, want one of {', '.join(map(repr, choices))}")
    return choices[value]


def count(name: str, value: float | None) -> int | None:
    if value is not None and not (value >= 0 and value % 1 == 0):
        raise InputError(f"{name} is {value!r}, want a whole number, 0 or more")
    return None if value is None else int(value)


def _methods(method: str | Sequence[str] | None) -> list[str]:
    if isinstance(method, str):
        return [name.strip() for name in method.split(",")] if method else []
    return [] if method is None else names_of(method, "method")


def _column(role: str, name: Any) -> str:
    if not pd.api.types.is_scalar(name):
        raise InputError(f"{role}: want the name of one column about the samples, not this {type(name).__name__}")
    return text(name)


def _by_gene(table: Any) -> Any:
    """Gives an index without a name, as that of an AnnData's `var`, the heading of genes."""
    return table.rename_axis("gene") if isinstance(table, pd.DataFrame) and table.index.names == [None] else table


def _comparison(by: str | None, values: Sequence[Any] | None) -> Comparison | None:
    if values is not None and (by is None or isinstance(values, str)):
        raise InputError("values must be a pair of the values in the column that `by` names")
    return None if by is None else Comparison(column=_column("by", by), values=texts(() if values is None else values))


def _gene_list(genes: Any, role: str) -> GeneList | None:
    if genes is None:
        return None
    if is_path(genes) or isinstance(genes, pd.DataFrame):
        return GeneList(file=small_file(_by_gene(genes), role))
    names = [name for name in names_of(genes, role) if name]
    if not names:
        raise InputError(f"{role} is empty; for all genes, leave it out", "NO_GENE_MATCHES")
    return GeneList(names=sorted(names) if isinstance(genes, set | frozenset) else names)


def _prior(inputs: Inputs) -> Prior:
    prior = Prior(
        known=small_file(inputs.get("known"), "known"),
        required=small_file(inputs.get("required"), "required"),
        forbidden=small_file(inputs.get("forbidden"), "forbidden"),
    )
    groups = inputs.get("groups")
    if isinstance(groups, Mapping | pd.Series):
        prior.gene_groups.update({text(gene): text(group) for gene, group in groups.items() if text(group)})
    elif file := small_file(_by_gene(groups), "groups"):
        prior.groups.CopyFrom(file)
    return prior


def _samples(inputs: Inputs) -> Samples:
    samples = Samples(
        perturbed=_column("perturbed", inputs.get("perturbed")), batch=_column("batch", inputs.get("batch"))
    )
    subset = inputs.get("subset")
    if subset is not None and not isinstance(subset, Mapping):
        raise InputError(f'subset: want a mapping such as {{"cell_type": "B"}}, not this {type(subset).__name__}')
    for column, wanted in (subset or {}).items():
        values = texts(wanted if pd.api.types.is_list_like(wanted) else [wanted])
        if not values:
            raise InputError(f"subset names no value of {column!r}")
        samples.subset.extend(SampleCondition(column=text(column), value=value) for value in values)
    table = inputs.get("samples")
    if isinstance(table, pd.DataFrame):
        if not is_counting(table.index):
            samples.columns.add(name=text(table.index.name) or "sample", texts=texts(table.index))
        samples.columns.extend(columns(table))
    elif isinstance(table, pd.Series):
        raise InputError("samples: want a DataFrame or a path; .to_frame() makes one of a Series")
    elif file := small_file(table, "samples"):
        samples.file.CopyFrom(file)
    return samples

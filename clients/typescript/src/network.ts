import type { EdgeColumn, Edges } from "./gen/grnforge/type/v1/edges_pb.js";

/** Edges by column, best first. Regulators and targets index the genes. */
export interface Network {
  genes: string[];
  regulators: Uint32Array;
  targets: Uint32Array;
  importances: Float32Array;
  /** 1 for activation, -1 for repression, 0 when unknown. */
  signs: Int8Array;
  /** The further columns. Where one has labels, its values index them. */
  columns: { name: string; labels: string[]; values: Float32Array }[];
}

export interface Edge {
  regulator: string;
  target: string;
  importance: number;
  sign: number;
}

/** Joins runs of edges. */
export function networkOf(genes: string[], headings: EdgeColumn[], runs: Edges[]): Network {
  const length = runs.reduce((sum, run) => sum + run.targets.length, 0);
  function join<T extends Uint32Array | Float32Array | Int8Array>(column: T, valuesOf: (run: Edges) => number[]): T {
    let at = 0;
    for (const run of runs) {
      column.set(valuesOf(run), at);
      at += run.targets.length;
    }
    return column;
  }
  return {
    genes,
    regulators: join(new Uint32Array(length), (run) => run.regulators),
    targets: join(new Uint32Array(length), (run) => run.targets),
    importances: join(new Float32Array(length).fill(NaN), (run) => run.importances),
    signs: join(new Int8Array(length), (run) => run.signs),
    columns: headings.map(({ name, labels }, i) => ({
      name,
      labels,
      values: join(new Float32Array(length), (run) => run.further[i]?.values ?? []),
    })),
  };
}

/** The edges one by one, with their genes' names. */
export function* edgesOf({ genes, regulators, targets, importances, signs }: Network): Generator<Edge> {
  for (let i = 0; i < targets.length; i++) {
    yield { regulator: genes[regulators[i]], target: genes[targets[i]], importance: importances[i], sign: signs[i] };
  }
}

import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { type FileHeaderSchema, GenesIn, type Job, JobSchema, type Method } from "@grnforge/client";
import { Preparation_Normalize } from "@grnforge/client/gateway/v1/inputs_pb";
import { optionsOf } from "./options.js";

/** The most that a file which travels whole may have, as on the command line. */
const maxSmallFile = 60 << 20;

export const defaultSettings = {
  files: {} as Partial<Record<"expression" | "regulators" | "known" | "targets" | "samples" | "groups" | "required" | "forbidden", File>>,
  genesIn: "UNSPECIFIED",
  layer: "",
  sheet: "",
  normalize: "UNSPECIFIED",
  minCells: "",
  subset: "",
  batch: "",
  perturbed: "",
  methods: ["auto"],
  combiner: "auto",
  /** The texts of the options, by name. */
  options: {} as Record<string, string>,
  seed: "",
  fdr: "",
  permutations: "",
  bootstrap: "",
  comparison: "",
};

export type Settings = typeof defaultSettings;

export interface Form {
  settings: Settings;
  change: (part: Partial<Settings>) => void;
}

export async function smallFile(file?: File) {
  if (file && file.size > maxSmallFile) throw new Error(`${file.name}: larger than the limit of ${maxSmallFile >> 20} MiB for a list`);
  return file && { name: file.name, content: new Uint8Array(await file.arrayBuffer()) };
}

async function geneList(file?: File) {
  return file && { file: await smallFile(file) };
}

/** The columns that the expression table is expected to have, besides its genes. */
export function sampleColumns(s: Settings): string[] {
  const named = [s.batch, s.perturbed, ...[...subsetOf(s), s.comparison].map((text) => text.split("=")[0].trim())];
  return s.files.samples ? [] : [...new Set(named)].filter(Boolean);
}

/** A semicolon parts two conditions, and stays in a value if no condition follows it. */
function subsetOf(s: Settings): string[] {
  return s.subset.split(/;(?=[^;]*=)/).filter(Boolean);
}

export async function headerOf(s: Settings): Promise<MessageInitShape<typeof FileHeaderSchema>> {
  return {
    genesIn: GenesIn[s.genesIn as keyof typeof GenesIn],
    layer: s.layer,
    sheet: s.sheet,
    expectedGenes: await geneList(s.files.regulators ?? s.files.targets),
    sampleColumns: sampleColumns(s),
  };
}

/** Only the options of the chosen methods and combiner are sent, as any other would be an error. */
export async function jobOf(s: Settings, dataset: string, chosen: Method[]): Promise<Job> {
  const { files } = s;
  const offered = chosen.flatMap((method) => method.options.map((option) => option.name));
  return create(JobSchema, {
    dataset,
    ownsDataset: true,
    regulators: await geneList(files.regulators),
    targets: await geneList(files.targets),
    prior: {
      known: await smallFile(files.known),
      groups: await smallFile(files.groups),
      ...(s.methods.includes("saga") && { required: await smallFile(files.required), forbidden: await smallFile(files.forbidden) }),
    },
    samples: {
      file: await smallFile(files.samples),
      batch: s.batch,
      perturbed: s.perturbed,
      subset: subsetOf(s).map(condition),
    },
    preparation: {
      normalize: Preparation_Normalize[s.normalize as keyof typeof Preparation_Normalize],
      minCells: s.minCells ? Number(whole("The fewest samples", s.minCells, 31)) : undefined,
    },
    methods: s.methods,
    combiner: s.combiner,
    options: optionsOf(Object.entries(s.options).filter(([name, text]) => text && offered.includes(name))),
    seed: whole("The seed", s.seed, 64),
    fdr: Number(s.fdr),
    permutations: Number(whole("The number of shuffles", s.permutations, 31)),
    bootstrap: Number(s.bootstrap),
    comparison: s.comparison ? comparison(s.comparison) : undefined,
  });
}

function whole(what: string, text: string, bits: number): bigint {
  if (!/^\d*$/.test(text) || BigInt(text) >> BigInt(bits)) throw new Error(`${what} is "${text}", want a whole number below 2^${bits}`);
  return BigInt(text);
}

function condition(text: string) {
  const at = text.indexOf("=");
  if (at < 1) throw new Error(`"${text}" is not of the form COLUMN=VALUE`);
  return { column: text.slice(0, at).trim(), value: text.slice(at + 1).trim() };
}

function comparison(text: string) {
  if (!text.includes("=")) return { column: text };
  const { column, value } = condition(text);
  return { column, values: value.split(",").map((name) => name.trim()) };
}

import { ValueKind } from "@grnforge/client";
import { useState } from "preact/hooks";
import { count, number } from "../ui/format.js";
import { Grid } from "../ui/Grid.js";
import { Loaded, useLoad } from "../ui/load.js";
import { colors, Plot } from "../ui/Plot.js";
import type { Indexed } from "./adjacency.js";
import type { Source } from "./source.js";

/** What the views of the network share. */
export interface Selection {
  network: Indexed;
  cut: number;
  gene?: number;
  select: (gene?: number) => void;
}

export function signOf(sign: number): "activates" | "represses" | "unsigned" {
  return sign > 0 ? "activates" : sign < 0 ? "represses" : "unsigned";
}

export function GeneLink({ network, gene, select }: Selection & { gene: number }) {
  return (
    <button class="link gene" title={network.genes[gene]} onClick={() => select(gene)}>
      <bdi>{network.genes[gene]}</bdi>
    </button>
  );
}

/** The edges of the selected gene, or of all, and a plot of one. */
export function EdgePanel({ source, ...selection }: Selection & { source: Source }) {
  const { network, cut, gene } = selection;
  const [view, setView] = useState<{ gene?: number; incoming?: boolean; beyond?: boolean; plotted?: number }>({});
  const asked = view.gene === gene ? view : { gene };
  const incoming = asked.incoming ?? (gene !== undefined && !network.outgoing.degree(gene, Infinity));
  const side = incoming ? network.incoming : network.outgoing;
  const edges = gene === undefined ? undefined : side.of(gene, asked.beyond ? Infinity : cut);
  const weaker = gene === undefined ? 0 : side.degree(gene, Infinity) - side.degree(gene, cut);
  const rows = edges?.length ?? cut;
  const edgeAt = (i: number) => edges?.[i] ?? i;
  const plotted = asked.plotted ?? (rows ? edgeAt(0) : undefined);

  const ends = [
    { heading: "Regulator", genes: network.regulators, shown: !edges || incoming },
    { heading: "Target", genes: network.targets, shown: !edges || !incoming },
  ].filter((end) => end.shown);
  const [a, b] = source.job?.comparison?.values ?? [];
  const further = network.columns.map(({ name }) => (name === "score_a" && a ? `in ${a}` : name === "score_b" && b ? `in ${b}` : name));
  function row(edge: number) {
    const sign = signOf(network.signs[edge]);
    const pair = `${network.genes[network.regulators[edge]]} against ${network.genes[network.targets[edge]]}`;
    return [
      ...ends.map((end) => <GeneLink {...selection} gene={end.genes[edge]} />),
      <span class={`sign ${sign}`} title={sign}>
        {{ activates: "+", represses: "−", unsigned: "?" }[sign]}
      </span>,
      network.importances[edge],
      ...network.columns.map(({ labels, values }) => (labels.length ? labels[values[edge]] : values[edge])),
      source.expression && (
        <button class="link" aria-label={`Plot ${pair}`} onClick={() => setView({ ...asked, plotted: edge })}>
          Plot
        </button>
      ),
    ];
  }
  const sideButton = (of: number, isIncoming: boolean) => (
    <button aria-pressed={incoming === isIncoming} onClick={() => setView({ gene, incoming: isIncoming })}>
      {isIncoming ? count(network.incoming.degree(of, cut), "regulator") : count(network.outgoing.degree(of, cut), "target")}
    </button>
  );
  return (
    <section class="card" aria-label="Edges">
      <div class="row spread">
        <h2 aria-live="polite">{gene === undefined ? "Edges" : <bdi>{network.genes[gene]}</bdi>}</h2>
        {gene !== undefined && (
          <div class="switch">
            {sideButton(gene, false)}
            {sideButton(gene, true)}
          </div>
        )}
      </div>
      {rows > 0 && (
        <Grid
          key={`${gene} ${incoming}`}
          label="Edges"
          headings={[...ends.map((end) => end.heading), "Sign", "Importance", ...further, ""]}
          rows={rows}
          pageRows={source.expression ? 8 : 18}
          row={(i) => row(edgeAt(i))}
          isCurrent={(i) => !!source.expression && edgeAt(i) === plotted}
        />
      )}
      {weaker > 0 && (
        <label class="tick">
          <input type="checkbox" checked={!!asked.beyond} onChange={() => setView({ ...asked, beyond: !asked.beyond })} />
          List the {number(weaker)} below the cut-off too
        </label>
      )}
      {source.expression && plotted !== undefined && <PairPlot read={source.expression} network={network} edge={plotted} />}
    </section>
  );
}

function PairPlot({ read, network, edge }: { read: Required<Source>["expression"]; network: Indexed; edge: number }) {
  const pair = [network.genes[network.regulators[edge]], network.genes[network.targets[edge]]];
  const expression = useLoad((signal) => read(pair, signal), pair);
  const color = { activates: colors.blue, represses: colors.orange, unsigned: colors.grey }[signOf(network.signs[edge])];
  return (
    <div class="pair">
      <Loaded state={expression} waiting="Reading the values…">
        {({ genes, samples, kind }) => {
          const counts = kind === ValueKind.COUNTS;
          const [x, y] = pair.map((name) =>
            genes.find((gene) => gene.name === name)?.values.map((value) => (counts ? Math.log1p(value) : value)),
          );
          if (!x || !y)
            return (
              <p class="quiet">
                The expression data lack <bdi>{pair[x ? 1 : 0]}</bdi>.
              </p>
            );
          return (
            <>
              <Plot
                label={`${pair[0]} against ${pair[1]}`}
                x={pair[0]}
                y={pair[1]}
                height={210}
                series={[{ label: "", x, y, look: "dots", color }]}
                inputs={[genes]}
              />
              <small>
                {x.length < samples && `${number(x.length)} of `}
                {count(samples, "sample")}, {counts ? "as ln(1 + count)" : "as given"}, before any subset or correction
              </small>
            </>
          );
        }}
      </Loaded>
    </div>
  );
}

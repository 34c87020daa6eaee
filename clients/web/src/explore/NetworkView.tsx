import { useMemo, useState } from "preact/hooks";
import { Field } from "../ui/controls.js";
import { count, number } from "../ui/format.js";
import { Grid } from "../ui/Grid.js";
import { edgesToDraw, hubsOf, type Indexed } from "./adjacency.js";
import { EdgePanel, GeneLink, type Selection } from "./EdgePanel.js";
import { Graph } from "./Graph.js";
import { Search } from "./Search.js";
import type { Source } from "./source.js";

interface Props {
  source: Source;
  network: Indexed;
  cut: number;
  onCut: (cut: number) => void;
}

export function NetworkView({ source, network, cut, onCut }: Props) {
  const [gene, select] = useState<number>();
  const selection = { network, cut, gene, select };
  const edges = useMemo(() => edgesToDraw(network, cut, gene), [network, cut, gene]);
  const within = gene === undefined ? cut : network.outgoing.degree(gene, cut) + network.incoming.degree(gene, cut);
  const drawn = edges.filter((edge) => gene === undefined || network.regulators[edge] === gene || network.targets[edge] === gene).length;
  return (
    <div class={`explorer ${network.columns.length > 1 ? "wide" : ""}`}>
      <div class="card tools">
        <Search genes={network.genes} onGene={select} />
        <CutOff network={network} cut={cut} onCut={onCut} />
      </div>
      <Hubs {...selection} />
      <section class="card graph">
        <div class="row spread">
          <h2>
            {gene === undefined ? (
              "Strongest edges"
            ) : (
              <>
                Around <bdi>{network.genes[gene]}</bdi>
              </>
            )}
          </h2>
          {gene !== undefined && (
            <button class="link" onClick={() => select(undefined)}>
              Whole network
            </button>
          )}
        </div>
        <Graph {...selection} edges={edges} />
        <p class="legend">
          <span class="activates">→ activates</span>
          <span class="represses">⊣ represses</span>
          <span class="unsigned">→ unknown</span>
          <span>{drawn < within ? `the best ${number(drawn)} of ${count(within, "edge")}` : count(within, "edge")}</span>
        </p>
      </section>
      <EdgePanel source={source} {...selection} />
    </div>
  );
}

function CutOff({ network, cut, onCut }: Omit<Props, "source">) {
  const all = network.targets.length;
  const move = (edges: number) => Number.isFinite(edges) && onCut(Math.max(1, Math.min(all, Math.round(edges))));
  // The slider is logarithmic, where a key's step could round to no edge at all.
  function step(event: KeyboardEvent) {
    const direction = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    move(cut + direction * Math.max(1, cut / 10));
  }
  const weakest = number(network.importances[cut - 1]);
  return (
    <>
      <label class="field slider">
        <span>
          Cut-off <small>{weakest && `importance ${weakest} or more`}</small>
        </span>
        <input
          type="range"
          step="any"
          max={1}
          value={Math.log(cut) / Math.log(all) || 0}
          aria-valuetext={`the best ${count(cut, "edge")}`}
          onInput={(event) => move(all ** event.currentTarget.valueAsNumber)}
          onKeyDown={step}
        />
      </label>
      <Field label="Best edges" value={number(cut)} onValue={(text) => text && move(Number(text.replace(/[, ]/g, "")))} />
    </>
  );
}

function Hubs(selection: Selection) {
  const { network, cut } = selection;
  const hubs = useMemo(() => hubsOf(network, cut), [network, cut]);
  function row(i: number) {
    const { gene, targets } = hubs[i];
    const bySign = [0, 0, 0];
    for (const edge of network.outgoing.of(gene, cut)) bySign[network.signs[edge] + 1]++;
    const [down, unknown, up] = bySign;
    const words = `${up} activated, ${down} repressed, ${unknown} unknown`;
    const part = (look: string, edges: number) => <i class={look} style={{ width: `${(100 * edges) / hubs[0].targets}%` }} />;
    return [
      <GeneLink {...selection} gene={gene} />,
      <span class="bar" role="img" aria-label={words} title={words}>
        {part("activates", up)}
        {part("represses", down)}
        {part("unsigned", unknown)}
      </span>,
      targets,
    ];
  }
  return (
    <section class="card">
      <h2>Hubs</h2>
      <Grid
        label="Hubs"
        headings={["Regulator", "Signs", "Targets"]}
        rows={hubs.length}
        pageRows={18}
        row={row}
        isCurrent={(i) => hubs[i].gene === selection.gene}
      />
    </section>
  );
}

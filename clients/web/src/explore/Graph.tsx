import { select as selectElement } from "d3-selection";
import { type D3ZoomEvent, zoom, zoomIdentity } from "d3-zoom";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { type Selection, signOf } from "./EdgePanel.js";
import { layOut, type Node } from "./layout.js";

const longestLabel = 18;
const arrow = "M0 0 8 4 0 8z";
const heads = { activates: arrow, represses: "M6 -1H8V9H6z", unsigned: arrow };
const pans: Record<string, [number, number]> = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

export function Graph({ network, gene, select, edges }: Selection & { edges: number[] }) {
  const { nodes, links, roomy, box } = useMemo(() => layOut(network, edges, gene), [network, gene, edges.join()]);
  const [view, setView] = useState(zoomIdentity);
  const element = useRef<SVGSVGElement>(null);
  const surface = () => selectElement(element.current as SVGSVGElement);
  const zoomer = useMemo(
    () =>
      zoom<SVGSVGElement, unknown>()
        .scaleExtent([0.5, 8])
        .on("zoom", (event: D3ZoomEvent<SVGSVGElement, unknown>) => setView(event.transform)),
    [],
  );
  useLayoutEffect(() => void surface().call(zoomer).call(zoomer.transform, zoomIdentity), [gene]);
  function press(event: KeyboardEvent) {
    const factor = { "+": 1.3, "=": 1.3, "-": 1 / 1.3 }[event.key];
    const pan = pans[event.key];
    if (event.ctrlKey || event.metaKey || !(factor || pan)) return;
    event.preventDefault();
    if (factor) zoomer.scaleBy(surface(), factor);
    else zoomer.translateBy(surface(), (40 * pan[0]) / view.k, (40 * pan[1]) / view.k);
  }
  const label = `A graph of ${nodes.length} genes. Arrow keys move it, and + and - zoom. The tables beside it have the same edges.`;
  return (
    <svg ref={element} viewBox={box.join(" ")} role="img" aria-label={label} tabindex={0} onKeyDown={press}>
      {Object.entries(heads).map(([sign, shape]) => (
        <marker
          id={sign}
          viewBox="0 -1 8 10"
          refX="8"
          refY="4"
          markerWidth="8"
          markerHeight="10"
          markerUnits="userSpaceOnUse"
          orient="auto"
        >
          <path d={shape} class={sign} />
        </marker>
      ))}
      <g transform={view.toString()} font-size={Math.max(box[2], box[3]) / 46 / Math.sqrt(view.k)}>
        {links.map(({ edge, source, target }) => {
          const sign = signOf(network.signs[edge]);
          const aside = gene !== undefined && source.gene !== gene && target.gene !== gene;
          return <path class={`edge ${sign} ${aside ? "aside" : ""}`} d={curve(source, target)} marker-end={`url(#${sign})`} />;
        })}
        {nodes.toReversed().map((node) => {
          const name = network.genes[node.gene];
          const below = !node.targets && node.y > nodes[0].y; // away from its edges
          const role = node.gene === gene ? "chosen" : network.outgoing.degree(node.gene, Infinity) ? "regulator" : "target";
          return (
            <g class={`node ${role}`} transform={`translate(${node.x} ${node.y})`} onClick={() => select(node.gene)}>
              <title>{name}</title>
              <circle r={node.radius} />
              {(roomy || node.targets > 0 || view.k > 1.5) && (
                <text y={below ? node.radius : -node.radius} dy={below ? "1.1em" : "-0.35em"}>
                  {name.length > longestLabel ? `${name.slice(0, longestLabel - 1)}…` : name}
                </text>
              )}
            </g>
          );
        })}
      </g>
    </svg>
  );
}

/** A slight bend parts the two edges of genes that regulate each other. */
function curve(from: Node, to: Node): string {
  if (from === to) return `M${to.x + to.radius} ${to.y}c24 0 0 24 ${-to.radius} ${to.radius + 2}`;
  const [x, y] = [(from.x + to.x) / 2 + (to.y - from.y) / 14, (from.y + to.y) / 2 - (to.x - from.x) / 14];
  const short = (to.radius + 3) / Math.hypot(to.x - x, to.y - y);
  return `M${from.x} ${from.y}Q${x} ${y} ${to.x + (x - to.x) * short} ${to.y + (y - to.y) * short}`;
}

import type { Network } from "@grnforge/client";
import { forceCollide, forceLink, forceManyBody, forceSimulation, forceX, forceY } from "d3-force";

export interface Node {
  gene: number;
  x: number;
  y: number;
  radius: number;
  /** The number of its targets among the drawn edges. */
  targets: number;
}

/** Places the genes of some edges. The same edges always get the same places. */
export function layOut({ regulators, targets }: Network, edges: number[], centre?: number) {
  const byGene = new Map<number, Node>();
  function nodeOf(gene: number): Node {
    const node = byGene.get(gene) ?? { gene, x: NaN, y: NaN, radius: 0, targets: 0 };
    byGene.set(gene, node);
    return node;
  }
  if (centre !== undefined) nodeOf(centre);
  const links = edges.map((edge) => ({ edge, source: nodeOf(regulators[edge]), target: nodeOf(targets[edge]) }));
  for (const { source } of links) source.targets++;
  const nodes = [...byGene.values()];
  for (const node of nodes) node.radius = node.targets ? 7 + 1.5 * Math.sqrt(node.targets) : 5;

  const roomy = nodes.length <= 60;
  forceSimulation(nodes)
    .force("link", forceLink(links).distance(roomy ? 110 : 45))
    .force("charge", forceManyBody().strength(roomy ? -330 : -110))
    .force(
      "apart",
      forceCollide<Node>((node) => node.radius + (roomy ? 20 : 7)),
    )
    .force("x", forceX().strength(0.1))
    .force("y", forceY().strength(0.1))
    .alphaDecay(0.04)
    .stop()
    .tick(150);

  const span = (of: (node: Node) => number) => {
    const [low, high] = [Math.min(...nodes.map(of)), Math.max(...nodes.map(of))];
    const size = Math.max(380, high - low + 80);
    return [(low + high - size) / 2, size];
  };
  const [[left, width], [top, height]] = [span((node) => node.x), span((node) => node.y)];
  return { nodes, links, roomy, box: [left, top, width, height] };
}

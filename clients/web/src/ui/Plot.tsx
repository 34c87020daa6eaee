import { useLayoutEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";

export const colors = { blue: "#1668a8", orange: "#cf5318", grey: "#8793a1" };

export interface Series {
  label: string;
  x: ArrayLike<number>;
  y: ArrayLike<number>;
  look: "line" | "steps" | "dashes" | "dots" | "mark";
  color?: string;
}

interface Props {
  label: string;
  x: string;
  y: string;
  series: Series[];
  /** Whether both axes run from 0 to 1. */
  unit?: boolean;
  height?: number;
  /** The plot is drawn again when these change. */
  inputs: unknown[];
}

/** Lines and dots, each with its own x values. Dragging zooms in, and a double click out. */
export function Plot({ label, x, y, series, unit, height = 280, inputs }: Props) {
  const holder = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = holder.current as HTMLDivElement;
    const font = "12px system-ui, sans-serif";
    const rule = { stroke: "#e9edf1", width: 1 };
    const axis = { stroke: "#55616e", font, labelFont: `600 ${font}`, labelSize: 20, grid: rule, ticks: { ...rule, size: 4 } };
    const range: uPlot.Scale.Range = unit ? [0, 1.01] : (_, low, high) => padded(low, high);
    const options: uPlot.Options = {
      mode: 2,
      width: element.clientWidth,
      height,
      legend: { show: false },
      cursor: { x: false, y: false, points: { show: false }, drag: { x: true, y: true }, dataIdx: () => null },
      scales: { x: { time: false, range }, y: { range } },
      axes: [
        { ...axis, label: x, size: 26, space: 70 },
        { ...axis, label: y, size: (_, ticks) => 16 + 7 * Math.max(3, ...(ticks ?? []).map((tick) => tick.length)) },
      ],
      series: [{}, ...series.map(styleOf)],
    };
    const data = [null, ...series.map((s) => [Array.from(s.x), Array.from(s.y, (value) => (Number.isFinite(value) ? value : null))])];
    const plot = new uPlot(options, data as unknown as uPlot.AlignedData, element);
    const sizes = new ResizeObserver(() => element.clientWidth && plot.setSize({ width: element.clientWidth, height }));
    sizes.observe(element);
    return () => {
      sizes.disconnect();
      plot.destroy();
    };
  }, inputs);
  return (
    <figure>
      <div ref={holder} class="plot" role="img" aria-label={label} />
      {series.length > 1 && (
        <figcaption class="legend">
          {series.map((s) => (
            <span>
              <i class={s.look} style={{ color: s.color ?? colors.blue }} /> {s.label}
            </span>
          ))}
        </figcaption>
      )}
    </figure>
  );
}

function padded(low: number, high: number): [number, number] {
  const margin = (high - low) / 25 || Math.abs(low) / 10 || 1;
  return [low - margin, high + margin];
}

function styleOf({ look, color = colors.blue, x }: Series): uPlot.Series {
  const facets = [
    { scale: "x", auto: true },
    { scale: "y", auto: true },
  ];
  if (look === "dots" || look === "mark") {
    const radius = look === "mark" ? 6 : x.length > 1000 ? 1.5 : 2.8;
    return { facets, stroke: color, width: 0, fill: look === "mark" ? color : `${color}90`, paths: dots(radius) };
  }
  const paths = look === "steps" ? uPlot.paths.stepped?.({ align: 1 }) : uPlot.paths.linear?.();
  return { facets, stroke: color, width: look === "dashes" ? 1 : 2, dash: look === "dashes" ? [5, 4] : undefined, paths: whole(paths) };
}

/** With facets, uPlot leaves the range of points to the builder. */
function whole(build?: uPlot.Series.PathBuilder): uPlot.Series.PathBuilder {
  return (plot, s) => build?.(plot, s, 0, (plot.data[s][0] as unknown as number[]).length - 1) ?? null;
}

function dots(radius: number): uPlot.Series.PathBuilder {
  return (plot, s) => {
    const [xs, ys] = plot.data[s] as unknown as [number[], (number | null)[]];
    const [fill, r] = [new Path2D(), radius * uPlot.pxRatio];
    ys.forEach((value, i) => {
      if (value === null) return;
      const [x, y] = [plot.valToPos(xs[i], "x", true), plot.valToPos(value, "y", true)];
      fill.moveTo(x + r, y);
      fill.arc(x, y, r, 0, 2 * Math.PI);
    });
    const clip = new Path2D();
    clip.rect(plot.bbox.left, plot.bbox.top, plot.bbox.width, plot.bbox.height);
    return { fill, stroke: fill, clip, flags: 1 };
  };
}

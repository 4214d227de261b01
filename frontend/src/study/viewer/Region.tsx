import { memo } from "react";

import classes from "./viewer.module.css";

interface Props {
  /** A section's picture, in which the region is every value from `from` to `to`. */
  pixels: Uint8Array;
  width: number;
  from: number;
  to?: number;
  colour: string;
  opacity: number;
  line?: number;
}

/** Drawn along its voxels' edges, so what is seen is exactly what is measured. */
export const Region = memo(function Region({ colour, opacity, line = 1, ...region }: Props) {
  const { fill, outline } = pathsOf(region);
  return (
    <>
      {opacity > 0 && <path d={fill} fill={colour} fillOpacity={opacity} />}
      <path d={outline} className={classes.outline} stroke={colour} strokeWidth={line} />
    </>
  );
});

function pathsOf({ pixels, width, from, to = from }: Omit<Props, "colour" | "opacity">) {
  let [fill, outline] = ["", ""];
  let above: number[] = [];
  for (let v = 0; v <= pixels.length / width; v++) {
    const edges = edgesOf(pixels.subarray(v * width, (v + 1) * width), from, to);
    // Merged, two rows' edges pair up around just those stretches where the rows differ.
    const changes = [...above, ...edges].sort((a, b) => a - b);
    for (let at = 0; at < changes.length; at += 2)
      if (changes[at] !== changes[at + 1]) outline += `M${changes[at]} ${v}H${changes[at + 1]}`;
    for (let at = 0; at < edges.length; at += 2) {
      fill += `M${edges[at]} ${v}H${edges[at + 1]}v1H${edges[at]}z`;
      outline += `M${edges[at]} ${v}v1M${edges[at + 1]} ${v}v1`;
    }
    above = edges;
  }
  return { fill, outline };
}

function edgesOf(row: Uint8Array, from: number, to: number): number[] {
  const edges = [];
  let inside = false;
  for (let u = 0; u < row.length; u++) {
    const value = row[u] as number;
    if ((value >= from && value <= to) === inside) continue;
    edges.push(u);
    inside = !inside;
  }
  if (inside) edges.push(row.length);
  return edges;
}

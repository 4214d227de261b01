/** What is drawn on a `Screen`. */
import type { Schema } from "../api/client";
import type { Pixel } from "./Screen";
import classes from "./ultrasound.module.css";

export const STRUCTURES = ["", "liver", "lesion", "vessel"];

export interface Ruler {
  frame: number;
  ends: [Pixel, Pixel];
}

/** In millimetres only if one calibrated region holds both ends. */
function lengthOf({ ends }: Ruler, regions: readonly Schema<"Region">[]): string {
  const [[x0, y0], [x1, y1]] = ends;
  const region = regions.find(({ left, top, right, bottom }) =>
    ends.every(([x, y]) => x >= left && x <= right && y >= top && y <= bottom),
  );
  const [across, down] = region?.pixel_mm ?? [1, 1];
  const length = Math.hypot((x1 - x0) * across, (y1 - y0) * down);
  return region ? `${length.toFixed(1)} mm` : `${length.toFixed(0)} pixels, not calibrated`;
}

export function RulerMark({ ruler, clip }: { ruler: Ruler; clip: Schema<"Clip"> }) {
  const [[x1, y1], [x2, y2]] = ruler.ends;
  if (x1 === x2 && y1 === y2) return null;
  const onLeft = x2 < clip.width / 2;
  return (
    <g className={classes.ruler}>
      <line {...{ x1, y1, x2, y2 }} />
      <Cross at={ruler.ends[0]} />
      <Cross at={ruler.ends[1]} />
      <text
        x={x2}
        y={y2}
        dx={onLeft ? "0.7em" : "-0.7em"}
        dy="1.3em"
        textAnchor={onLeft ? "start" : "end"}
      >
        {lengthOf(ruler, clip.regions)}
      </text>
    </g>
  );
}

export function LandmarkMark({ at, number }: { at: Pixel; number: number }) {
  return (
    <g className={classes.landmark}>
      <Cross at={at} />
      <text x={at[0]} y={at[1]} dx="0.5em" dy="-0.4em">
        {number}
      </text>
    </g>
  );
}

function Cross({ at: [x, y] }: { at: Pixel }) {
  return <path d={`M${x - 5} ${y}h10M${x} ${y - 5}v10`} />;
}

export function Outlines({ outlines }: { outlines: readonly Schema<"Outline">[] }) {
  return outlines.map(({ label, origin, colour, points }, at) => (
    <polyline
      key={at}
      className={classes.outline}
      data-origin={origin}
      data-structure={STRUCTURES[label]}
      stroke={`rgb(${colour.join()})`}
      points={points.join(" ")}
    />
  ));
}

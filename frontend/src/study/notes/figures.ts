import type { Schema } from "../../api/client";
import type { Scan } from "../viewer/Scan";
import { Section, sliceThrough } from "../viewer/Section";
import { distance, type Vec } from "../viewer/vectors";

export type Measurement = Schema<"Measurement">;

export const endsOf = (each: Measurement) => [each.start_ras_mm, each.end_ras_mm] as [Vec, Vec];

/** What a measurement comes to, as lines of text. */
export function figuresOf(measurement: Measurement, scan: Scan): string[] {
  const [start, end] = endsOf(measurement);
  if (measurement.shape === "ruler") return [`${distance(start, end).toFixed(1)} mm`];

  const { plane } = measurement;
  const section = new Section(scan.grid, plane, sliceThrough(scan.grid, plane, start));
  const [[u0, v0], [u1, v1]] = [section.fromWorld(start), section.fromWorld(end)];
  const [across, down] = [Math.abs(u1 - u0) / 2, Math.abs(v1 - v0) / 2];
  const [middleU, middleV] = [(u0 + u1) / 2, (v0 + v1) / 2];
  const area = `${((Math.PI * across * section.mm[0] * down * section.mm[1]) / 100).toFixed(2)} cm²`;
  const centres = (middle: number, radius: number, count: number) =>
    Array.from({ length: count }, (_, at) => at + 0.5).filter(
      (at) => Math.abs(at - middle) <= radius,
    );

  let [count, sum, squares, least, most] = [0, 0, 0, Infinity, -Infinity];
  const columns = centres(middleU, across, section.width);
  for (const v of centres(middleV, down, section.height))
    for (const u of columns) {
      if (Math.hypot((u - middleU) / across, (v - middleV) / down) > 1) continue;
      const value = scan.valueAt(section.toWorld(u, v));
      if (value === undefined) return [area];
      [count, sum, squares] = [count + 1, sum + value, squares + value * value];
      [least, most] = [Math.min(least, value), Math.max(most, value)];
    }
  if (!count) return [area];
  const spread = Math.sqrt(Math.max(squares / count - (sum / count) ** 2, 0));
  const shown = (value: number) => (scan.hounsfield ? +value.toFixed(1) : +value.toPrecision(4));
  return [
    `${shown(sum / count)} ± ${shown(spread)}${scan.unit}`,
    `${shown(least)} to ${shown(most)}`,
    area,
  ];
}

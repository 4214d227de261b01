import type { Schema } from "../../api/client";

export interface Window {
  lower: number;
  upper: number;
}

export interface Preset extends Window {
  name: string;
}

export const windowAround = (level: number, width: number) => ({
  lower: level - width / 2,
  upper: level + width / 2,
});

/** Values that are not Hounsfield units have no fixed scale, so `sample` decides what is tissue. */
export function presetsFor(
  { hounsfield, usual_range: [low, high] }: Schema<"Display">,
  sample?: Int16Array | Float32Array,
): [Preset, ...Preset[]] {
  return hounsfield
    ? [
        { name: "Abdomen", ...windowAround(50, 400) },
        { name: "Liver", ...windowAround(90, 160) },
        { name: "Lung", ...windowAround(-600, 1500) },
        { name: "Bone", ...windowAround(400, 1800) },
      ]
    : [
        { name: "Tissue", lower: low, upper: (sample && tissueTop(sample, low, high)) ?? high },
        { name: "Brighter", lower: low, upper: (low + high) / 2 },
        { name: "Whole range", lower: low, upper: high },
      ];
}

/** Air fills much of an MR, and fat or fluid outshines the organs. This makes them mid-grey. */
function tissueTop(sample: Int16Array | Float32Array, low: number, high: number) {
  const tissue: number[] = [];
  for (let at = 0; at < sample.length; at += 97) {
    const value = sample[at] ?? low;
    if (value > low + 0.08 * (high - low)) tissue.push(value);
  }
  const sorted = Float32Array.from(tissue).sort();
  const [median, bright] = [0.5, 0.95].map((share) => sorted[Math.floor(share * sorted.length)]);
  if (median === undefined || bright === undefined) return undefined;
  return Math.min(Math.max(bright, low + 2 * (median - low)), high);
}

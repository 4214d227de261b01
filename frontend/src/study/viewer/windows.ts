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
  if (hounsfield)
    return [
      { name: "Abdomen", ...windowAround(50, 400) },
      { name: "Liver", ...windowAround(90, 160) },
      { name: "Lung", ...windowAround(-600, 1500) },
      { name: "Bone", ...windowAround(400, 1800) },
    ];
  const width = ((sample && brightestTissue(sample, low, high)) ?? high) - low;
  const preset = (name: string, share: number) => ({
    name,
    lower: low,
    upper: low + share * width,
  });
  return [preset("Tissue", 1), preset("Brighter", 0.6), preset("Darker", 1.6)];
}

/** Air fills much of an MR, so a percentile of all its voxels would burn out bright organs. */
function brightestTissue(sample: Int16Array | Float32Array, low: number, high: number) {
  const tissue: number[] = [];
  for (let at = 0; at < sample.length; at += 97) {
    const value = sample[at] ?? low;
    if (value > low + 0.08 * (high - low)) tissue.push(value);
  }
  return Float32Array.from(tissue).sort()[Math.floor(0.99 * tissue.length)];
}

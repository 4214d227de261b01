import type { Schema } from "../../api/client";

export interface Preset {
  name: string;
  lower: number;
  upper: number;
}

const preset = (name: string, level: number, width: number) => ({
  name,
  lower: level - width / 2,
  upper: level + width / 2,
});

export function presetsFor({
  hounsfield,
  usual_range: [low, high],
}: Schema<"Display">): [Preset, ...Preset[]] {
  return hounsfield
    ? [
        preset("Abdomen", 50, 400),
        preset("Liver", 90, 160),
        preset("Lung", -600, 1500),
        preset("Bone", 400, 1800),
      ]
    : [
        { name: "Whole range", lower: low, upper: high },
        { name: "Brighter", lower: low, upper: (low + high) / 2 },
      ];
}

import type { Vec } from "./vectors";

export const PLANES = ["axial", "coronal", "sagittal"] as const;
export type Plane = (typeof PLANES)[number];

/** Which of the grid's axes run across, down and through a plane, by the radiological convention. */
export const AXES = {
  axial: { across: 0, down: 1, through: 2 },
  coronal: { across: 0, down: 2, through: 1 },
  sagittal: { across: 1, down: 2, through: 0 },
} as const;

export function letterFor(direction: Vec): string {
  const sizes = direction.map(Math.abs);
  const axis = sizes.indexOf(Math.max(...sizes));
  return ["LR", "PA", "IS"][axis]?.charAt((direction[axis] ?? 0) > 0 ? 1 : 0) ?? "";
}

import type { Types } from "@cornerstonejs/core";

import type { Schema } from "../../api/client";

export const PLANES = ["axial", "coronal", "sagittal"] as const;
export type Plane = (typeof PLANES)[number];

/** Which of the volume's axes each plane steps along. */
export const AXIS: Record<Plane, 0 | 1 | 2> = { sagittal: 0, coronal: 1, axial: 2 };

const negated = (vector: Types.Point3) => vector.map((value) => -value) as Types.Point3;

/** Radiological convention, along the scan's own axes: from the feet, the front and the left. */
export function orientationOf(plane: Plane, { directions: [left, back, head] }: Schema<"Display">) {
  return {
    axial: { viewPlaneNormal: negated(head), viewUp: negated(back) },
    coronal: { viewPlaneNormal: negated(back), viewUp: head },
    sagittal: { viewPlaneNormal: left, viewUp: head },
  }[plane];
}

/** The letter for a direction in DICOM's patient space. */
export function letterFor(direction: number[]): string {
  const axis = direction.reduce(
    (best, value, at) => (Math.abs(value) > Math.abs(direction[best] ?? 0) ? at : best),
    0,
  );
  return ["RL", "AP", "IS"][axis]?.charAt((direction[axis] ?? 0) > 0 ? 1 : 0) ?? "";
}

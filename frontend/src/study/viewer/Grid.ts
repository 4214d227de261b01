import type { Schema } from "../../api/client";
import { dot, each, minus, plus, type Vec } from "./vectors";

const asRas = ([left, back, head]: Vec): Vec => [-left, -back, head];

/** Where a series' voxels lie. An index is a column, row and slice; the world is RAS millimetres. */
export class Grid {
  readonly size: Vec;
  readonly spacing: Vec;
  readonly axes: [Vec, Vec, Vec];
  readonly centre: Vec;
  readonly voxelMl: number;
  private readonly origin: Vec;

  constructor({ dimensions, spacing_mm, origin_mm, directions }: Schema<"Display">) {
    this.size = dimensions;
    this.spacing = spacing_mm;
    this.origin = asRas(origin_mm);
    this.axes = [asRas(directions[0]), asRas(directions[1]), asRas(directions[2])];
    this.centre = this.toWorld(each((axis) => (dimensions[axis] - 1) / 2));
    this.voxelMl = (spacing_mm[0] * spacing_mm[1] * spacing_mm[2]) / 1000;
  }

  toWorld(index: Vec): Vec {
    return ([0, 1, 2] as const).reduce(
      (world, axis) => plus(world, this.axes[axis], index[axis] * this.spacing[axis]),
      this.origin,
    );
  }

  toIndex(world: Vec): Vec {
    const fromOrigin = minus(world, this.origin);
    return each((axis) => dot(fromOrigin, this.axes[axis]) / this.spacing[axis]);
  }

  /** Undefined outside the grid, and in a slice that has not arrived. */
  read(slices: Slices, i: number, j: number, k: number): number | undefined {
    const columns = this.size[0];
    return i >= 0 && i < columns ? slices[k]?.[j * columns + i] : undefined;
  }
}

export type Slices = (Int16Array | Float32Array | Uint8Array | undefined)[];

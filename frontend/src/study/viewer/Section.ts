import type { Grid, Slices } from "./Grid";
import { AXES, type Plane } from "./planes";
import { clamp, scaled, type Vec } from "./vectors";

export function sliceThrough(grid: Grid, plane: Plane, world: Vec): number {
  const { through } = AXES[plane];
  return clamp(Math.round(grid.toIndex(world)[through]), 0, grid.size[through] - 1);
}

/** One slice of a grid as a picture, in which voxel (u, v) covers u to u + 1 and v to v + 1. */
export class Section {
  readonly width: number;
  readonly height: number;
  readonly count;
  /** A voxel's size across, down and through the picture. */
  readonly mm: Vec;
  readonly right: Vec;
  readonly down: Vec;
  readonly normal: Vec;

  constructor(
    readonly grid: Grid,
    readonly plane: Plane,
    readonly slice: number,
  ) {
    const { across, down, through } = AXES[plane];
    [this.width, this.height] = [grid.size[across], grid.size[down]];
    this.count = grid.size[through];
    this.mm = [grid.spacing[across], grid.spacing[down], grid.spacing[through]];
    this.right = grid.axes[across];
    this.down = scaled(grid.axes[down], plane === "axial" ? 1 : -1);
    this.normal = grid.axes[through];
  }

  toWorld(u: number, v: number): Vec {
    const { across, down } = AXES[this.plane];
    const index: Vec = [this.slice, this.slice, this.slice];
    [index[across], index[down]] = [u - 0.5, this.upright(v) - 0.5];
    return this.grid.toWorld(index);
  }

  /** The third number is how many slices away it lies. */
  fromIndex(index: Vec): Vec {
    const { across, down, through } = AXES[this.plane];
    return [index[across] + 0.5, this.upright(index[down] + 0.5), index[through] - this.slice];
  }

  fromWorld(world: Vec): Vec {
    return this.fromIndex(this.grid.toIndex(world));
  }

  /** Whether a point lies in this slice, or within some millimetres of it. */
  shows(world: Vec, withinMm = 0): boolean {
    return Math.abs(this.fromWorld(world)[2]) <= Math.max(0.5, withinMm / this.mm[2]);
  }

  /** How many slices on either side a slab takes in. */
  reach(slabMm: number): number {
    return Math.floor(slabMm / 2 / this.mm[2]);
  }

  /** Raises each of `pixels` to the largest value within a slab. */
  read<Pixels extends Float32Array | Uint8Array>(slices: Slices, pixels: Pixels, slabMm = 0) {
    const { width, height, plane } = this;
    const columns = this.grid.size[0];
    const reach = this.reach(slabMm);
    const [first, last] = [Math.max(this.slice - reach, 0), this.slice + reach];
    const stride = plane === "sagittal" ? columns : 1;
    for (let v = 0; v < height; v++)
      for (let slice = first; slice <= last && slice < this.count; slice++) {
        const values = slices[plane === "axial" ? slice : height - 1 - v];
        if (!values) continue;
        let from = plane === "axial" ? v * columns : plane === "coronal" ? slice * columns : slice;
        for (let to = v * width; to < (v + 1) * width; to++, from += stride) {
          const value = values[from] as number;
          if (value > (pixels[to] as number)) pixels[to] = value;
        }
      }
    return pixels;
  }

  /** Slices count from the feet, but the head is shown at the top. */
  private upright(v: number): number {
    return this.plane === "axial" ? v : this.height - v;
  }
}

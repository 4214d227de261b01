/** How the reader looks at a series, and what the pointer does. */
import type { Schema } from "../../api/client";
import { Store } from "../Store";
import type { Grid } from "./Grid";
import { LIVER } from "./Labels";
import type { Pixel } from "./Lens";
import { AXES, PLANES, type Plane } from "./planes";
import type { Scan } from "./Scan";
import { sliceThrough } from "./Section";
import { clamp, minus, plus, type Vec } from "./vectors";

export const BRUSHES = ["brush", "eraser", "threshold"] as const;
export type Tool =
  | ("locate" | "window" | "pan")
  | (Schema<"ShapeEnum"> | "mark")
  | ((typeof BRUSHES)[number] | "grow" | "cut");
export type Tab = "lesions" | "notes" | "plan";
export const BRUSH_MM = [1, 60] as const;

export interface Brush {
  label: number;
  diameterMm: number;
  sphere: boolean;
  /** Of the threshold brush. An end that is not given comes from where the stroke begins. */
  from?: number;
  to?: number;
}

interface Camera {
  centre: Vec;
  zoom: number;
}

interface State {
  /** Where the three planes meet. */
  cursor: Vec;
  cameras: Record<Plane, Camera>;
  main: Plane;
  /** The one that keys page through. */
  active: Plane;
  alone: boolean;
  linked: boolean;
  playing: boolean;
  slab: boolean;
  slabMm: number;
  inverted: boolean;
  showLabels: boolean;
  filled: boolean;
  hidden: number[];
  tab: Tab;
  tool: Tool;
  brush: Brush;
  /** A measurement while it is being drawn. */
  drawing?: Schema<"Measurement">;
}

function fitted({ centre }: Grid): State["cameras"] {
  const camera = { centre, zoom: 1 };
  return { axial: camera, coronal: camera, sagittal: camera };
}

export class Stage extends Store<State> {
  constructor(
    private readonly grid: Grid,
    cursor: Vec,
  ) {
    super({
      cursor,
      cameras: fitted(grid),
      main: "axial",
      active: "axial",
      alone: false,
      linked: true,
      playing: false,
      slab: false,
      slabMm: 10,
      inverted: false,
      showLabels: true,
      filled: true,
      hidden: [],
      tab: "lesions",
      tool: "locate",
      brush: { label: LIVER, diameterMm: 12, sphere: false },
    });
  }

  /** Moves the cursor to a point of `scan`. While unlinked, a companion moves alone. */
  goTo(world: Vec, scan?: Scan): void {
    const { cursor, linked } = this.state;
    if (scan && scan.grid !== this.grid && !linked) scan.set({ offset: minus(world, cursor) });
    else this.set({ cursor: scan ? minus(world, scan.state.offset) : world });
  }

  /** As `goTo`, and brings the point into any view that has been zoomed or moved. */
  jumpTo(world: Vec): void {
    this.goTo(world);
    for (const plane of PLANES) {
      const { zoom } = this.state.cameras[plane];
      this.aim(plane, { centre: zoom > 1 ? world : this.grid.centre });
    }
  }

  sliceOf(scan: Scan, plane: Plane): number {
    return sliceThrough(scan.grid, plane, plus(this.state.cursor, scan.state.offset));
  }

  showSlice(scan: Scan, plane: Plane, slice: number): void {
    const { through } = AXES[plane];
    const index = scan.grid.toIndex(plus(this.state.cursor, scan.state.offset));
    index[through] = clamp(slice, 0, scan.grid.size[through] - 1);
    this.goTo(scan.grid.toWorld(index), scan);
  }

  step(scan: Scan, plane: Plane, slices: number): void {
    this.showSlice(scan, plane, this.sliceOf(scan, plane) + slices);
  }

  aim(plane: Plane, changes: Partial<Camera>): void {
    const { cameras } = this.state;
    this.set({ cameras: { ...cameras, [plane]: { ...cameras[plane], ...changes } } });
  }

  /** The point `about` stays where it is on the screen. */
  zoom(plane: Plane, factor: number, about = this.state.cursor): void {
    const before = this.state.cameras[plane];
    const zoom = clamp(before.zoom * factor, 0.25, 40);
    this.aim(plane, { zoom, centre: plus(about, minus(before.centre, about), before.zoom / zoom) });
  }

  fit(): void {
    this.set({ cameras: fitted(this.grid) });
  }

  /** At zoom 1, the series just fits a pane. Its companions are shown at the same scale. */
  pixelsPerMm(plane: Plane, [width, height]: Pixel): number {
    const { across, down } = AXES[plane];
    const { size, spacing } = this.grid;
    const fits = [width / size[across] / spacing[across], height / size[down] / spacing[down]];
    return this.state.cameras[plane].zoom * Math.min(...fits);
  }

  adjustBrush(changes: Partial<Brush>): void {
    const brush = { ...this.state.brush, ...changes };
    this.set({ brush: { ...brush, diameterMm: clamp(brush.diameterMm, ...BRUSH_MM) } });
  }
}

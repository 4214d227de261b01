import type { Series } from "../series";
import { Store } from "../Store";
import { Grid, type Slices } from "./Grid";
import type { Plane } from "./planes";
import { Section, sliceThrough } from "./Section";
import { plus, rounded, type Vec } from "./vectors";
import { asSlices, fetchVoxels } from "./voxels";
import { presetsFor, type Preset, type Window } from "./windows";

const PARALLEL = 3;

/** A tab in the background is never painted, and must not wait for that. */
const painted = () =>
  new Promise((done) => {
    requestAnimationFrame(() => setTimeout(done));
    setTimeout(done, 200);
  });

interface State {
  /** Those that have arrived. */
  slices: Slices;
  loaded: number;
  /** The first slice is on the screen, or has failed to come. All else waits for this. */
  shown: boolean;
  error?: Error;
  presets: Preset[];
  window: Window;
  /** From the room's coordinates to its own. */
  offset: Vec;
}

/** A series' voxels, which arrive in slabs, nearest to where the reader looks first. */
export class Scan extends Store<State> {
  readonly grid;
  readonly hounsfield;
  private readonly stopped = new AbortController();
  private readonly sections = new Map<Plane, Section>();

  constructor(readonly series: Series) {
    const presets = presetsFor(series.display);
    super({ slices: [], loaded: 0, shown: false, presets, window: presets[0], offset: [0, 0, 0] });
    this.grid = new Grid(series.display);
    this.hounsfield = series.display.hounsfield;
  }

  get unit(): string {
    return this.hounsfield ? " HU" : "";
  }

  /** `labels` is called after the first slab, and has the line nearly to itself. */
  async load(cursor: () => Vec, labels: () => Promise<void> | undefined): Promise<void> {
    const { display } = this.series;
    const count = Math.ceil(this.grid.size[2] / display.slab_slices);
    const waiting = [...Array(count).keys()];
    const next = async () => {
      const wanted = sliceThrough(this.grid, "axial", plus(cursor(), this.state.offset));
      const away = (slab: number) => Math.abs((slab + 0.5) * display.slab_slices - 0.5 - wanted);
      const slab = waiting.sort((a, b) => away(a) - away(b)).shift();
      return slab === undefined ? undefined : this.fetchSlab(slab, count);
    };
    try {
      const presets = presetsFor(display, await next());
      if (!this.hounsfield) this.set({ presets, window: presets[0] });
      await painted();
      this.set({ shown: true });
      const lane = async () => {
        while (await next());
      };
      await Promise.all([labels(), next()]);
      await Promise.all(Array.from({ length: PARALLEL }, lane));
    } catch (error) {
      if (!this.stopped.signal.aborted) this.set({ error: error as Error, shown: true });
    }
  }

  close(): void {
    this.stopped.abort();
  }

  /** The same object for as long as it is the same slice, so that nothing is drawn twice. */
  sectionThrough(plane: Plane, world: Vec): Section {
    const [slice, last] = [sliceThrough(this.grid, plane, world), this.sections.get(plane)];
    const section = last?.slice === slice ? last : new Section(this.grid, plane, slice);
    this.sections.set(plane, section);
    return section;
  }

  valueAt(world: Vec): number | undefined {
    return this.grid.read(this.state.slices, ...rounded(this.grid.toIndex(world)));
  }

  private async fetchSlab(slab: number, count: number) {
    const { id, revision, display } = this.series;
    const url = `/api/series/${id}/slabs/${revision}/${slab}/`;
    const bytes = await fetchVoxels(url, this.stopped.signal);
    const voxels = display.dtype === "int16" ? new Int16Array(bytes) : new Float32Array(bytes);
    const slices = [...this.state.slices];
    asSlices(voxels, this.grid.size).forEach((slice, k) => {
      slices[slab * display.slab_slices + k] = slice;
    });
    this.set({ slices, loaded: Math.round(this.state.loaded * count + 1) / count });
    return voxels;
  }
}

import type { Schema } from "../../api/client";
import type { Version } from "../series";
import { Store } from "../Store";
import type { Grid } from "./Grid";
import { asSlices, fetchVoxels } from "./voxels";

export const [LIVER, LESION] = [1, 2];

/** A column, a row and a slice, and a length in columns. */
export type Run = Schema<"Edit">["runs"][number];

interface State {
  /** Empty until they have arrived. A new list after each change, of the same arrays. */
  slices: Uint8Array[];
  error?: Error;
  /** How many more voxels each label has than in the version. */
  gained: number[];
}

/** One version's voxels. */
export class Labels extends Store<State> {
  private readonly stopped = new AbortController();

  constructor(
    readonly version: Version,
    readonly grid: Grid,
  ) {
    super({ slices: [], gained: Array<number>(256).fill(0) });
  }

  async load(): Promise<void> {
    try {
      const url = `/api/segmentations/${this.version.id}/overlay/`;
      const voxels = new Uint8Array(await fetchVoxels(url, this.stopped.signal));
      this.set({ slices: asSlices(voxels, this.grid.size) });
    } catch (error) {
      if (!this.stopped.signal.aborted) this.set({ error: error as Error });
    }
  }

  close(): void {
    this.stopped.abort();
  }

  at(i: number, j: number, k: number): number | undefined {
    return this.grid.read(this.state.slices, i, j, k);
  }

  /** Gives `runs` one label, or a label for each voxel. Returns what they held before. */
  write(runs: Run[], labels: number | Uint8Array): Uint8Array {
    const before = new Uint8Array(runs.reduce((sum, run) => sum + run[3], 0));
    const [slices, gained] = [[...this.state.slices], [...this.state.gained]];
    let done = 0;
    for (const [i, j, k, length] of runs) {
      const [slice, start] = [slices[k] as Uint8Array, j * this.grid.size[0] + i];
      for (let at = start; at < start + length; at++, done++) {
        const [old, label] = [slice[at] ?? 0, typeof labels === "number" ? labels : labels[done]];
        [before[done], slice[at]] = [old, label ?? 0];
        (gained[old] as number)--;
        (gained[label ?? 0] as number)++;
      }
    }
    this.set({ slices, gained });
    return before;
  }
}

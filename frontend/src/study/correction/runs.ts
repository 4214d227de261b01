/** Sets of voxels as runs along rows, which is how edits are kept and sent. */
import type { Grid } from "../viewer/Grid";
import type { Labels, Run } from "../viewer/Labels";
import { clamp, each, type Vec } from "../viewer/vectors";

export type Test = (i: number, j: number, k: number) => boolean;

/** The voxels between two corners that pass a test. */
export function runsWhere({ size }: Grid, low: Vec, high: Vec, passes: Test): Run[] {
  const first = each((axis) => clamp(Math.floor(low[axis]), 0, size[axis]));
  const last = each((axis) => Math.min(Math.ceil(high[axis]), size[axis] - 1));
  const runs: Run[] = [];
  for (let k = first[2]; k <= last[2]; k++)
    for (let j = first[1]; j <= last[1]; j++)
      for (let i = first[0]; i <= last[0]; i++) {
        const start = i;
        while (i <= last[0] && passes(i, j, k)) i++;
        if (i > start) runs.push([start, j, k, i - start]);
      }
  return runs;
}

/** Joins runs that meet end to end. None may overlap another. */
export function joined(runs: Run[]): Run[] {
  const longer: Run[] = [];
  for (const [i, j, k, length] of runs.toSorted(
    (a, b) => a[2] - b[2] || a[1] - b[1] || a[0] - b[0],
  )) {
    const last = longer.at(-1);
    if (last?.[2] === k && last[1] === j && last[0] + last[3] === i) last[3] += length;
    else longer.push([i, j, k, length]);
  }
  return longer;
}

/** All of `label` that is connected to a voxel or its neighbours, if only by a corner. */
export function connected(labels: Labels, [column, row, slice]: Vec, label: number): Run[] {
  const found = new Map<string, Run>([["seed", [column, row, slice, 1]]]);
  // A map's loop also visits what is added during it.
  for (const [i, j, k, length] of found.values())
    for (let z = k - 1; z <= k + 1; z++)
      for (let y = j - 1; y <= j + 1; y++)
        for (let x = i - 1; x <= i + length; x++) {
          if (labels.at(x, y, z) !== label) continue;
          let start = x;
          while (labels.at(start - 1, y, z) === label) start--;
          while (labels.at(x, y, z) === label) x++;
          found.set(`${start} ${y} ${z}`, [start, y, z, x - start]);
        }
  found.delete("seed");
  return [...found.values()];
}

/** The tools that change labels. */
import { isLiver } from "../series";
import type { Gesture, Press } from "../viewer/gestures";
import { LESION, LIVER } from "../viewer/Labels";
import type { Pixel } from "../viewer/Lens";
import { AXES } from "../viewer/planes";
import type { Scan } from "../viewer/Scan";
import type { Brush, BRUSHES } from "../viewer/Stage";
import { clamp, dot, each, minus, plus, rounded, type Vec } from "../viewer/vectors";
import { outlineLesion } from "./outline";
import { runsWhere, type Test } from "./runs";

export function paint({ room, scan, lens, at }: Press, tool: (typeof BRUSHES)[number]) {
  const { editor } = room.state;
  if (!editor?.free) return;
  const { labels, version } = editor;
  const { grid } = scan;
  const { brush } = room.stage.state;
  const indexAt = (pixel: Pixel) => grid.toIndex(lens.toWorld(pixel));

  // The liver holds the others: painting it spares them, and erasing them leaves it.
  const whole = isLiver(version) && brush.label === LIVER;
  const part = isLiver(version) && !whole;
  const label = tool !== "eraser" ? brush.label : part ? LIVER : 0;
  const changes = {
    brush: (old: number) => (whole ? !old : old !== label),
    threshold: (old: number) => (whole ? !old : old !== label && (!part || old > 0)),
    eraser: (old: number) => (whole ? old > 0 : old === brush.label),
  }[tool];
  const wanted = tool === "threshold" ? inRange(scan, brush, rounded(indexAt(at))) : () => true;

  const { section } = lens;
  const radiusMm = Math.max(brush.diameterMm, Math.hypot(section.mm[0], section.mm[1])) / 2;
  const { through } = AXES[section.plane];
  const flat: Test = (...index) => brush.sphere || index[through] === section.slice;
  const reach = each((axis) =>
    brush.sphere || axis !== through ? radiusMm / grid.spacing[axis] : 0,
  );
  const stroke = editor.stroke(label);
  let last = indexAt(at);
  const move = (pixel: Pixel) => {
    const [from, to] = [last, (last = indexAt(pixel))];
    const swept = capsule(from, to, grid.spacing, radiusMm);
    const low = each((axis) => Math.min(from[axis], to[axis]) - reach[axis]);
    const high = each((axis) => Math.max(from[axis], to[axis]) + reach[axis]);
    const passes: Test = (i, j, k) =>
      changes(labels.at(i, j, k) ?? 0) && flat(i, j, k) && swept(i, j, k) && wanted(i, j, k);
    stroke.add(runsWhere(grid, low, high, passes));
  };
  move(at);
  return { move, end: stroke.end } satisfies Gesture;
}

export function addLesion({ room, scan, lens, at }: Press): undefined {
  const { editor } = room.state;
  if (!editor?.free) return;
  if (scan.state.loaded < 1) throw new Error("Wait until all slices have arrived.");
  const { labels } = editor;
  const { grid } = scan;
  const seed = grid.toIndex(lens.toWorld(at));
  const there = labels.at(...rounded(seed));
  if (!there) throw new Error("Click inside the liver. If its outline is wrong, paint that first.");
  if (there === LESION) throw new Error("This is a lesion already. Use the brush to change it.");

  const indexOf = (mm: Vec) => each((axis) => seed[axis] + mm[axis] / grid.spacing[axis]);
  const outline = outlineLesion((mm) => {
    const index = rounded(indexOf(mm));
    return labels.at(...index) ? grid.read(scan.state.slices, ...index) : undefined;
  });
  if (!outline) throw new Error("Nothing here stands out from the liver. Use the brush.");
  const passes: Test = (...index) =>
    ![0, LESION].includes(labels.at(...index) ?? 0) &&
    outline.holds(each((axis) => (index[axis] - seed[axis]) * grid.spacing[axis]));
  const corner = (sign: number) => indexOf(plus(outline.centre, [1, 1, 1], sign * outline.reachMm));
  editor.paint(LESION, runsWhere(grid, corner(-1), corner(1), passes));
}

/** Within `radiusMm` of the line between two voxels. */
function capsule(from: Vec, to: Vec, [x, y, z]: Vec, radiusMm: number): Test {
  const [di, dj, dk] = minus(to, from);
  const line: Vec = [di * x, dj * y, dk * z];
  return (i, j, k) => {
    const mm: Vec = [(i - from[0]) * x, (j - from[1]) * y, (k - from[2]) * z];
    const along = clamp(dot(mm, line) / (dot(line, line) || 1), 0, 1);
    return dot(mm, mm) - 2 * along * dot(mm, line) + along ** 2 * dot(line, line) <= radiusMm ** 2;
  };
}

/** Judges a voxel by its 3×3 patch, since noise would otherwise speckle the stroke. */
function inRange(scan: Scan, brush: Brush, start: Vec): Test {
  const patch = (i: number, j: number, k: number) => {
    let sum = 0;
    for (let y = j - 1; y <= j + 1; y++)
      for (let x = i - 1; x <= i + 1; x++) sum += scan.grid.read(scan.state.slices, x, y, k) ?? NaN;
    return sum / 9;
  };
  const { lower, upper } = scan.state.window;
  const tolerance = scan.hounsfield ? 20 : (upper - lower) / 12;
  const { from = patch(...start) - tolerance, to = patch(...start) + tolerance } = brush;
  return (i, j, k) => {
    const value = patch(i, j, k);
    return value >= from && value <= to;
  };
}

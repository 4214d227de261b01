/** Placing, moving and turning cutting planes with the pointer. */
import { centreOf } from "../series";
import type { Gesture, Press } from "../viewer/gestures";
import type { Lens, Pixel } from "../viewer/Lens";
import {
  cross,
  distance,
  dot,
  length,
  minus,
  plus,
  scaled,
  unit,
  type Vec,
} from "../viewer/vectors";
import { MOST_PLANES, type CuttingPlane, type Planner } from "./Planner";

const SHORTEST_PIXELS = 10;

/** Where a plane meets a slice: its point nearest to the plane's own, and its direction. */
export function traceOf({ point_ras_mm: point, normal }: CuttingPlane, lens: Lens) {
  const along = cross(lens.section.normal, unit(normal));
  if (length(along) < 0.05) return undefined;
  const aside = unit(cross(along, lens.section.normal));
  const above = lens.toWorld(lens.toPixel(point));
  const pivot = plus(above, aside, dot(minus(point, above), normal) / dot(aside, normal));
  return { pivot, along: unit(along), aside };
}

/** A new plane through the dragged line. It removes the side with the lesion under review. */
export function drawPlane({ room, lens, at }: Press): Gesture | undefined {
  const { planner, lesion = 1 } = room.state;
  if (!planner) return;
  const { planes } = planner.state.cuts;
  if (planes.length >= MOST_PLANES) throw new Error(`A plan can have ${MOST_PLANES} planes.`);
  const { lesions, centre_ras_mm: organ } = planner.version.report;
  const target = lesions[lesion - 1];
  const start = lens.toWorld(at);
  return {
    move(to) {
      const end = lens.toWorld(to);
      if (distance(start, end) * lens.pixelsPerMm < SHORTEST_PIXELS) return;
      const middle = scaled(plus(start, end), 0.5);
      const normal = unit(cross(minus(end, start), lens.section.normal));
      const removed = (target && centreOf(target)) ?? plus(middle, minus(middle, organ ?? start));
      const drawn = {
        point_ras_mm: middle,
        normal: scaled(normal, dot(minus(removed, middle), normal) < 0 ? -1 : 1),
        piece: planes.at(-1)?.piece ?? 1,
      };
      planner.change({ planes: [...planes, drawn] });
    },
    end: () => void (planner.state.cuts.planes !== planes && room.stage.set({ tool: "locate" })),
  };
}

export function movePlane(planner: Planner, number: number, pivot: Vec, { lens, at }: Press) {
  const moved = (to: Pixel) => plus(pivot, minus(lens.toWorld(to), lens.toWorld(at)));
  return { move: (to: Pixel) => planner.changePlane(number, { point_ras_mm: moved(to) }) };
}

/** About the slice's normal, so that turning it in two views can give it any slant. */
export function turnPlane(planner: Planner, number: number, pivot: Vec, { lens, at }: Press) {
  const axis = lens.section.normal;
  const normal = planner.state.cuts.planes[number]?.normal ?? axis;
  const from = minus(lens.toWorld(at), pivot);
  const upright = scaled(axis, dot(normal, axis));
  return {
    move(pixel: Pixel) {
      const to = minus(lens.toWorld(pixel), pivot);
      const angle = Math.atan2(dot(cross(from, to), axis), dot(from, to));
      const turned = plus(upright, minus(normal, upright), Math.cos(angle));
      planner.changePlane(number, {
        point_ras_mm: pivot,
        normal: plus(turned, cross(axis, normal), Math.sin(angle)),
      });
    },
  };
}

/**
 * A lesion's outline from one click. Rays run out from it until the tissue looks like liver, and
 * neighbouring rays outvote any that follows a vessel. The shape can have no holes and cannot leak.
 */
import { dot, length, minus, plus, scaled, type Vec } from "../viewer/vectors";

const RAYS = 300;
const NEIGHBOURS = 13;
const STEP_MM = 0.7;
const REACH_MM = 90;
const PATIENCE_MM = 3;
const ROUNDS = 4;
/** In units of the noise that is left after smoothing. */
const LEAST_CONTRAST = 1;
const AROUND: Vec[] = [
  [0, 0, 0],
  [1, 0, 0],
  [-1, 0, 0],
  [0, 1, 0],
  [0, -1, 0],
  [0, 0, 1],
  [0, 0, -1],
];

/** The value at some millimetres from the click, or undefined outside the liver. */
type Sampler = (mm: Vec) => number | undefined;

const DIRECTIONS = Array.from({ length: RAYS }, (_, at): Vec => {
  const [z, turn] = [1 - (2 * at + 1) / RAYS, at * Math.PI * (3 - Math.sqrt(5))];
  return [Math.sqrt(1 - z * z) * Math.cos(turn), Math.sqrt(1 - z * z) * Math.sin(turn), z];
});

export function outlineLesion(sample: Sampler) {
  const neighbours = DIRECTIONS.map((direction) => nearestRays(direction, NEIGHBOURS));
  let centre: Vec = [0, 0, 0];
  let radii: number[] | undefined;
  for (let round = 0; round < ROUNDS; round++) {
    if (radii) centre = plus(centre, centroid(radii));
    const rays = DIRECTIONS.map((direction) => profile(sample, centre, direction));
    const between = (from: (mm: number) => number, to: (mm: number) => number) =>
      rays.flatMap((ray, at) => {
        const edge = radii?.[at] ?? 0;
        return ray.slice(from(edge) / STEP_MM, to(edge) / STEP_MM + 1);
      });
    const core = between(
      () => 0,
      (edge) => Math.max(0.7 * edge, 1.5),
    );
    const beyond = between(
      (edge) => (radii ? edge + 3 : 15),
      (edge) => (radii ? edge + 12 : REACH_MM),
    );
    const [lesion, liver] = [median(core), median(beyond)];
    const noise = 1.48 * median(beyond.map((value) => Math.abs(value - liver)));
    if (!(Math.abs(lesion - liver) > LEAST_CONTRAST * noise)) return undefined;
    const found = rays.map((ray) => edgeOf(ray, lesion, liver));
    radii = neighbours.map((near) => median(near.map((at) => found[at] ?? 0)));
  }
  return radii && starAround(centre, radii);
}

function profile(sample: Sampler, centre: Vec, direction: Vec): number[] {
  const values = [];
  for (let mm = 0; mm < REACH_MM; mm += STEP_MM) {
    const point = plus(centre, direction, mm);
    const own = sample(point);
    if (own === undefined) break;
    const sum = AROUND.reduce((all, aside) => all + (sample(plus(point, aside)) ?? own), 0);
    values.push(sum / AROUND.length);
  }
  return values;
}

/** Where a step from lesion to liver fits the ray best. */
function edgeOf(ray: number[], lesion: number, liver: number): number {
  let [score, best, edge] = [0, 0, 0];
  for (const [at, value] of ray.entries()) {
    const likeness = (2 * (value - liver)) / (lesion - liver) - 1;
    score += Math.min(Math.max(likeness, -1), 1) * STEP_MM;
    if (score > best) [best, edge] = [score, (at + 0.5) * STEP_MM];
    if (score < best - PATIENCE_MM) break;
  }
  return edge;
}

function centroid(radii: number[]): Vec {
  const ends = DIRECTIONS.map((direction, at) => scaled(direction, radii[at] ?? 0));
  return scaled(
    ends.reduce((sum, end) => plus(sum, end)),
    2 / RAYS,
  );
}

function starAround(centre: Vec, radii: number[]) {
  const known = new Map<number, number>();
  const radiusTowards = (direction: Vec) => {
    const key = direction.reduce((sum, part) => 32 * sum + Math.round(12 * part + 12), 0);
    if (!known.has(key))
      known.set(key, nearestRays(direction, 4).reduce((sum, at) => sum + (radii[at] ?? 0), 0) / 4);
    return known.get(key) ?? 0;
  };
  return {
    centre,
    reachMm: Math.max(...radii),
    holds(mm: Vec): boolean {
      const out = minus(mm, centre);
      return length(out) <= radiusTowards(scaled(out, 1 / (length(out) || 1)));
    },
  };
}

function nearestRays(direction: Vec, count: number): number[] {
  const closeness = DIRECTIONS.map((ray) => dot(ray, direction));
  const near = [...closeness.keys()].filter((at) => (closeness[at] ?? 0) > 0.8);
  return near.sort((a, b) => (closeness[b] ?? 0) - (closeness[a] ?? 0)).slice(0, count);
}

function median(values: number[]): number {
  return Float64Array.from(values).sort()[values.length >> 1] ?? NaN;
}

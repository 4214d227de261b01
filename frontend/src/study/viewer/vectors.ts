export type Vec = [number, number, number];
export type Axis = 0 | 1 | 2;

export const each = (make: (axis: Axis) => number): Vec => [make(0), make(1), make(2)];
export const plus = (a: Vec, b: Vec, times = 1) => each((axis) => a[axis] + times * b[axis]);
export const minus = (a: Vec, b: Vec) => plus(a, b, -1);
export const scaled = (a: Vec, by: number) => each((axis) => a[axis] * by);
export const dot = (a: Vec, b: Vec) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const length = (a: Vec) => Math.sqrt(dot(a, a));
export const distance = (a: Vec, b: Vec) => length(minus(a, b));
export const unit = (a: Vec) => scaled(a, 1 / length(a));
export const rounded = (a: Vec) => each((axis) => Math.round(a[axis]));
export const clamp = (value: number, low: number, high: number) =>
  Math.min(Math.max(value, low), high);

export function cross([ax, ay, az]: Vec, [bx, by, bz]: Vec): Vec {
  return [ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx];
}

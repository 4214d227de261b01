import type { Schema } from "../api/client";

export type Said = Schema<"Protocol">["said"];
export type Told = Schema<"Protocol">["told"];
export type State = Schema<"State">;
export type Scene = Schema<"Scene">;
export type Eye = Schema<"Eye">;
export type Point = [number, number, number];

export const STAMP_ROWS = 16;
export const STAMP_BITS = 24;

/** The pose id in a frame's bottom strip, or undefined if its check bits do not agree. */
export function readStamp(bits: boolean[]): number | undefined {
  const code = bits.reduce((sum, bit, place) => sum | (Number(bit) << place), 0);
  const id = code & 0xffff;
  return code >> 16 === ((id ^ (id >> 8) ^ 0x5a) & 0xff) ? id : undefined;
}

import { useState } from "react";

import type { Schema } from "../api/client";

export type Landmark = Schema<"Landmark">;
export type Point = Landmark["point_ras_mm"];

const isWhole = (pair: Partial<Landmark>): pair is Landmark =>
  Boolean(pair.pixel && pair.point_ras_mm);

/** Pairs of points, clicked in either order. Until it has both, the last pair can be moved. */
export function useLandmarks() {
  const [pairs, setPairs] = useState<Partial<Landmark>[]>();
  return {
    /** Undefined unless they are being placed. */
    pairs,
    whole: pairs?.filter(isWhole) ?? [],
    begin: (earlier: readonly Landmark[]) => setPairs([...earlier]),
    end: () => setPairs(undefined),
    remove: (at: number) => setPairs(pairs?.toSpliced(at, 1)),
    add: (half: Partial<Landmark>) =>
      setPairs((now = []) => [
        ...now.filter(isWhole),
        { ...now.find((p) => !isWhole(p)), ...half },
      ]),
  };
}

export type Landmarks = ReturnType<typeof useLandmarks>;

import { useMemo } from "react";

import { useStore } from "../Store";
import type { Run } from "../viewer/Labels";
import { Region } from "../viewer/Region";
import type { Section } from "../viewer/Section";
import { dot, minus } from "../viewer/vectors";
import { RESECTED, type Cuts, type Planner } from "./Planner";

interface Props {
  planner: Planner;
  section: Section;
  /** The section's labels. */
  labels: Uint8Array;
}

/** Tints what the plan removes. */
export function Resected({ planner, section, labels }: Props) {
  const { cuts, preview } = useStore(planner, "cuts", "preview");
  const margins = cuts.margins.length ? preview?.margin_runs : undefined;
  const pixels = useMemo(
    () => removed(section, labels, cuts, margins ?? []),
    [section, labels, cuts, margins],
  );
  return <Region pixels={pixels} width={section.width} from={1} colour={RESECTED} opacity={0.3} />;
}

function removed(section: Section, labels: Uint8Array, { planes }: Cuts, margins: Run[]) {
  const { width, height, right, down, mm } = section;
  const pixels = new Uint8Array(labels.length);
  const mark = (v: number, from: number, to: number) => {
    for (let at = v * width + from; at < v * width + to; at++) if (labels[at]) pixels[at] = 1;
  };
  for (const piece of Map.groupBy(planes, (plane) => plane.piece).values()) {
    const depths = piece.map(({ point_ras_mm: point, normal }) => ({
      first: dot(minus(section.toWorld(0.5, 0.5), point), normal),
      across: dot(right, normal) * mm[0] || 1e-12,
      down: dot(down, normal) * mm[1],
    }));
    for (let v = 0; v < height; v++) {
      let [from, to] = [0, width];
      for (const depth of depths) {
        const crossing = Math.ceil(-(depth.first + v * depth.down) / depth.across);
        if (depth.across > 0) from = Math.max(from, crossing);
        else to = Math.min(to, crossing);
      }
      mark(v, from, to);
    }
  }
  for (const [i, j, k, length] of margins) {
    const [u, v, away] = section.fromIndex([i, j, k]).map(Math.floor) as typeof mm;
    if (section.plane !== "sagittal") mark(v, u, away ? u : u + length);
    else if (away <= 0 && away + length > 0) mark(v, u, u + 1);
  }
  return pixels;
}

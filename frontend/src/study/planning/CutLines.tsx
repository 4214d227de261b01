import type { PointerEvent } from "react";

import { useStore } from "../Store";
import classes from "../study.module.css";
import type { Gesture, Press } from "../viewer/gestures";
import type { Lens } from "../viewer/Lens";
import { plus } from "../viewer/vectors";
import type { Planner } from "./Planner";
import { movePlane, traceOf, turnPlane } from "./tools";

const HANDLE_PIXELS = 70;
const VESSEL_REACH_MM = 3;

interface Props {
  planner: Planner;
  lens: Lens;
  onGrab: (event: PointerEvent, start: (press: Press) => Gesture) => void;
}

/** Each cutting plane as a line to drag, with handles to turn it, and rings on cut vessels. */
export function CutLines({ planner, lens, onGrab }: Props) {
  const { cuts, preview, settled } = useStore(planner, "cuts", "preview", "settled");
  const vessels = (settled && preview?.resection.vessel_cuts) || [];
  return (
    <>
      {cuts.planes.map((plane, number) => {
        const trace = traceOf(plane, lens);
        if (!trace) return null;
        const at = (along: number, aside = 0) => {
          const onLine = plus(trace.pivot, trace.along, along / lens.pixelsPerMm);
          return lens.toPixel(plus(onLine, trace.aside, aside / lens.pixelsPerMm));
        };
        const grab = (gesture: typeof movePlane) => (event: PointerEvent) =>
          event.button || onGrab(event, (press) => gesture(planner, number, trace.pivot, press));
        const line = `M${at(-9999).join()}L${at(9999).join()}`;
        const [x, y] = at(0, 24);
        return (
          <g key={number} className={classes.cut}>
            <path d={`${line}M${at(-6).join()}L${at(0, 10).join()}L${at(6).join()}`} />
            <path d={line} data-grip onPointerDown={grab(movePlane)} />
            {[at(-HANDLE_PIXELS), at(HANDLE_PIXELS)].map(([cx, cy], end) => (
              <circle key={end} cx={cx} cy={cy} r={6} onPointerDown={grab(turnPlane)} />
            ))}
            <text x={x} y={y + 4}>
              {number + 1}
            </text>
          </g>
        );
      })}
      {vessels.map(({ point_ras_mm: point, diameter_mm: mm }, at) => {
        const [cx, cy] = lens.toPixel(point);
        const r = (mm / 2) * lens.pixelsPerMm + 5;
        return (
          lens.section.shows(point, VESSEL_REACH_MM) && (
            <circle key={at} className={classes.vessel} cx={cx} cy={cy} r={r} />
          )
        );
      })}
    </>
  );
}

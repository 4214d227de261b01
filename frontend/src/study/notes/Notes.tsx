import { useMemo } from "react";

import type { Room } from "../Room";
import { useStore } from "../Store";
import classes from "../study.module.css";
import type { Lens } from "../viewer/Lens";
import type { Scan } from "../viewer/Scan";
import type { Vec } from "../viewer/vectors";
import { endsOf, figuresOf, type Measurement } from "./figures";
import { useMarks, useReading } from "./queries";

const MARK_REACH_MM = 3;
const TEXT_PIXELS = 120;

/** The measurements and marks that lie in a slice. */
export function Notes({ room, lens }: { room: Room; lens: Lens }) {
  const { drawing } = useStore(room.stage, "drawing");
  const stored = useReading(room.series.id).data?.measurements ?? [];
  const marks = useMarks(room.series.id);
  const { section } = lens;
  const measurements = [...stored.filter(({ id }) => id !== drawing?.id), drawing ?? []].flat();
  return (
    <>
      {measurements
        .filter((each) => each.plane === section.plane && section.shows(endsOf(each)[0]))
        .map((each) => (
          <Drawn key={each.id} measurement={each} scan={room.scan} lens={lens} />
        ))}
      {marks.map(
        ({ id, point_ras_mm: point }, at) =>
          section.shows(point as Vec, MARK_REACH_MM) && (
            <g
              key={id}
              className={classes.mark}
              transform={`translate(${lens.toPixel(point as Vec).join()})`}
            >
              <circle r={5} />
              <text x={9} y={4}>
                {at + 1}
              </text>
            </g>
          ),
      )}
    </>
  );
}

export function useFigures(measurement: Measurement, scan: Scan): string[] {
  const { slices } = useStore(scan, "slices");
  return useMemo(
    () => (slices.length ? figuresOf(measurement, scan) : []),
    [measurement, scan, slices],
  );
}

function Drawn({ measurement, scan, lens }: { measurement: Measurement; scan: Scan; lens: Lens }) {
  const [start, end] = endsOf(measurement);
  const [[x0, y0], [x1, y1]] = [lens.toPixel(start), lens.toPixel(end)];
  const [rx, ry] = [Math.abs(x1 - x0) / 2, Math.abs(y1 - y0) / 2];
  const beside = Math.min(Math.max(x0, x1) + 8, lens.size[0] - TEXT_PIXELS);
  return (
    <g className={classes.measurement}>
      {measurement.shape === "ruler" ? (
        <line x1={x0} y1={y0} x2={x1} y2={y1} />
      ) : (
        <ellipse cx={(x0 + x1) / 2} cy={(y0 + y1) / 2} rx={rx} ry={ry} />
      )}
      <circle cx={x0} cy={y0} r={2.5} />
      <circle cx={x1} cy={y1} r={2.5} />
      {useFigures(measurement, scan).map((line, at) => (
        <text key={at} x={beside} y={(x1 > x0 ? y1 : y0) + 4 + 15 * at}>
          {line}
        </text>
      ))}
    </g>
  );
}

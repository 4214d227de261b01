import type { Types } from "@cornerstonejs/core";
import { useState, type KeyboardEvent, type PointerEvent, type Ref } from "react";

import { capitalised } from "../../shell/format";
import type { Plane } from "./planes";
import type { Readout, Stage } from "./Stage";
import classes from "./viewer.module.css";

const STEPS: Record<string, number> = { ArrowUp: 1, ArrowDown: -1, PageUp: 10, PageDown: -10 };
const LETTER_PLACES = [
  { left: 14, top: "50%" },
  { left: "calc(100% - 14px)", top: "50%" },
  { left: "50%", top: 16 },
  { left: "50%", top: "calc(100% - 16px)" },
];

interface Props {
  ref: Ref<HTMLDivElement>;
  plane: Plane;
  stage?: Stage;
  readout?: Readout;
  main: boolean;
  locating: boolean;
  caption: string;
  unit: string;
  onEnlarge: () => void;
}

export function Pane({
  ref,
  plane,
  stage,
  readout,
  main,
  locating,
  caption,
  unit,
  onEnlarge,
}: Props) {
  const [pointer, setPointer] = useState<Types.Point2>();
  const value = pointer && stage?.scan.valueAt(stage.worldAt(plane, pointer));

  function follow(event: PointerEvent<HTMLDivElement>) {
    const box = event.currentTarget.getBoundingClientRect();
    const point: Types.Point2 = [event.clientX - box.left, event.clientY - box.top];
    setPointer(point);
    if (event.buttons) event.currentTarget.focus({ preventScroll: true });
    if (locating && event.buttons === 1) stage?.goTo(stage.worldAt(plane, point));
  }

  function page(event: KeyboardEvent) {
    if (!(event.key in STEPS)) return;
    event.preventDefault();
    stage?.step(plane, STEPS[event.key] ?? 0);
  }

  return (
    <div
      className={classes.pane}
      data-main={main}
      role="group"
      aria-label={`${capitalised(plane)} plane`}
      tabIndex={0}
      onPointerDown={follow}
      onPointerMove={follow}
      onPointerLeave={() => setPointer(undefined)}
      onKeyDown={page}
      onDoubleClickCapture={onEnlarge}
      onContextMenu={(event) => event.preventDefault()}
    >
      <div ref={ref} className={classes.canvas} />
      {readout && (
        <div className={classes.annotations}>
          {locating && <Cross at={readout.cross} />}
          {readout.letters.map((letter, edge) => (
            <b key={edge} style={LETTER_PLACES[edge]}>
              {letter}
            </b>
          ))}
          <div style={{ left: 10, top: 8 }}>
            {capitalised(plane)}{" "}
            <div>
              {readout.slice} / {readout.slices}
            </div>
          </div>
          {main && (
            <div style={{ right: 10, top: 8, maxWidth: "40%", textAlign: "right" }}>{caption}</div>
          )}
          <div style={{ left: 10, bottom: 8 }}>
            {value !== undefined && (
              <div data-value>
                {+value.toPrecision(5)} {unit}
              </div>
            )}
            {main &&
              `W ${+(readout.window.upper - readout.window.lower).toPrecision(3)} · L ${+((readout.window.upper + readout.window.lower) / 2).toPrecision(3)}`}
          </div>
          <Scale pixelsPerCm={readout.pixelsPerCm} />
        </div>
      )}
    </div>
  );
}

/** Where the other two planes cut this one. The middle stays clear. */
function Cross({ at: [x, y] }: { at: Types.Point2 }) {
  const arms = [
    `M${x - 18} ${y}H0`,
    `M${x + 18} ${y}H9999`,
    `M${x} ${y - 18}V0`,
    `M${x} ${y + 18}V9999`,
  ];
  return (
    <svg aria-hidden>
      <path d={arms.join("")} />
    </svg>
  );
}

function Scale({ pixelsPerCm }: { pixelsPerCm: number }) {
  const cm = [10, 5, 2].find((length) => length * pixelsPerCm < 130) ?? 1;
  return (
    <div className={classes.scale} style={{ right: 10, bottom: 10, width: cm * pixelsPerCm }}>
      {cm} cm
    </div>
  );
}

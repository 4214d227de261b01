import { useElementSize } from "@mantine/hooks";
import { useEffect, useEffectEvent, useRef, useState, type ReactNode } from "react";

import { capitalised } from "../../shell/format";
import { Notes } from "../notes/Notes";
import { CutLines } from "../planning/CutLines";
import type { Room } from "../Room";
import { useStore } from "../Store";
import { gestureFor, LOOKING, type Gesture, type Press } from "./gestures";
import { Greys } from "./Greys";
import type { Labels } from "./Labels";
import { Lens, type Pixel } from "./Lens";
import { Overlay } from "./Overlay";
import type { Plane } from "./planes";
import { Cross, Readouts } from "./Readouts";
import type { Scan } from "./Scan";
import { BRUSHES } from "./Stage";
import { minus, plus } from "./vectors";
import classes from "./viewer.module.css";

/** A mouse wheel's notch is larger than this, and a touchpad's many small moves add up to it. */
const WHEEL_PER_SLICE = 30;

interface Props {
  room: Room;
  scan: Scan;
  labels?: Labels;
  plane: Plane;
  caption?: ReactNode;
}

export function Pane({ room, scan, labels, plane, caption }: Props) {
  const { stage } = room;
  const view = useStore(stage);
  const { offset, shown } = useStore(scan, "offset", "shown");
  const { planner } = useStore(room);
  const { ref, width, height } = useElementSize<HTMLDivElement>();
  const surface = useRef<HTMLDivElement>(null);
  const [pointer, setPointer] = useState<Pixel>();
  const gesture = useRef<Gesture>(undefined);
  const wheeled = useRef(0);

  const cursor = plus(view.cursor, offset);
  const section = scan.sectionThrough(plane, cursor);
  const size: Pixel = [width || 1, height || 1];
  const centre = plus(view.cameras[plane].centre, offset);
  const lens = new Lens(section, size, stage.pixelsPerMm(plane, size), centre);
  const own = scan === room.scan;
  const plan = own && view.tab === "plan" ? planner : undefined;

  function pixelOf({ clientX, clientY }: { clientX: number; clientY: number }): Pixel {
    const box = surface.current?.getBoundingClientRect() ?? { left: 0, top: 0 };
    return [clientX - box.left, clientY - box.top];
  }

  function begin(event: React.PointerEvent, start: (press: Press) => Gesture | undefined) {
    event.stopPropagation();
    if (gesture.current) return;
    surface.current?.focus({ preventScroll: true });
    surface.current?.setPointerCapture(event.pointerId);
    setPointer(pixelOf(event));
    gesture.current = start({ room, scan, lens, at: pixelOf(event) });
  }

  const scroll = useEffectEvent((event: WheelEvent) => {
    event.preventDefault();
    if (gesture.current) return;
    if (event.ctrlKey) {
      const about = minus(lens.toWorld(pixelOf(event)), offset);
      return stage.zoom(plane, 2 ** (-event.deltaY / 300), about);
    }
    if (Math.abs((wheeled.current += event.deltaY)) < WHEEL_PER_SLICE) return;
    stage.step(scan, plane, -Math.sign(wheeled.current));
    wheeled.current = 0;
  });
  useEffect(() => {
    const element = surface.current?.parentElement;
    // React's own wheel listeners are passive, so they could not stop the page from scrolling.
    element?.addEventListener("wheel", scroll, { passive: false });
    return () => element?.removeEventListener("wheel", scroll);
  }, []);

  const activate = () => view.active === plane || stage.set({ active: plane });
  const main = plane === view.main;
  return (
    <div ref={ref} className={classes.pane} data-main={main && own}>
      <div
        ref={surface}
        className={classes.surface}
        role="group"
        aria-label={own ? `${capitalised(plane)} plane` : "Compared series"}
        data-tool={view.tool}
        tabIndex={0}
        onFocus={activate}
        onPointerEnter={activate}
        onPointerDown={(event) => begin(event, (press) => gestureFor(event.button, press))}
        onPointerMove={(event) => {
          setPointer(pixelOf(event));
          gesture.current?.move(pixelOf(event));
        }}
        onLostPointerCapture={() => {
          gesture.current?.end?.();
          gesture.current = undefined;
        }}
        onPointerLeave={() => setPointer(undefined)}
        onDoubleClick={() =>
          LOOKING.includes(view.tool) && stage.set(main ? { alone: !view.alone } : { main: plane })
        }
        onContextMenu={(event) => event.preventDefault()}
      >
        <Greys
          scan={scan}
          lens={lens}
          slabMm={view.slab ? view.slabMm : 0}
          inverted={view.inverted}
        />
        {labels && <Overlay labels={labels} lens={lens} stage={stage} planner={plan} />}
        <svg aria-hidden>
          {view.tool === "locate" && <Cross at={lens.toPixel(cursor)} />}
          {own && shown && <Notes room={room} lens={lens} />}
          {plan && <CutLines planner={plan} lens={lens} onGrab={begin} />}
          {own && pointer && BRUSHES.some((brush) => brush === view.tool) && (
            <circle
              className={classes.brush}
              cx={pointer[0]}
              cy={pointer[1]}
              r={(view.brush.diameterMm / 2) * lens.pixelsPerMm}
            />
          )}
        </svg>
        <Readouts
          scan={scan}
          lens={lens}
          cursor={cursor}
          pointer={pointer}
          slabMm={view.slab ? view.slabMm : 0}
          showWindow={main}
        />
      </div>
      {caption && <div className={classes.caption}>{caption}</div>}
      <input
        type="range"
        className={classes.slider}
        aria-label={`${capitalised(plane)} slice`}
        tabIndex={-1}
        max={section.count - 1}
        value={section.slice}
        onChange={(event) => stage.showSlice(scan, plane, event.target.valueAsNumber)}
        onPointerUp={() => surface.current?.focus({ preventScroll: true })}
      />
    </div>
  );
}

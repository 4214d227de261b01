/** What pressing and dragging in a pane does, for each tool. */
import { complain } from "../../api/queries";
import { addLesion, paint } from "../correction/tools";
import { addMark, measure } from "../notes/tools";
import { drawPlane } from "../planning/tools";
import type { Room } from "../Room";
import type { Lens, Pixel } from "./Lens";
import type { Scan } from "./Scan";
import type { Tool } from "./Stage";
import { minus, plus } from "./vectors";
import { windowAround } from "./windows";

/** The pane as it was when the button went down. */
export interface Press {
  room: Room;
  scan: Scan;
  lens: Lens;
  at: Pixel;
}

export interface Gesture {
  move(to: Pixel): void;
  end?(): void;
}

export const LOOKING: readonly string[] = ["locate", "window", "pan", "zoom"];

const GESTURES: Record<Tool | "zoom", (press: Press) => Gesture | undefined> = {
  locate({ room, scan, lens, at }) {
    const move = (to: Pixel) => room.stage.goTo(lens.toWorld(to), scan);
    move(at);
    return { move };
  },
  window({ room, scan, at }) {
    const { lower, upper } = scan.state.window;
    const [level, width] = [(lower + upper) / 2, upper - lower];
    const dragged = ([x, y]: Pixel) =>
      windowAround(level + ((y - at[1]) * width) / 300, width * 2 ** ((x - at[0]) / 200));
    return { move: (to) => room.setWindow(scan, dragged(to)) };
  },
  pan({ room: { stage }, lens, at }) {
    const { plane } = lens.section;
    const { centre } = stage.state.cameras[plane];
    const shift = (to: Pixel) => minus(lens.toWorld(at), lens.toWorld(to));
    return { move: (to) => stage.aim(plane, { centre: plus(centre, shift(to)) }) };
  },
  zoom({ room, scan, lens, at }) {
    const about = minus(lens.toWorld(at), scan.state.offset);
    let [, last] = at;
    return {
      move([, y]) {
        room.stage.zoom(lens.section.plane, 2 ** ((y - last) / 200), about);
        last = y;
      },
    };
  },
  ruler: (press) => measure(press, "ruler"),
  oval: (press) => measure(press, "oval"),
  mark: addMark,
  brush: (press) => paint(press, "brush"),
  eraser: (press) => paint(press, "eraser"),
  threshold: (press) => paint(press, "threshold"),
  grow: addLesion,
  cut: drawPlane,
};

/** The middle button always pans and the right one zooms. A companion can only be looked at. */
export function gestureFor(button: number, press: Press): Gesture | undefined {
  const { tool } = press.room.stage.state;
  const chosen = press.scan === press.room.scan || LOOKING.includes(tool) ? tool : "locate";
  const name = ([chosen, "pan", "zoom"] as const)[button];
  try {
    return name && GESTURES[name](press);
  } catch (error) {
    complain(error as Error);
  }
}

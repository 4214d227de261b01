/** Everything that a key does, once. The toolbar and the list of shortcuts draw on this. */
import {
  IconArrowBackUp,
  IconArrowForwardUp,
  IconArrowsMove,
  IconBrush,
  IconCircleHalf2,
  IconContrast,
  IconCrosshair,
  IconDropletHalf2Filled,
  IconEraser,
  IconFocusCentered,
  IconLayersSubtract,
  IconMapPin,
  IconOval,
  IconPaint,
  IconPlayerPlay,
  IconRuler2,
  IconScissors,
  IconSquare,
  IconStack2,
  IconWand,
  IconZoomIn,
  IconZoomOut,
  type TablerIcon,
} from "@tabler/icons-react";

import type { Room } from "../Room";
import { PLANES } from "../viewer/planes";
import type { Tab, Tool } from "../viewer/Stage";

export interface Command {
  label: string;
  /** As `KeyboardEvent.key` names it, after any "Ctrl+" and "Shift+". */
  key: string;
  run: () => void;
  Icon?: TablerIcon;
  pressed?: boolean;
  disabled?: boolean;
}

export const SWITCHES = ["alone", "playing", "slab", "inverted", "showLabels", "filled"] as const;

export function commandsFor(room: Room) {
  const { stage, scan } = room;
  const { editor, planner } = room.state;
  const view = stage.state;
  const tool = (name: Tool, tab?: Tab, disabled = false) => ({
    pressed: view.tool === name,
    disabled,
    run: () => stage.set({ tool: name, tab: tab ?? stage.state.tab }),
  });
  // Nobody should paint on labels that they cannot see.
  const editing = (name: Tool, disabled = !editor) => ({
    ...tool(name, undefined, disabled),
    run: () => stage.set({ tool: name, showLabels: true, hidden: [], slab: false }),
  });
  const toggle = (name: (typeof SWITCHES)[number]) => ({
    pressed: view[name],
    run: () => stage.set({ [name]: !view[name] }),
  });
  const zoom = (factor: number) => () => PLANES.forEach((plane) => stage.zoom(plane, factor));
  const page = (slices: number) => () =>
    stage.step(scan, view.alone || room.state.companions.length ? view.main : view.active, slices);
  const resize = (by: number) => () => {
    const { diameterMm } = view.brush;
    stage.adjustBrush({ diameterMm: diameterMm + by * Math.ceil(diameterMm / 6) });
  };
  const undo = { disabled: !editor?.state.done.length, run: () => editor?.undo() };
  const redo = { disabled: !editor?.state.undone.length, run: () => editor?.redo() };
  return {
    Look: [
      { label: "Link planes at a point", key: "C", Icon: IconCrosshair, ...tool("locate") },
      { label: "Window and level", key: "W", Icon: IconContrast, ...tool("window") },
      { label: "Pan", key: "P", Icon: IconArrowsMove, ...tool("pan") },
      { label: "Zoom in", key: "Z", Icon: IconZoomIn, run: zoom(1.25) },
      { label: "Zoom out", key: "X", Icon: IconZoomOut, run: zoom(0.8) },
      { label: "Fit", key: "F", Icon: IconFocusCentered, run: () => stage.fit() },
      { label: "Put the tool down", key: "Escape", run: tool("locate").run },
    ],
    Show: [
      { label: "Show labels", key: "L", Icon: IconStack2, ...toggle("showLabels") },
      { label: "Fill or outline", key: "U", Icon: IconDropletHalf2Filled, ...toggle("filled") },
      { label: "Maximum-intensity slab", key: "S", Icon: IconLayersSubtract, ...toggle("slab") },
      { label: "Invert", key: "I", Icon: IconCircleHalf2, ...toggle("inverted") },
      { label: "One plane only", key: "V", Icon: IconSquare, ...toggle("alone") },
      { label: "Cine", key: "Space", Icon: IconPlayerPlay, ...toggle("playing") },
    ],
    Windows: scan.state.presets.map((preset, at) => ({
      label: preset.name,
      key: `${at + 1}`,
      pressed: preset === scan.state.window,
      run: () => room.setWindow(scan, preset),
    })),
    Slices: [
      { label: "Next slice", key: "ArrowUp", run: page(1) },
      { label: "Previous slice", key: "ArrowDown", run: page(-1) },
      { label: "Ten slices on", key: "PageUp", run: page(10) },
      { label: "Ten slices back", key: "PageDown", run: page(-10) },
      { label: "Top", key: "Home", run: page(Infinity) },
      { label: "Bottom", key: "End", run: page(-Infinity) },
      {
        label: "Enlarge the next plane",
        key: "Q",
        run: () => stage.set({ main: PLANES[(PLANES.indexOf(view.main) + 1) % PLANES.length] }),
      },
    ],
    Lesions: [
      { label: "Next lesion", key: "N", run: () => room.visitNext(1) },
      { label: "Previous lesion", key: "Shift+N", run: () => room.visitNext(-1) },
      { label: "Accept it", key: "A", run: () => room.judge("accept") },
      { label: "Reject it", key: "R", run: () => room.judge("reject") },
    ],
    Measure: [
      { label: "Ruler", key: "M", Icon: IconRuler2, ...tool("ruler", "notes") },
      { label: "Region statistics", key: "O", Icon: IconOval, ...tool("oval", "notes") },
      { label: "Mark for headsets", key: "K", Icon: IconMapPin, ...tool("mark", "notes") },
      { label: "Cutting plane", key: "D", Icon: IconScissors, ...tool("cut", "plan", !planner) },
    ],
    Correct: [
      { label: "Brush", key: "B", Icon: IconBrush, ...editing("brush") },
      { label: "Eraser", key: "E", Icon: IconEraser, ...editing("eraser") },
      { label: "Threshold brush", key: "T", Icon: IconPaint, ...editing("threshold") },
      { label: "Add a missed lesion", key: "G", Icon: IconWand, ...editing("grow", !planner) },
      { label: "Undo", key: "Ctrl+Z", Icon: IconArrowBackUp, ...undo },
      { label: "Redo", key: "Ctrl+Shift+Z", Icon: IconArrowForwardUp, ...redo },
      { label: "Redo", key: "Ctrl+Y", ...redo },
      { label: "Smaller brush", key: "[", run: resize(-1) },
      { label: "Larger brush", key: "]", run: resize(1) },
    ],
  } satisfies Record<string, Command[]>;
}

/** Everything that a person can do, once. Mouse, touch, hands, gaze and voice all draw on this. */
import * as three from "three";

import { capitalised } from "../shell/format";
import type { Point, Scene, State } from "./protocol";
import type { Session } from "./Session";

export interface Action {
  /** Also what to say. */
  label: string;
  run: () => void;
  detail?: string;
  pressed?: boolean;
  wide?: boolean;
}

export const TABS = ["View", "Place", "Share", "Studies"] as const;
export type Tab = (typeof TABS)[number];
export type Actions = Record<Tab, Action[][]>;

/** What only a headset can do. */
export interface Immersion {
  bringHere(): void;
  leave(): void;
}

const { clamp } = three.MathUtils;
const SLICE_STEP = 0.05;
const MOVE_M = 0.1;

export function actionsFor(session: Session, immersion?: Immersion): Actions {
  const { state } = session.snapshot;
  if (!state) return { View: [], Place: [], Share: [], Studies: [] };
  return {
    View: viewActions(session, state),
    Place: placeActions(session, state.scene, immersion),
    Share: shareActions(session, state),
    Studies: studyActions(session, state),
  };
}

export function lockAction(session: Session): Action {
  const { locked } = session.snapshot;
  return {
    label: locked ? "Unlock" : "Lock",
    pressed: locked,
    run: () => session.set({ locked: !locked, marking: false }),
  };
}

function viewActions(session: Session, { scene, subject }: State): Action[][] {
  if (!subject) return [];
  const changing = (label: string, changes: Partial<Scene>, pressed?: boolean) => ({
    label,
    pressed,
    run: () => session.change(changes),
  });
  const preset = scene.preset in subject.presets ? scene.preset : Object.keys(subject.presets)[0];
  const [cut] = scene.slices;
  const moved = (by: number) =>
    cut ? [{ ...cut, at: clamp(cut.at + (cut.keep_low ? -by : by), 0, 1) }] : [];
  return [
    Object.entries(subject.presets).map(([name, title]) =>
      changing(title, { preset: name, show_scan: true }, name === preset),
    ),
    [
      changing("Scan", { show_scan: !scene.show_scan }, scene.show_scan),
      ...subject.structures.map(({ name }, index) => {
        const hidden = scene.hidden_labels.includes(index + 1);
        const others = scene.hidden_labels.filter((label) => label !== index + 1);
        return changing(
          capitalised(name),
          { hidden_labels: hidden ? others : [...others, index + 1] },
          !hidden,
        );
      }),
    ],
    [
      changing("Darker", { brightness: Math.max(scene.brightness / 1.25, 0.25) }),
      changing("Brighter", { brightness: Math.min(scene.brightness * 1.25, 4) }),
    ],
    [
      changing("No slice", { slices: [] }, !cut),
      ...([2, 1, 0] as const).map((axis) =>
        changing(
          ["Sagittal", "Coronal", "Axial"][axis] ?? "",
          { slices: [{ axis, at: 0.5, keep_low: true }] },
          cut?.axis === axis,
        ),
      ),
    ],
    cut
      ? [
          changing("Cut less", { slices: moved(-SLICE_STEP) }),
          changing("Cut deeper", { slices: moved(SLICE_STEP) }),
          changing("Other side", { slices: [{ ...cut, keep_low: !cut.keep_low }] }),
        ]
      : [],
  ];
}

function placeActions(session: Session, { placement }: Scene, immersion?: Immersion): Action[][] {
  const placing = (label: string, changes: Partial<Scene["placement"]>) => ({
    label,
    run: () => session.change({ placement: { ...placement, ...changes } }),
  });
  const move = (label: string, ...by: Point) =>
    placing(label, {
      position: new three.Vector3(...placement.position)
        .addScaledVector(new three.Vector3(...by), MOVE_M)
        .toArray(),
    });
  const turn = (label: string, ...axis: Point) => {
    const step = new three.Quaternion().setFromAxisAngle(new three.Vector3(...axis), Math.PI / 6);
    return placing(label, {
      rotation: step.multiply(new three.Quaternion(...placement.rotation)).toArray(),
    });
  };
  const rows: Action[][] = [
    [
      turn("Turn left", 0, -1, 0),
      turn("Turn right", 0, 1, 0),
      turn("Tilt up", -1, 0, 0),
      turn("Tilt down", 1, 0, 0),
    ],
    [
      move("Move left", -1, 0, 0),
      move("Move right", 1, 0, 0),
      move("Move up", 0, 1, 0),
      move("Move down", 0, -1, 0),
    ],
    [
      move("Nearer", 0, 0, 1),
      move("Further", 0, 0, -1),
      placing("Smaller", { scale: Math.max(placement.scale / 1.25, 0.1) }),
      placing("Bigger", { scale: Math.min(placement.scale * 1.25, 10) }),
    ],
    [
      { ...placing("Life size", { scale: 1 }), pressed: Math.abs(placement.scale - 1) < 0.005 },
      placing("Reset", { position: [0, 0, 0], rotation: [0, 0, 0, 1], scale: 1 }),
    ],
  ];
  if (!immersion) return rows;
  const { aligning } = session.snapshot;
  const align = {
    label: "Align room",
    pressed: aligning > 0,
    run: () => session.set({ aligning: aligning ? 0 : 2 }),
  };
  return [...rows, [{ label: "Bring here", run: () => immersion.bringHere() }, align]];
}

function shareActions(session: Session, { marks, members, presenter, you }: State): Action[][] {
  const { marking, following } = session.snapshot;
  const last = marks.at(-1);
  return [
    [
      { label: "Mark", pressed: marking, run: () => session.set({ marking: !marking }) },
      ...(last
        ? [
            {
              label: `Remove mark ${marks.length}`,
              run: () => session.say({ type: "unmark", id: last.id }),
            },
          ]
        : []),
    ],
    presenter === you
      ? members
          .filter(({ id }) => id !== you)
          .map(({ id, name }) => ({
            label: `Let ${name} present`,
            run: () => session.say({ type: "present", id }),
          }))
      : [
          {
            label: "Follow presenter",
            pressed: following,
            run: () => session.set({ following: !following }),
          },
          { label: "Present", run: () => session.say({ type: "present", id: you }) },
        ],
  ];
}

function studyActions(session: Session, { scene }: State): Action[][] {
  const { catalogue } = session.snapshot;
  if (!catalogue) return [];
  const browse = (label: string, page: number) => ({
    label,
    run: () => session.say({ type: "browse", page }),
  });
  return [
    ...catalogue.entries.map(({ series, patient, lines }) => [
      {
        label: patient,
        detail: lines[0],
        wide: true,
        pressed: series === scene.series,
        run: () => session.say({ type: "load", id: series }),
      },
    ]),
    [
      ...(catalogue.page ? [browse("Newer", catalogue.page - 1)] : []),
      ...(catalogue.more ? [browse("Older", catalogue.page + 1)] : []),
      ...(scene.series
        ? [{ label: "Unload", run: () => session.say({ type: "load", id: null }) }]
        : []),
    ],
  ];
}

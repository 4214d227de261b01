/** What to ask the server to render, in the patient's millimetres. */
import * as three from "three";

import type { Eye } from "./protocol";

const rounded = (values: number[], digits: number) => values.map((value) => +value.toFixed(digits));

/** A place in the room as a rigid pose in the patient's space. */
export function inPatient(toWorld: three.Matrix4, patient: three.Object3D): three.Matrix4 {
  const [position, turn] = [new three.Vector3(), new three.Quaternion()];
  patient.matrixWorld
    .clone()
    .invert()
    .multiply(toWorld)
    .decompose(position, turn, new three.Vector3());
  return new three.Matrix4().compose(position, turn, new three.Vector3(1, 1, 1));
}

export const asList = (matrix: three.Matrix4) => rounded(matrix.toArray(), 4);

/**
 * The eyes to render, and how many pixels each needs. If the whole scan fits in view, each eye
 * looks straight at it: no pixel is wasted, and turning the head needs no new frame.
 */
export function eyesFor(
  cameras: three.PerspectiveCamera[],
  pixelsHigh: number,
  patient: three.Object3D,
  bounds: three.Box3,
): [Eye[], [number, number]] {
  const centre = bounds.getCenter(new three.Vector3());
  const corners = [...Array(8).keys()].map(
    (bits) =>
      new three.Vector3(
        ...[0, 1, 2].map((axis) =>
          ((bits >> axis) & 1 ? bounds.max : bounds.min).getComponent(axis),
        ),
      ),
  );
  const own = cameras.map((camera) => ({
    pose: inPatient(camera.matrixWorld, patient),
    tangents: tangentsOf(camera),
  }));
  const aimed = own.map(({ pose }) => {
    const up = new three.Vector3(0, 1, 0).transformDirection(patient.matrixWorld.clone().invert());
    const towards = pose
      .clone()
      .lookAt(new three.Vector3().setFromMatrixPosition(pose), centre, up);
    const seen = corners.map((corner) => corner.clone().applyMatrix4(towards.clone().invert()));
    const [across, upward] = (["x", "y"] as const).map((axis) =>
      seen.map((at) => (at.z < -1 ? at[axis] / -at.z : NaN)),
    ) as [number[], number[]];
    const tangents = [
      Math.min(...across),
      Math.max(...across),
      Math.min(...upward),
      Math.max(...upward),
    ];
    return { pose: towards, tangents: tangents as Eye["tangents"] };
  });
  const area = ({ tangents }: (typeof own)[number]) => spans(tangents)[0] * spans(tangents)[1];
  const chosen = aimed.every((eye, index) => area(eye) < 1.3 * area(own[index] ?? eye))
    ? aimed
    : own;
  const [ownFirst, first] = [own[0], chosen[0]] as [(typeof own)[number], (typeof own)[number]];
  const density = pixelsHigh / spans(ownFirst.tangents)[1];
  // In coarse steps, because each new size costs a key frame.
  const size = spans(first.tangents).map((span) =>
    Math.min(Math.round(2 ** (Math.ceil(3 * Math.log2(Math.max(span * density, 64))) / 3)), 4096),
  );
  const eyes = chosen.map(({ pose, tangents }) => ({
    to_patient: asList(pose),
    tangents: rounded(tangents, 4) as Eye["tangents"],
  }));
  return [eyes, size as [number, number]];
}

const spans = ([left, right, bottom, top]: Eye["tangents"]) =>
  [right - left, top - bottom] as const;

/** Headsets' projections are not symmetric. */
function tangentsOf({ projectionMatrix: { elements } }: three.PerspectiveCamera): Eye["tangents"] {
  const [xScale = 1, yScale = 1, xShift = 0, yShift = 0] = [
    elements[0],
    elements[5],
    elements[8],
    elements[9],
  ];
  return [
    (xShift - 1) / xScale,
    (xShift + 1) / xScale,
    (yShift - 1) / yScale,
    (yShift + 1) / yScale,
  ];
}

/** One hand carries and turns the hologram. Two also scale it. */
import * as three from "three";

import type { Scene } from "../protocol";
import type { World } from "../World";

export class Grab {
  private start?: { hands: number; modelInGrip: three.Matrix4 };

  constructor(private readonly world: World) {}

  /** `hands` are the poses, in the room, of those that are holding it. */
  update(hands: three.Matrix4[]): void {
    const { anchor, model, session } = this.world;
    const grip = gripOf(hands);
    if (!grip || this.start?.hands !== hands.length) {
      this.start = grip && {
        hands: hands.length,
        modelInGrip: grip.invert().multiply(model.matrixWorld),
      };
      return;
    }
    const [position, rotation, scale] = [
      new three.Vector3(),
      new three.Quaternion(),
      new three.Vector3(),
    ];
    anchor.matrixWorld
      .clone()
      .invert()
      .multiply(grip)
      .multiply(this.start.modelInGrip)
      .decompose(position, rotation, scale);
    const placement: Scene["placement"] = {
      position: position.toArray(),
      rotation: rotation.toArray(),
      scale: hands.length > 1 ? three.MathUtils.clamp(scale.x, 0.1, 10) : model.scale.x,
    };
    session.change({ placement });
  }
}

/** Two hands make one frame: between them, along the line that joins them, and as large as it. */
function gripOf([first, second]: three.Matrix4[]): three.Matrix4 | undefined {
  if (!first || !second) return first?.clone();
  const [from, to] = [
    new three.Vector3().setFromMatrixPosition(first),
    new three.Vector3().setFromMatrixPosition(second),
  ];
  const span = Math.max(from.distanceTo(to), 0.02);
  return new three.Matrix4()
    .lookAt(from, to, three.Object3D.DEFAULT_UP)
    .scale(new three.Vector3(span, span, span))
    .setPosition(from.lerp(to, 0.5));
}

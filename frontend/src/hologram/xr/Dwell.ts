/** Selecting by gaze alone: resting on something for a moment. */
import * as three from "three";

const STEADY_RADIANS = 0.03;

export class Dwell {
  private target?: string;
  private readonly direction = new three.Vector3();
  private since = 0;

  /** From 0 to 1; at 1 it starts again. A target that is no button needs a steady head as well. */
  progress(target: string | undefined, ms: number, steadyAlong?: three.Vector3): number {
    const now = performance.now();
    if (
      target !== this.target ||
      (steadyAlong && steadyAlong.angleTo(this.direction) > STEADY_RADIANS)
    ) {
      this.target = target;
      this.since = now;
      if (steadyAlong) this.direction.copy(steadyAlong);
    }
    const progress = target ? three.MathUtils.clamp((now - this.since) / ms, 0, 1) : 0;
    // A pause, so that a toggle is not switched straight back.
    if (progress === 1) this.since = now + ms;
    return progress;
  }
}

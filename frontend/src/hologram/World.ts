/** The room as three.js draws it: anchor, then placement, then the patient in millimetres. */
import * as three from "three";

import { asList, eyesFor, inPatient } from "./eyes";
import { Markers } from "./Markers";
import type { Point } from "./protocol";
import { Screens } from "./Screens";
import type { Session } from "./Session";

const STALLED_MS = 1500;
const LATE_MS = 150;
const PRESENCE_MS = 66;
/** The patient stands upright and faces the viewer: their right is on the viewer's left. */
const RAS_TO_ROOM = new three.Matrix4()
  .set(-1, 0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 1)
  .scale(new three.Vector3(1e-3, 1e-3, 1e-3));

export class World {
  readonly renderer: three.WebGLRenderer;
  readonly scene = new three.Scene();
  readonly camera = new three.PerspectiveCamera(30, 1, 0.02, 50);
  /** Where this viewer's hologram stands. Not shared, as each headset has its own coordinates. */
  readonly anchor = new three.Group();
  readonly model = new three.Group();
  readonly patient = new three.Group();
  readonly bounds = new three.Box3();
  /** What this viewer points along, in the room. */
  pointer?: three.Ray;
  needsDrawing = true;
  private readonly centre = new three.Vector3();
  private readonly screens = new Screens(this.centre);
  private readonly markers = new Markers();
  private readonly unsubscribe;
  private showing?: string;
  private presence = { at: 0, key: "" };

  constructor(
    canvas: HTMLCanvasElement,
    readonly session: Session,
  ) {
    this.renderer = new three.WebGLRenderer({ canvas });
    this.renderer.xr.enabled = true;
    this.camera.layers.enable(1);
    this.patient.matrixAutoUpdate = false;
    this.scene.add(this.anchor.add(this.model.add(this.patient.add(this.screens, this.markers))));
    this.unsubscribe = session.subscribe(() => this.follow());
    session.onFrame = (picture) =>
      void (this.needsDrawing = this.screens.show(picture) || this.needsDrawing);
  }

  dispose(): void {
    this.unsubscribe();
    this.renderer.setAnimationLoop(null);
    this.renderer.dispose();
  }

  /** Where the presenter looks from, in this viewer's room, if they are to be followed. */
  followedHead(): three.Matrix4 | undefined {
    const { following, state } = this.session.snapshot;
    const head =
      following &&
      state?.presenter !== state?.you &&
      this.session.peers[state?.presenter ?? ""]?.head;
    return head
      ? this.patient.matrixWorld.clone().multiply(new three.Matrix4().fromArray(head))
      : undefined;
  }

  /** How far along a ray in the room the scan's box begins, if it is hit. */
  hit(ray: three.Ray): number | undefined {
    const point = this.toPatient(ray).intersectBox(this.bounds, new three.Vector3());
    return point?.applyMatrix4(this.patient.matrixWorld).distanceTo(ray.origin);
  }

  mark(ray: three.Ray): void {
    this.session.say({ type: "mark", ray: this.described(ray) });
    this.session.set({ marking: false });
  }

  /** Tells the server where the eyes are, and draws. Call once a display frame. */
  tick(cameras: three.PerspectiveCamera[], head: three.Matrix4, pixelsHigh: number): void {
    const { session, screens } = this;
    const { state, connection } = session.snapshot;
    this.scene.updateMatrixWorld();
    if (state?.subject && connection === "joined" && cameras.length) {
      const pose = screens.poseFor(...eyesFor(cameras, pixelsHigh, this.patient, this.bounds));
      if (pose) session.link?.say(pose, screens.waitedMs > LATE_MS);
      this.sharePresence(head);
    }
    session.set({
      stalled: screens.visible && performance.now() - screens.frameAt > STALLED_MS,
      stream: screens.visible
        ? `${session.link?.route} · ${5 * Math.ceil(screens.delayMs / 5)} ms`
        : "",
    });
    if (this.needsDrawing || this.renderer.xr.isPresenting)
      this.renderer.render(this.scene, this.camera);
    this.needsDrawing = false;
  }

  private follow() {
    const { state, stalled, connection } = this.session.snapshot;
    const subject = state?.subject;
    const showing = connection === "joined" ? subject?.series : undefined;
    if (showing !== this.showing) this.screens.forget();
    this.showing = showing;
    this.screens.dim(stalled);
    this.markers.visible = Boolean(showing);
    this.bounds.makeEmpty();
    this.needsDrawing = true;
    if (!state || !subject) return;
    this.centre.set(...subject.centre_ras_mm);
    this.bounds.setFromCenterAndSize(this.centre, new three.Vector3(...subject.size_mm));
    this.patient.matrix.multiplyMatrices(
      RAS_TO_ROOM,
      new three.Matrix4().makeTranslation(this.centre.clone().negate()),
    );
    this.patient.matrixWorldNeedsUpdate = true;
    const { position, rotation, scale } = state.scene.placement;
    this.model.position.set(...position);
    this.model.quaternion.set(...rotation).normalize();
    this.model.scale.setScalar(scale);
    this.markers.update(state, this.session.peers);
  }

  private sharePresence(head: three.Matrix4) {
    const at = performance.now();
    if (at - this.presence.at < PRESENCE_MS) return;
    const pointer =
      this.pointer && this.hit(this.pointer) !== undefined ? this.described(this.pointer) : null;
    const message = {
      type: "presence" as const,
      head: asList(inPatient(head, this.patient)),
      pointer,
    };
    const key = JSON.stringify(message);
    // Now and then even if unchanged, since the channel may lose it.
    if (key === this.presence.key && at - this.presence.at < 1000) return;
    this.presence = { at, key };
    this.session.say(message);
  }

  private toPatient(ray: three.Ray): three.Ray {
    return ray.clone().applyMatrix4(this.patient.matrixWorld.clone().invert());
  }

  private described(ray: three.Ray): { origin: Point; direction: Point } {
    const { origin, direction } = this.toPatient(ray);
    return { origin: origin.toArray(), direction: direction.toArray() };
  }
}

/** The hologram in an immersive session. Only standard WebXR: rays that select, or else the gaze. */
import * as three from "three";

import type { Immersion } from "../actions";
import type { World } from "../World";
import { Dwell } from "./Dwell";
import { Grab } from "./Grab";
import { Panel } from "./Panel";

const AHEAD_M = 1;
const ALIGNED_HEIGHT_M = 1.3;
const DWELL_MS = { button: 1100, mark: 1500, align: 4000 };

export async function immersiveMode(): Promise<XRSessionMode | undefined> {
  for (const mode of ["immersive-ar", "immersive-vr"] as const) {
    if (await navigator.xr?.isSessionSupported(mode)) return mode;
  }
  return undefined;
}

function rayOf(pose: three.Matrix4): three.Ray {
  return new three.Ray(new three.Vector3(), new three.Vector3(0, 0, -1)).applyMatrix4(pose);
}

export class Headset implements Immersion {
  private readonly panel;
  private readonly grab;
  private readonly dwell = new Dwell();
  private readonly holding = new Set<XRInputSource>();
  private readonly cursor = new three.Mesh(
    new three.RingGeometry(0.55, 1, 24),
    new three.MeshBasicMaterial({ depthTest: false, transparent: true }),
  );
  private readonly head = new three.Matrix4();
  private readonly firstSpot = new three.Vector3();
  private lastUsed?: XRInputSource;
  private placed = false;

  static async enter(world: World, mode: XRSessionMode, onEnd: () => void): Promise<Headset> {
    const xr = await (navigator.xr as XRSystem).requestSession(mode, {
      optionalFeatures: ["local-floor", "hand-tracking"],
    });
    const hasFloor = await xr.requestReferenceSpace("local-floor").then(Boolean, () => false);
    world.renderer.xr.setReferenceSpaceType(hasFloor ? "local-floor" : "local");
    await world.renderer.xr.setSession(xr);
    return new Headset(world, xr, hasFloor, onEnd);
  }

  private constructor(
    private readonly world: World,
    private readonly xr: XRSession,
    private readonly hasFloor: boolean,
    onEnd: () => void,
  ) {
    this.panel = new Panel(world.session, this);
    this.grab = new Grab(world);
    world.scene.add(this.panel, this.cursor);
    // Only the start and end of a press: some runtimes fire "select" itself out of order.
    xr.addEventListener("selectstart", ({ frame, inputSource }) => this.press(frame, inputSource));
    xr.addEventListener("selectend", ({ inputSource }) => this.holding.delete(inputSource));
    xr.addEventListener("end", () => {
      world.scene.remove(this.panel, this.cursor);
      world.anchor.position.set(0, 0, 0);
      world.anchor.rotation.set(0, 0, 0);
      world.pointer = undefined;
      world.session.set({ aligning: 0 });
      onEnd();
    });
  }

  leave(): void {
    void this.xr.end();
  }

  bringHere(): void {
    const { origin, direction } = rayOf(this.head);
    const ahead = origin.clone().addScaledVector(direction.setY(0).normalize(), AHEAD_M);
    this.standAt(ahead.setY(origin.y - 0.1), origin);
  }

  tick(frame: XRFrame): void {
    const { world } = this;
    const viewer = frame.getViewerPose(this.space);
    if (!viewer) return;
    this.head.fromArray(viewer.transform.matrix);
    if (!this.placed) this.bringHere();
    this.placed = true;
    this.followPresenter();

    const hands = [...this.xr.inputSources].filter((source) => this.poseOf(frame, source));
    if (world.session.snapshot.locked) this.holding.clear();
    this.grab.update(
      hands
        .filter((hand) => this.holding.has(hand))
        .flatMap((hand) => this.poseOf(frame, hand) ?? []),
    );
    const hand = hands.find((each) => each === this.lastUsed) ?? hands.at(-1);
    const pointing = hand && hand.targetRayMode !== "gaze" && this.poseOf(frame, hand);
    this.point(rayOf(pointing || this.head), !pointing);

    world.renderer.xr.updateCamera(world.camera);
    const cameras = world.renderer.xr.getCamera().cameras.slice(0, 2);
    world.tick(cameras, this.head, cameras[0]?.viewport?.w ?? 936);
  }

  private get space() {
    return this.world.renderer.xr.getReferenceSpace() as XRReferenceSpace;
  }

  private poseOf(frame: XRFrame, source: XRInputSource): three.Matrix4 | undefined {
    const pose = frame.getPose(source.targetRaySpace, this.space);
    return pose ? new three.Matrix4().fromArray(pose.transform.matrix) : undefined;
  }

  private press(frame: XRFrame, source: XRInputSource) {
    const pose = this.poseOf(frame, source);
    this.lastUsed = source;
    if (!pose || this.select(rayOf(pose)) || this.world.session.snapshot.locked) return;
    if (this.holding.size || this.world.hit(rayOf(pose)) !== undefined) this.holding.add(source);
  }

  /** Whether it was taken as anything but the start of a grab. */
  private select(ray: three.Ray): boolean {
    const { aligning, marking } = this.world.session.snapshot;
    const onPanel = this.panel.under(ray);
    if (onPanel) onPanel.button?.run();
    else if (aligning) this.align(ray.origin, aligning);
    else if (marking) this.world.mark(ray);
    return Boolean(onPanel || aligning || marking);
  }

  private point(ray: three.Ray, byGaze: boolean) {
    const { world, cursor } = this;
    const { aligning, marking, locked } = world.session.snapshot;
    const onPanel = this.panel.under(ray);
    const toModel = world.hit(ray);
    const label = onPanel?.button?.label;
    let progress = 0;
    if (!byGaze) this.dwell.progress(undefined, 1);
    else if (onPanel) progress = this.dwell.progress(label, (locked ? 2 : 1) * DWELL_MS.button);
    else if (aligning) progress = this.dwell.progress("align", DWELL_MS.align, ray.direction);
    else
      progress = this.dwell.progress(
        marking && toModel !== undefined ? "mark" : undefined,
        DWELL_MS.mark,
        ray.direction,
      );
    if (progress === 1) this.select(ray);

    this.panel.update(label);
    world.pointer = onPanel ? undefined : ray;
    const distance = onPanel?.distance ?? AHEAD_M;
    cursor.visible =
      Boolean(onPanel) || progress > 0 || (!byGaze && toModel === undefined) || marking;
    ray.at(distance, cursor.position);
    cursor.lookAt(rayOf(this.head).origin);
    cursor.scale.setScalar(distance * (byGaze ? 0.014 - 0.01 * progress : 0.006));
  }

  /** People who pick the same two spots get the same hologram. Only their floor plan counts. */
  private align(spot: three.Vector3, remaining: number) {
    const { session, anchor } = this.world;
    if (remaining === 2)
      this.firstSpot.copy(spot).setY(this.hasFloor ? ALIGNED_HEIGHT_M : anchor.position.y);
    else if (Math.hypot(spot.x - this.firstSpot.x, spot.z - this.firstSpot.z) < 0.3) {
      return session.notify("The two spots must be at least a step apart.");
    } else this.standAt(this.firstSpot, spot);
    session.set({ aligning: remaining - 1, following: false });
  }

  private standAt(position: three.Vector3, facing: three.Vector3) {
    const { anchor } = this.world;
    anchor.position.copy(position);
    anchor.lookAt(facing.x, position.y, facing.z);
    anchor.updateMatrixWorld();
    this.panel.position.copy(anchor.localToWorld(new three.Vector3(0.48, 0, 0.15)));
    this.panel.quaternion.copy(anchor.quaternion);
    this.panel.rotateY(-0.45).updateMatrixWorld();
  }

  /** Nobody's head can be moved for them, so the hologram turns to show the presenter's side. */
  private followPresenter() {
    const { anchor } = this.world;
    const theirs = this.world.followedHead();
    if (!theirs) return;
    const bearing = (head: three.Matrix4) => {
      const { x, z } = new three.Vector3().setFromMatrixPosition(head).sub(anchor.position);
      return Math.atan2(x, z);
    };
    const apart = bearing(this.head) - bearing(theirs);
    anchor.rotateY(0.15 * Math.atan2(Math.sin(apart), Math.cos(apart)));
  }
}

/**
 * Reprojection. Each eye's picture hangs where it was rendered, fixed to the patient, so the
 * hologram stays put however the head or the model has moved since.
 */
import * as three from "three";

import { readStamp, STAMP_BITS, STAMP_ROWS, type Eye } from "./protocol";

const RESEND_MS = 400;
const REMEMBERED = 512;

interface Sent {
  id: number;
  at: number;
  eyes: Eye[];
}

export class Screens extends three.Group {
  /** From sending a pose to its first frame, lately. */
  delayMs = 0;
  frameAt = 0;
  private readonly canvas = document.createElement("canvas");
  private readonly strip = Object.assign(document.createElement("canvas"), {
    width: STAMP_BITS,
    height: 1,
  });
  private readonly quads = [0, 1].map((eye) => this.quad(eye));
  private texture = new three.CanvasTexture(this.canvas);
  private readonly sent = new Map<number, Sent>();
  private latest?: Sent & { key: string };
  private shownId = -1;
  private nextId = 0;

  constructor(private readonly centre: three.Vector3) {
    super();
    this.forget();
  }

  /** After a change of patient or connection: no earlier picture may be shown any more. */
  forget(): void {
    this.sent.clear();
    this.latest = undefined;
    this.visible = false;
    this.frameAt = performance.now();
  }

  /** Since the oldest pose that no frame has yet caught up with. */
  get waitedMs(): number {
    const oldest =
      this.sent.get((this.shownId + 1) & 0xffff) ??
      (this.shownId === this.latest?.id ? undefined : { at: 0 });
    return oldest ? performance.now() - oldest.at : 0;
  }

  /** The pose to send, if these eyes differ from the last or it may have been lost. */
  poseFor(eyes: Eye[], size: [number, number]) {
    const at = performance.now();
    const key = JSON.stringify([eyes, size]);
    if (this.latest?.key !== key) {
      this.latest = { id: this.nextId++, at, eyes, key };
      this.sent.set(this.latest.id & 0xffff, { ...this.latest });
      this.sent.delete((this.latest.id - REMEMBERED) & 0xffff);
    } else if (this.shownId === this.latest.id || at - this.latest.at < RESEND_MS) return undefined;
    this.latest.at = at;
    return { type: "pose" as const, id: this.latest.id, size, eyes };
  }

  /** Whether the frame was of a known pose, and is now shown. */
  show(picture: VideoFrame): boolean {
    const { displayWidth: width, displayHeight: height } = picture;
    const stripContext = this.strip.getContext("2d") as CanvasRenderingContext2D;
    stripContext.drawImage(picture, 0, height - STAMP_ROWS / 2, width, 1, 0, 0, STAMP_BITS, 1);
    const { data } = stripContext.getImageData(0, 0, STAMP_BITS, 1);
    const id = readStamp(
      Array.from({ length: STAMP_BITS }, (_, bit) => (data[4 * bit + 1] ?? 0) > 127),
    );
    const pose = this.sent.get(id ?? -1);
    if (!pose) return false;

    this.frameAt = performance.now();
    if (pose.id !== this.shownId) {
      this.delayMs += (this.frameAt - pose.at - this.delayMs) / (this.delayMs ? 4 : 1);
      performance.measure("pose to frame", { start: pose.at, end: this.frameAt });
      performance.clearMeasures("pose to frame"); // Observers have it, and the list would only grow.
    }
    this.shownId = pose.id;
    if (this.canvas.width !== width || this.canvas.height !== height - STAMP_ROWS) {
      Object.assign(this.canvas, { width, height: height - STAMP_ROWS });
      this.texture.dispose();
      this.texture = new three.CanvasTexture(this.canvas);
      Object.assign(this.texture, {
        colorSpace: three.SRGBColorSpace,
        generateMipmaps: false,
        minFilter: three.LinearFilter,
      });
    }
    this.canvas.getContext("2d", { alpha: false })?.drawImage(picture, 0, 0);
    this.texture.needsUpdate = true;
    this.quads.forEach((quad, index) => this.hang(quad, index, pose.eyes));
    this.visible = true;
    return true;
  }

  /** A picture that is out of date must not pass for a live one. */
  dim(stalled: boolean): void {
    for (const { material } of this.quads) material.color.set(stalled ? 0x803030 : 0xffffff);
  }

  private quad(eye: number) {
    const material = new three.MeshBasicMaterial({
      blending: three.CustomBlending,
      blendSrc: three.OneFactor,
      blendDst: three.OneMinusSrcAlphaFactor,
      depthTest: false,
      side: three.DoubleSide,
    });
    // Video has no alpha. Black becomes clear, as it is anyway on a see-through display.
    material.onBeforeCompile = (shader) => {
      const keyed =
        "gl_FragColor.a = min(4.0 * max(gl_FragColor.r, max(gl_FragColor.g, gl_FragColor.b)), 1.0);";
      shader.fragmentShader = shader.fragmentShader.replace("#include <dithering_fragment>", keyed);
    };
    const quad = new three.Mesh(new three.PlaneGeometry(), material);
    // three.js shows layer 1 to the left eye only, and layer 2 to the right.
    quad.layers.set(eye + 1);
    Object.assign(quad, { matrixAutoUpdate: false, frustumCulled: false, renderOrder: -1 });
    this.add(quad);
    return quad;
  }

  private hang(quad: (typeof this.quads)[number], index: number, eyes: Eye[]) {
    const eye = eyes[index];
    quad.visible = Boolean(eye);
    if (!eye) return;
    const [left, right, bottom, top] = eye.tangents;
    quad.matrix.fromArray(eye.to_patient);
    const depth = Math.max(-this.centre.clone().applyMatrix4(quad.matrix.clone().invert()).z, 300);
    const middle = new three.Vector3((left + right) / 2, (bottom + top) / 2, -1).multiplyScalar(
      depth,
    );
    const size = new three.Vector3(right - left, top - bottom, 1).multiplyScalar(depth);
    quad.matrix.multiply(new three.Matrix4().compose(middle, new three.Quaternion(), size));
    const [from, to] = [index / eyes.length, (index + 1) / eyes.length];
    const corners = quad.geometry.getAttribute("uv") as three.BufferAttribute;
    corners.set([from, 1, to, 1, from, 0, to, 0]).needsUpdate = true;
    if (!quad.material.map) quad.material.needsUpdate = true;
    quad.material.map = this.texture;
  }
}

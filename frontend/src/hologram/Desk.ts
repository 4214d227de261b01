/** The hologram on a flat screen, by mouse or touch. */
import * as three from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

import type { World } from "./World";

export class Desk {
  private readonly controls;
  private readonly stopped = new AbortController();
  private readonly size = new three.Vector2();
  private framed?: string;

  constructor(private readonly world: World) {
    const { camera, renderer, session } = world;
    const canvas = renderer.domElement;
    camera.position.set(0, 0, 1);
    this.controls = new OrbitControls(camera, canvas);
    this.controls.maxDistance = 20;
    this.controls.listenToKeyEvents(canvas);
    this.controls.addEventListener("change", () => (world.needsDrawing = true));
    this.controls.addEventListener("start", () => session.set({ following: false }));

    const rayOf = ({ offsetX, offsetY }: MouseEvent) => {
      const caster = new three.Raycaster();
      caster.setFromCamera(
        new three.Vector2(
          (2 * offsetX) / canvas.clientWidth - 1,
          1 - (2 * offsetY) / canvas.clientHeight,
        ),
        camera,
      );
      return caster.ray;
    };
    canvas.addEventListener(
      "pointermove",
      (event) => (world.pointer = event.buttons ? undefined : rayOf(event)),
      this.stopped,
    );
    canvas.addEventListener("pointerleave", () => (world.pointer = undefined), this.stopped);
    canvas.addEventListener(
      "click",
      (event) => session.snapshot.marking && world.mark(rayOf(event)),
      this.stopped,
    );
    canvas.addEventListener(
      "dblclick",
      (event) => session.snapshot.locked || world.mark(rayOf(event)),
      this.stopped,
    );
  }

  dispose(): void {
    this.stopped.abort();
    this.controls.dispose();
  }

  /** After a headset has had the camera and the canvas. */
  resume(): void {
    this.framed = undefined;
    this.size.set(0, 0);
  }

  tick(): void {
    const { world, controls } = this;
    const { camera, renderer, session } = world;
    const { clientWidth: width, clientHeight: height } = renderer.domElement;
    if (!width || !height) return;
    if (this.size.x !== width || this.size.y !== height) {
      this.size.set(width, height);
      renderer.setDrawingBufferSize(width, height, devicePixelRatio);
      Object.assign(camera, { aspect: width / height, fov: 30 }).updateProjectionMatrix();
      world.needsDrawing = true;
    }
    controls.enabled = !session.snapshot.locked;
    this.frameNewSubject();
    const head = world.followedHead();
    if (head) {
      head.decompose(camera.position, camera.quaternion, new three.Vector3());
      world.needsDrawing = true;
    }
    camera.updateMatrixWorld();
    world.tick([camera], camera.matrixWorld, height * devicePixelRatio);
  }

  private frameNewSubject() {
    const { camera, model, session } = this.world;
    const subject = session.snapshot.state?.subject;
    if (!subject || subject.series === this.framed) return;
    this.framed = subject.series;
    const [wide, deep, high] = subject.size_mm.map((mm) => (model.scale.x * mm) / 1000) as [
      number,
      number,
      number,
    ];
    const distance = 2.1 * Math.max(high + 0.07, (wide + 0.06) / camera.aspect) + deep / 4;
    this.controls.target.copy(model.position);
    camera.position.copy(model.position).add(new three.Vector3(0, 0, distance));
    this.controls.update();
  }
}

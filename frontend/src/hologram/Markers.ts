/** Marks, people's pointers and the sides of the body, drawn in the patient's space. */
import * as three from "three";

import type { Schema } from "../api/client";
import type { Point, State } from "./protocol";

const MARK = "#39ff88";
const POINTERS = ["#ff6bd6", "#6be3ff", "#fff06b", "#b48cff"];
const SIDES: [string, Point][] = [
  ["R", [1, 0, 0]],
  ["L", [-1, 0, 0]],
  ["Head", [0, 0, 1]],
];

/** A dot at its exact place, with a text beside it. */
function marker(text: string, colour: string, dot: boolean): three.Sprite {
  const canvas = Object.assign(document.createElement("canvas"), { width: 512, height: 64 });
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  Object.assign(context, {
    fillStyle: colour,
    font: "600 40px 'Inter Variable', sans-serif",
    textBaseline: "middle",
    lineWidth: 6,
  });
  context.textAlign = dot ? "left" : "center";
  context.strokeText(text, dot ? 282 : 256, 32, 226);
  context.fillText(text, dot ? 282 : 256, 32, 226);
  if (dot) context.arc(256, 32, 15, 0, 2 * Math.PI);
  context.stroke();
  context.fill();
  const map = Object.assign(new three.CanvasTexture(canvas), { colorSpace: three.SRGBColorSpace });
  const sprite = new three.Sprite(new three.SpriteMaterial({ map, depthTest: false }));
  sprite.scale.set(144, 18, 1);
  return sprite;
}

export class Markers extends three.Group {
  private readonly sprites = new Map<string, three.Sprite>();

  update({ subject, marks, members, you }: State, peers: Schema<"Presences">["peers"]): void {
    const stale = new Set(this.sprites.keys());
    const place = (text: string, colour: string, point: three.Vector3, dot = true) => {
      const key = `${colour} ${text}`;
      const sprite = this.sprites.get(key) ?? marker(text, colour, dot);
      this.sprites.set(key, sprite);
      this.add(sprite);
      sprite.position.copy(point);
      stale.delete(key);
    };
    if (subject) {
      marks.forEach((mark, index) =>
        place(`${index + 1}`, MARK, new three.Vector3(...mark.point_ras_mm)),
      );
      members.forEach(({ id, name }, index) => {
        const point = peers[id]?.pointing_at;
        if (point)
          place(
            id === you ? "" : name,
            POINTERS[index % POINTERS.length] ?? MARK,
            new three.Vector3(...point),
          );
      });
      for (const [text, side] of subject.oriented ? SIDES : []) {
        const offset = new three.Vector3(...side).multiply(
          new three.Vector3(...subject.size_mm).multiplyScalar(0.5).addScalar(28),
        );
        place(text, "#8a97a6", offset.add(new three.Vector3(...subject.centre_ras_mm)), false);
      }
    }
    for (const key of stale) {
      const sprite = this.sprites.get(key)?.removeFromParent();
      sprite?.material.map?.dispose();
      sprite?.material.dispose();
      this.sprites.delete(key);
    }
  }
}

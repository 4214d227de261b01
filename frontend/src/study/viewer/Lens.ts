import type { Section } from "./Section";
import type { Vec } from "./vectors";

export type Pixel = [number, number];

/** A section as it lies on the screen, with `centre` in the middle of a pane. */
export class Lens {
  /** Pixels to a voxel, across and down. */
  readonly scale: Pixel;
  readonly corner: Pixel;

  constructor(
    readonly section: Section,
    readonly size: Pixel,
    readonly pixelsPerMm: number,
    centre: Vec,
  ) {
    const [u, v] = section.fromWorld(centre);
    this.scale = [section.mm[0] * pixelsPerMm, section.mm[1] * pixelsPerMm];
    this.corner = [size[0] / 2 - u * this.scale[0], size[1] / 2 - v * this.scale[1]];
  }

  /** From the section's picture to the pane, for CSS and SVG alike. */
  get transform(): string {
    return `matrix(${this.scale[0]},0,0,${this.scale[1]},${this.corner.join()})`;
  }

  toPixel(world: Vec): Pixel {
    const [u, v] = this.section.fromWorld(world);
    return [this.corner[0] + u * this.scale[0], this.corner[1] + v * this.scale[1]];
  }

  toWorld([x, y]: Pixel): Vec {
    const { corner, scale } = this;
    return this.section.toWorld((x - corner[0]) / scale[0], (y - corner[1]) / scale[1]);
  }
}

/** One segmentation drawn over a stage. */
import type { Types } from "@cornerstonejs/core";
import { Enums, segmentation } from "@cornerstonejs/tools";

import type { Stage } from "./Stage";
import { discardVolume } from "./volumes";

const type = Enums.SegmentationRepresentations.Labelmap;

export class Overlay {
  constructor(
    private readonly stage: Stage,
    private readonly labels: Types.IImageVolume,
    private readonly colours: number[][],
  ) {
    const segmentationId = labels.volumeId;
    const segments = Object.fromEntries(colours.map((_, index) => [index + 1, { active: false }]));
    segmentation.addSegmentations([
      {
        segmentationId,
        representation: { type, data: { volumeId: segmentationId } },
        config: { segments },
      },
    ]);
    const colorLUTOrIndex = [
      [0, 0, 0, 0],
      ...colours.map((rgb) => [...rgb, 255]),
    ] as Types.ColorLUT;
    segmentation.config.style.setStyle(
      { type, segmentationId },
      { fillAlpha: 0.45, outlineWidth: 1, activeSegmentOutlineWidthDelta: 0 },
    );
    // The organ is large, and its tissue must stay readable.
    segmentation.config.style.setStyle(
      { type, segmentationId, segmentIndex: 1 },
      { fillAlpha: 0.1, outlineWidth: 2 },
    );
    for (const viewportId of stage.viewportIds) {
      segmentation.addLabelmapRepresentationToViewport(viewportId, [
        { segmentationId, config: { colorLUTOrIndex } },
      ]);
    }
  }

  /** The middle of the labelled region. */
  centre(): Types.Point3 {
    const [columns, rows, slices] = this.labels.dimensions;
    const sum: Types.Point3 = [0, 0, 0];
    let count = 0;
    for (let k = 0; k < slices; k += 2)
      for (let j = 0; j < rows; j += 8)
        for (let i = 0; i < columns; i += 8) {
          if (!this.labels.voxelManager?.getAtIJK(i, j, k)) continue;
          sum[0] += i;
          sum[1] += j;
          sum[2] += k;
          count++;
        }
    const index = count ? sum.map((total) => total / count) : [columns / 2, rows / 2, slices / 2];
    return this.labels.imageData?.indexToWorld(index as Types.Point3) as Types.Point3;
  }

  hide(hidden: (label: number) => boolean): void {
    const specifier = { segmentationId: this.labels.volumeId, type };
    for (const viewportId of this.stage.viewportIds) {
      this.colours.forEach((_, index) =>
        segmentation.config.visibility.setSegmentIndexVisibility(
          viewportId,
          specifier,
          index + 1,
          !hidden(index + 1),
        ),
      );
    }
  }

  remove(): void {
    segmentation.removeSegmentation(this.labels.volumeId);
    discardVolume(this.labels);
    if (!this.stage.closed) this.stage.render();
  }
}

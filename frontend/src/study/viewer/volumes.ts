/** A series and its labels as Cornerstone volumes. */
import { cache, imageLoader, volumeLoader, type Types } from "@cornerstonejs/core";

import type { Schema } from "../../api/client";
import type { Series } from "../series";

type Display = Schema<"Display">;

const SCHEME = "viscera";
const PARALLEL = 3;
let made = 0;

// Cornerstone asks a loader even for the slices of a volume that is already in its cache.
imageLoader.registerImageLoader(SCHEME, (id) => ({
  promise: Promise.resolve(cache.getImage(id) as Types.IImage),
}));

async function fetchBytes(url: string, signal: AbortSignal): Promise<Uint8Array<ArrayBuffer>> {
  const response = await fetch(url, { signal });
  if (!response.ok) throw new Error(`The server answered with error ${response.status}.`);
  return new Uint8Array(await response.arrayBuffer());
}

function createVolume(display: Display, scalarData: Types.PixelDataTypedArray) {
  const [columns, rows] = display.dimensions;
  const direction = display.directions.flat() as Types.Mat3;
  const metadata = {
    FrameOfReferenceUID: SCHEME,
    Modality: display.hounsfield ? "CT" : "MR",
    PhotometricInterpretation: "MONOCHROME2",
    ImageOrientationPatient: direction.slice(0, 6),
    PixelSpacing: [display.spacing_mm[1], display.spacing_mm[0]],
    Columns: columns,
    Rows: rows,
    voiLut: [{ windowCenter: 0, windowWidth: 400 }],
  } as Types.Metadata;
  return volumeLoader.createLocalVolume(`${SCHEME}:${++made}`, {
    metadata,
    scalarData,
    direction,
    dimensions: display.dimensions,
    spacing: display.spacing_mm,
    origin: display.origin_mm,
  });
}

export function discardVolume(volume: Types.IImageVolume): void {
  const { imageIds, volumeId } = volume;
  if (cache.getVolume(volumeId)) cache.removeVolumeLoadObject(volumeId);
  for (const id of imageIds)
    if (cache.getImage(id)) cache.removeImageLoadObject(id, { force: true });
}

/** An empty volume at once, which `fill` completes from the middle outwards. */
export function streamedScan({ id, revision, display }: Series) {
  const [columns, rows, slices] = display.dimensions;
  const voxels = new (display.dtype === "int16" ? Int16Array : Float32Array)(
    columns * rows * slices,
  );
  voxels.fill(Math.min(display.usual_range[0], display.hounsfield ? -1024 : 0));
  const volume = createVolume(display, voxels);
  const count = Math.ceil(slices / display.slab_slices);
  const arrived = new Set<number>();

  async function fill(signal: AbortSignal, onSlab: (fraction: number) => void) {
    const middle = slices / 2 / display.slab_slices - 0.5;
    const order = [...Array(count).keys()].sort(
      (a, b) => Math.abs(a - middle) - Math.abs(b - middle),
    );
    const waiting = order.values();
    const lane = async () => {
      for (const slab of waiting) {
        const bytes = await fetchBytes(`/api/series/${id}/slabs/${revision}/${slab}/`, signal);
        const first = slab * display.slab_slices;
        new Uint8Array(voxels.buffer).set(bytes, first * columns * rows * voxels.BYTES_PER_ELEMENT);
        for (let k = first; k < Math.min(first + display.slab_slices, slices); k++) {
          volume.vtkOpenGLTexture.setUpdatedFrame(k);
        }
        volume.modified();
        onSlab(arrived.add(slab).size / count);
      }
    };
    await Promise.all(Array.from({ length: PARALLEL }, lane));
  }

  /** Undefined outside the scan, and where it has not yet arrived. */
  function valueAt(world: Types.Point3): number | undefined {
    const [i = -1, j = -1, k = -1] = [...(volume.imageData?.worldToIndex(world) ?? [])].map(
      Math.round,
    );
    const inside = i >= 0 && i < columns && j >= 0 && j < rows && k < slices;
    return inside && arrived.has(Math.floor(k / display.slab_slices))
      ? voxels[(k * rows + j) * columns + i]
      : undefined;
  }

  return { volume, fill, valueAt };
}

export async function loadLabels(versionId: string, display: Display, signal: AbortSignal) {
  return createVolume(
    display,
    await fetchBytes(`/api/segmentations/${versionId}/overlay/`, signal),
  );
}

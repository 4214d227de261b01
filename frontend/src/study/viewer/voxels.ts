import { ApiError, describe } from "../../api/client";

export async function fetchVoxels(url: string, signal: AbortSignal): Promise<ArrayBuffer> {
  const response = await fetch(url, { signal });
  if (!response.ok) throw new ApiError(describe(null, response.status), response.status);
  return response.arrayBuffer();
}

/** Views of some voxels, one for each axial slice. */
export function asSlices<Voxels extends Int16Array | Float32Array | Uint8Array>(
  voxels: Voxels,
  [columns, rows]: [number, number, number],
): Voxels[] {
  const area = columns * rows;
  return Array.from(
    { length: voxels.length / area },
    (_, k) => voxels.subarray(k * area, (k + 1) * area) as Voxels,
  );
}

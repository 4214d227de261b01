import { useLayoutEffect, useMemo, useRef } from "react";

import { useStore } from "../Store";
import type { Lens } from "./Lens";
import type { Scan } from "./Scan";
import classes from "./viewer.module.css";

interface Props {
  scan: Scan;
  lens: Lens;
  slabMm: number;
  inverted: boolean;
}

/** A slice at one pixel a voxel. The browser scales it, so zooming and panning draw nothing. */
export function Greys({ scan, lens: { section, transform }, slabMm, inverted }: Props) {
  const { slices, window } = useStore(scan, "slices", "window");
  const { width, height, plane, slice } = section;
  const canvas = useRef<HTMLCanvasElement>(null);
  // An axial slice is drawn again only when one that it shows has come.
  const reach = plane === "axial" ? section.reach(slabMm) : Infinity;
  const arrived = slices.filter((values, k) => values && Math.abs(k - slice) <= reach).length;
  const values = useMemo(() => {
    if (!arrived) return new Float32Array();
    return section.read(
      scan.state.slices,
      new Float32Array(width * height).fill(-Infinity),
      slabMm,
    );
  }, [section, scan, arrived, width, height, slabMm]);
  useLayoutEffect(() => {
    const image = new ImageData(width, height);
    const pixels = new Uint32Array(image.data.buffer);
    const [lower, gain] = [window.lower, 255 / (window.upper - window.lower || 1)];
    const opaque = inverted ? 0xffffffff : 0xff000000;
    for (let at = 0; at < values.length; at++) {
      const value = values[at] as number;
      const grey = Math.min(Math.max((value - lower) * gain + 0.5, 0), 255) | 0;
      if (value > -Infinity) pixels[at] = opaque ^ (grey * 0x010101);
    }
    canvas.current?.getContext("2d", { willReadFrequently: true })?.putImageData(image, 0, 0);
  }, [values, width, height, window, inverted]);
  return (
    <canvas
      ref={canvas}
      className={classes.greys}
      width={width}
      height={height}
      style={{ transform }}
      data-drawn={plane === "axial" ? Boolean(slices[slice]) : undefined}
    />
  );
}

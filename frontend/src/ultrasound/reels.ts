/** Frames from a reel, a file of JPEGs end to end, fetched a few at a time as they are needed. */
import { useEffect, useMemo, useState } from "react";

import { complain } from "../api/queries";

const PACK = 12;
const KEPT_PACKS = 60;

class Reel {
  private packs = new Map<number, Promise<Blob>>();

  constructor(
    private url: string,
    private starts: number[],
  ) {}

  async picture(index: number): Promise<ImageBitmap> {
    const number = Math.floor(index / PACK);
    const pack = this.pack(number);
    if ((number + 1) * PACK < this.starts.length - 1) this.pack(number + 1).catch(() => undefined);
    const [start, end] = [index, index + 1].map((at) => this.start(at) - this.start(number * PACK));
    return createImageBitmap((await pack).slice(start, end));
  }

  private start(index: number) {
    return this.starts[Math.min(index, this.starts.length - 1)] ?? 0;
  }

  private pack(number: number): Promise<Blob> {
    const pack = this.packs.get(number) ?? this.fetch(number);
    // A map keeps the order of insertion, so the first is the one unused for longest.
    this.packs.delete(number);
    this.packs.set(number, pack);
    for (const old of [...this.packs.keys()].slice(0, -KEPT_PACKS)) this.packs.delete(old);
    return pack;
  }

  private async fetch(number: number): Promise<Blob> {
    const Range = `bytes=${this.start(number * PACK)}-${this.start((number + 1) * PACK) - 1}`;
    try {
      const response = await fetch(this.url, { headers: { Range } });
      if (response.status !== 206) throw new Error(`error ${response.status}`);
      return await response.blob();
    } catch (cause) {
      this.packs.delete(number);
      throw new Error("The frames could not be loaded. Check the connection.", { cause });
    }
  }
}

export interface Shown {
  index: number;
  picture: ImageBitmap;
}

/** The newest frame to have arrived. What is drawn on it must go by its `index`. */
export function useFrame(url: string, starts: number[], index: number): Shown | undefined {
  const reel = useMemo(() => new Reel(url, starts), [url, starts]);
  const [shown, show] = useState<Shown>();
  useEffect(() => {
    let wanted = true;
    reel
      .picture(index)
      .then((picture) => (wanted ? show({ index, picture }) : picture.close()))
      .catch((error: Error) => wanted && complain(error));
    return () => void (wanted = false);
  }, [reel, index]);
  return shown;
}

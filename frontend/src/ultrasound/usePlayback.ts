import { useEffect, useEffectEvent, useState } from "react";

/** Loops at the recorded speed, and skips frames rather than fall behind. */
export function usePlayback(times_s: number[]) {
  const [frame, setFrame] = useState(0);
  const [playing, setPlaying] = useState(false);
  const count = times_s.length;
  const current_s = useEffectEvent(() => times_s[frame] ?? 0);

  useEffect(() => {
    if (!playing || count < 2) return;
    const length_s = ((times_s.at(-1) ?? 0) * count) / (count - 1);
    const start_s = performance.now() / 1000 - current_s();
    let request = requestAnimationFrame(function tick() {
      const now_s = (performance.now() / 1000 - start_s) % length_s;
      setFrame(
        Math.max(
          times_s.findLastIndex((time_s) => time_s <= now_s),
          0,
        ),
      );
      request = requestAnimationFrame(tick);
    });
    return () => cancelAnimationFrame(request);
  }, [playing, times_s, count]);

  function goTo(wanted: number) {
    setPlaying(false);
    setFrame((wanted + count) % count);
  }
  return { frame, playing, goTo, toggle: () => setPlaying(!playing) };
}

export type Playback = ReturnType<typeof usePlayback>;

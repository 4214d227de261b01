import { ActionIcon, Group, Slider, Text } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { IconPlayerPause, IconPlayerPlay } from "@tabler/icons-react";

import type { Playback } from "./usePlayback";

interface Props {
  playback: Playback;
  times_s: number[];
  locked: boolean;
}

export function Transport({ playback: { frame, playing, goTo, toggle }, times_s, locked }: Props) {
  const step = (by: number) => (event: KeyboardEvent) => {
    const onSlider = event.target instanceof Element && event.target.role === "slider";
    if (!locked && !onSlider) goTo(frame + by);
  };
  useHotkeys([
    ["K", () => locked || toggle()],
    ["ArrowLeft", step(-1)],
    ["ArrowRight", step(1)],
  ]);
  return (
    <Group px="sm" py={6} gap="sm" bg="dark.7" wrap="nowrap">
      <ActionIcon
        size="lg"
        variant="light"
        aria-label={playing ? "Pause" : "Play"}
        title="Play or pause (K). The arrow keys step."
        disabled={locked}
        onClick={toggle}
      >
        {playing ? <IconPlayerPause size={19} /> : <IconPlayerPlay size={19} />}
      </ActionIcon>
      <Slider
        flex={1}
        size="sm"
        thumbLabel="Frame"
        label={null}
        max={times_s.length - 1}
        value={frame}
        disabled={locked}
        onChange={goTo}
      />
      <Text size="sm" c="dimmed" ta="right" miw={110}>
        {frame + 1} / {times_s.length} · {times_s[frame]?.toFixed(2)} s
      </Text>
    </Group>
  );
}

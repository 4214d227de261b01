import { Button, ColorSwatch, Group, Switch, Text } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { useState, type ReactNode } from "react";

import type { Schema } from "../api/client";
import { capitalised } from "../shell/format";
import { LandmarkMark, Outlines, RulerMark, STRUCTURES, type Ruler } from "./marks";
import { useFrame } from "./reels";
import { Screen, type Pixel } from "./Screen";
import { Transport } from "./Transport";
import classes from "./ultrasound.module.css";
import type { Landmarks } from "./useLandmarks";
import type { Playback } from "./usePlayback";

export type Drawn = Schema<"Drawing"> & { placement: string };

interface Props {
  clip: Schema<"Clip">;
  timeline: Schema<"Timeline">;
  playback: Playback;
  landmarks: Landmarks;
  drawn?: Drawn;
  /** The CT to click landmarks in. */
  children?: ReactNode;
}

export function Player({ clip, timeline, playback, landmarks, drawn, children }: Props) {
  const [cleaned, setCleaned] = useState(false);
  const [outlined, setOutlined] = useState(true);
  const [rulers, setRulers] = useState<Ruler[]>([]);
  useHotkeys([
    ["C", () => setCleaned(!cleaned)],
    ["L", () => setOutlined(!outlined)],
    ["Escape", () => setRulers([])],
  ]);
  const rendition = cleaned ? "cleaned" : "original";
  const shown = useFrame(
    `/api/clips/${clip.id}/reels/${rendition}/`,
    timeline[rendition],
    playback.frame,
  );
  const frame = shown?.index ?? 0;
  const placed = drawn?.frames.find(({ number }) => number === frame);

  function press(pixel: Pixel) {
    playback.goTo(frame);
    if (landmarks.pairs) landmarks.add({ frame, pixel });
    else setRulers([...rulers, { frame, ends: [pixel, pixel] }]);
  }
  const drag = (to: Pixel) =>
    setRulers((now) =>
      now.map((each) => (each === now.at(-1) ? { frame, ends: [each.ends[0], to] } : each)),
    );

  return (
    <div className={classes.player}>
      <Group px="sm" py={8} gap="md" mih={44} bg="dark.7" role="toolbar" aria-label="Player">
        <Switch
          label="Clean up"
          title="Clean up (C)"
          checked={cleaned}
          onChange={() => setCleaned(!cleaned)}
        />
        {drawn && (
          <Switch
            label="Outlines"
            title="Outlines (L)"
            checked={outlined}
            onChange={() => setOutlined(!outlined)}
          />
        )}
        {rulers.length > 0 ? (
          <Button size="compact-sm" variant="default" onClick={() => setRulers([])}>
            Clear rulers
          </Button>
        ) : (
          !landmarks.pairs && (
            <Text size="sm" c="dimmed">
              Drag to measure{clip.regions.length ? "" : ". Not calibrated, so in pixels"}
            </Text>
          )
        )}
      </Group>
      <div className={classes.panes}>
        <Screen
          label="Ultrasound"
          size={[clip.width, clip.height]}
          picture={shown?.picture}
          caption={
            timeline.poses[frame] === null && (
              <Text c="yellow.3" size="sm">
                Tracking is invalid on this frame
              </Text>
            )
          }
          frame={shown?.index}
          onPress={press}
          onDrag={landmarks.pairs ? undefined : drag}
        >
          {outlined && placed && <Outlines outlines={placed.outlines} />}
          {rulers.map(
            (ruler, at) =>
              ruler.frame === frame && <RulerMark key={at} ruler={ruler} clip={clip} />,
          )}
          {landmarks.pairs?.map(
            (pair, at) =>
              pair.pixel &&
              pair.frame === frame && <LandmarkMark key={at} at={pair.pixel} number={at + 1} />,
          )}
        </Screen>
        {children}
        {drawn && <MatchingSlice key={drawn.placement} {...{ clip, drawn, playback, outlined }} />}
      </div>
      {drawn && outlined && <Legend drawn={drawn} />}
      {clip.frame_count > 1 && (
        <Transport
          playback={playback}
          times_s={timeline.times_s}
          locked={!clip.tracked_count && Boolean(landmarks.pairs?.some(({ pixel }) => pixel))}
        />
      )}
    </div>
  );
}

function MatchingSlice({
  clip,
  drawn,
  playback,
  outlined,
}: Pick<Props, "clip" | "playback"> & { drawn: Drawn; outlined: boolean }) {
  const at = drawn.frames.findIndex(({ number }) => number === playback.frame);
  const shown = useFrame(
    `/api/placements/${drawn.placement}/slices/`,
    drawn.slices,
    Math.max(at, 0),
  );
  const first = drawn.frames[0]?.number ?? 0;
  if (at < 0)
    return (
      <div className={classes.unplaced}>
        <Text size="sm" c="dimmed">
          {clip.tracked_count
            ? "This frame has no place in the CT."
            : "Without tracking, only the frame with the landmarks is placed."}
        </Text>
        {!clip.tracked_count && (
          <Button size="xs" variant="default" onClick={() => playback.goTo(first)}>
            Go to frame {first + 1}
          </Button>
        )}
      </div>
    );
  const outlines = (outlined && shown && drawn.frames[shown.index]?.outlines) || [];
  return (
    <Screen
      label="Matching CT slice"
      size={[clip.width, clip.height]}
      picture={shown?.picture}
      caption="CT in the same plane"
    >
      <Outlines outlines={outlines.filter(({ origin }) => origin === "ct")} />
    </Screen>
  );
}

function Legend({ drawn }: { drawn: Drawn }) {
  const kinds = new Map(
    drawn.frames
      .flatMap(({ outlines }) => outlines)
      .map(({ origin, label, colour }) => [
        `${capitalised(STRUCTURES[label] ?? "")} in ${origin === "ct" ? "CT" : origin}`,
        colour,
      ]),
  );
  return (
    <Group px="sm" py={4} gap="md" style={{ rowGap: 0 }} bg="black" justify="center">
      {[...kinds].map(([name, colour]) => (
        <Group key={name} gap={6}>
          <ColorSwatch size={10} color={`rgb(${colour.join()})`} />
          <Text size="xs">{name}</Text>
        </Group>
      ))}
    </Group>
  );
}

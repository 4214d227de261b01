import { Alert, CloseButton, Progress } from "@mantine/core";
import { useEffect, type ReactNode } from "react";

import type { Companion, Room } from "../Room";
import { useStore } from "../Store";
import { Pane } from "./Pane";
import { AXES, PLANES } from "./planes";
import classes from "./viewer.module.css";

const CINE_MS = 80;

interface Props {
  room: Room;
  caption: string;
  toolbar: ReactNode;
}

export function Viewer({ room, caption, toolbar }: Props) {
  const { scan, stage } = room;
  const { editor, companions } = useStore(room);
  const { main, alone, playing } = useStore(stage, "main", "alone", "playing");
  const { loaded, error, shown } = useStore(scan, "loaded", "error", "shown");
  const editing = useStore(editor, "ready", "error");

  useEffect(() => {
    if (!playing) return;
    const count = scan.grid.size[AXES[main].through];
    const next = () => stage.showSlice(scan, main, (stage.sliceOf(scan, main) || count) - 1);
    const timer = setInterval(next, CINE_MS);
    return () => clearInterval(timer);
  }, [scan, stage, main, playing]);

  const planes = alone || companions.length ? [main] : PLANES;
  return (
    <div className={classes.viewer}>
      <div>{toolbar}</div>
      <div
        className={classes.planes}
        data-panes={planes === PLANES ? "planes" : 1 + companions.length}
        aria-busy={loaded < 1 || editing?.ready === false}
      >
        {planes
          .filter((plane) => shown || plane === main)
          .map((plane) => (
            <Pane
              key={plane}
              room={room}
              scan={scan}
              labels={editor?.labels}
              plane={plane}
              caption={plane === main && caption}
            />
          ))}
        {companions.map((companion) => (
          <Compared key={companion.scan.series.id} room={room} companion={companion} />
        ))}
        {loaded < 1 && (
          <Progress
            value={100 * loaded}
            size={3}
            radius={0}
            pos="absolute"
            w="100%"
            aria-label="Loading slices"
          />
        )}
        <Incomplete error={error ?? editing?.error} />
      </div>
    </div>
  );
}

function Compared({ room, companion }: { room: Room; companion: Companion }) {
  const { scan, labels, title } = companion;
  const { main } = useStore(room.stage, "main");
  const errors = [useStore(scan, "error").error, useStore(labels)?.error];
  const caption = (
    <>
      {title}
      <CloseButton size="xs" aria-label="Stop comparing" onClick={() => room.dismiss(companion)} />
    </>
  );
  return (
    <>
      <Pane room={room} scan={scan} labels={labels} plane={main} caption={caption} />
      <Incomplete error={errors.find(Boolean)} />
    </>
  );
}

function Incomplete({ error }: { error?: Error }) {
  return (
    error && (
      <Alert color="red.9" variant="filled" title="The images are incomplete" pos="absolute" m="md">
        {error.message} Reload the page.
      </Alert>
    )
  );
}

/** What the camera's and the flight's pages share. */
import { Alert, Button, Text } from "@mantine/core";

import type { Stream, StreamView } from "./Stream";

export function Canvas({ of, label }: { of: HTMLCanvasElement; label: string }) {
  return (
    <div
      role="img"
      aria-label={label}
      style={{ height: "100%" }}
      ref={(holder) => void holder?.append(of)}
    />
  );
}

export function Readout({ stream, view }: { stream: Stream; view: StreamView }) {
  const recording = view.status?.options.recording ?? false;
  if (view.ended) return <Alert color="red">{view.ended}</Alert>;
  return (
    <>
      <Button
        mih={36}
        variant={recording ? "filled" : "default"}
        color={recording ? "red.8" : undefined}
        disabled={!view.status?.ready}
        onClick={() => stream.choose({ recording: !recording })}
      >
        {recording ? "Stop, and keep it in the Studio" : "Record"}
      </Button>
      <Text size="xs" c="dimmed" role="status">
        {!view.status
          ? "Starting…"
          : view.rejoining
            ? "Reconnecting…"
            : `${view.framesPerSecond} frames a second · ${view.delayMs?.toFixed(0) ?? "–"} ms delay · ${view.route}`}
      </Text>
    </>
  );
}

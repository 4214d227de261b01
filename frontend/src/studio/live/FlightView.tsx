import {
  Anchor,
  Button,
  Group,
  NativeSelect,
  SimpleGrid,
  Slider,
  Stack,
  Switch,
  Text,
  Title,
} from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { useEffect, useState, useSyncExternalStore } from "react";
import { Link } from "react-router";

import type { Schema } from "../../api/client";
import { Dialog } from "../../shell/Dialog";
import { Message } from "../../shell/Failure";
import { BeforeAndAfter } from "../BeforeAndAfter";
import classes from "../studio.module.css";
import { useFilters } from "../useFilters";
import { CaptureForm } from "./CaptureForm";
import { Canvas, Readout } from "./controls";
import { steer } from "./steering";
import { Stream } from "./Stream";

type Point = readonly number[];

export function FlightView({ session }: { session: Schema<"Session"> }) {
  const [stream] = useState(() => new Stream(session.id));
  const view = useSyncExternalStore(stream.subscribe, () => stream.view);
  const { status, position } = view;
  const filters = useFilters(session.team, ["translation", "video-translation"]);
  const [chosen, choose] = useState("");
  const [real, setReal] = useState(false);
  const [cruising, setCruising] = useState(false);
  const [picked, setPicked] = useState(false);
  const model = chosen || filters[0]?.value;
  const go = (alongMm: number) => stream.say({ type: "go", along_mm: alongMm });
  const rejoin = () => go(position?.along_mm ?? 0);
  const cruise = () => (rejoin(), setCruising(!cruising));

  useEffect(() => stream.choose({ model: (real && model) || null }), [stream, real, model]);
  useEffect(() => steer(stream, cruising), [stream, cruising]);
  useHotkeys(
    [
      ["p", cruise],
      ["r", () => setReal(!real)],
      ["Escape", rejoin],
    ],
    ["SELECT", "TEXTAREA"],
  );

  const chart = (
    name: Schema<"Click">["chart"],
    picture: string,
    at?: Point,
    lines: Point[][] = [],
  ) => (
    <div
      key={name}
      className={classes.chart}
      onClick={({ currentTarget, clientX, clientY }) => {
        const { left, top, width, height } = currentTarget.getBoundingClientRect();
        const share = (value: number) => Math.min(Math.max(value, 0), 1);
        stream.say({
          type: "click",
          chart: name,
          x: share((clientX - left) / width),
          y: share((clientY - top) / height),
        });
        setPicked(true);
      }}
    >
      <img src={picture} alt={name === "map" ? "Map of the gas" : `The ${name} slice`} />
      <svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden>
        {lines.map((line, number) => (
          <polyline key={number} points={line.join(" ")} strokeWidth={1.5} />
        ))}
        {at && (
          <polyline
            points={`${at.join()} ${at.join()}`}
            stroke="orange"
            strokeWidth={name === "map" ? 11 : 7}
          />
        )}
      </svg>
    </div>
  );

  const course = status?.course;
  return (
    <div className={classes.simulator}>
      {status?.ready ? (
        <BeforeAndAfter
          layout="Result"
          synthetic
          after={<Canvas of={stream.after} label="The endoscope's view" />}
        />
      ) : (
        <Message title={status?.problem ? "Nothing to fly through" : "Finding the lumen…"}>
          {status?.problem}
        </Message>
      )}
      <Stack component="aside" gap="xs" className={classes.panel}>
        <Title order={1} size="h5">
          <Anchor component={Link} to={`/studies/${session.study}`} inherit>
            {session.patient}
          </Anchor>
        </Title>
        {course && <div>{chart("map", course.map, position?.on_map, course.stretches)}</div>}
        {position && course && (
          <>
            <SimpleGrid cols={3} spacing={4}>
              {Object.entries(position.slices).map(([name, { picture, at }]) =>
                chart(name as "axial", picture, at),
              )}
            </SimpleGrid>
            <Slider
              thumbLabel="Along the path"
              label={null}
              max={course.length_mm}
              value={position.along_mm}
              onChange={go}
            />
            <Text
              size="xs"
              c={position.touching ? "orange.3" : "dimmed"}
              data-along={position.along_mm.toFixed(0)}
            >
              {(position.along_mm / 10).toFixed(0)} of {(course.length_mm / 10).toFixed(0)} cm ·{" "}
              {position.touching
                ? "against the wall"
                : position.on_path
                  ? "on the path"
                  : "steering freely"}
            </Text>
            <Group grow gap="xs">
              <Button onClick={cruise}>{cruising ? "Stop" : "Fly the path"}</Button>
              <Switch label="Realism" checked={real} onChange={() => setReal(!real)} />
            </Group>
            <Text size="xs" c="dimmed">
              W and S advance and withdraw, arrows turn, A and D roll; or use a gamepad's sticks.
              Esc rejoins the path, P flies it, R switches realism. Click other gas on the map or a
              slice to enter that organ.
            </Text>
            <Group gap="xs" wrap="nowrap">
              <NativeSelect
                aria-label="Model"
                size="xs"
                flex={1}
                data={filters}
                value={model}
                onChange={({ target }) => choose(target.value)}
              />
              <NativeSelect
                aria-label="Pixels"
                size="xs"
                data={["256", "384", "512", "768"]}
                onChange={({ target }) => stream.choose({ size: [+target.value, +target.value] })}
              />
            </Group>
            <Dialog label="Capture as a dataset" variant="default" mih={36}>
              {() => (
                <CaptureForm session={session} point={picked ? position.point_ras_mm : undefined} />
              )}
            </Dialog>
          </>
        )}
        <Readout stream={stream} view={view} />
      </Stack>
    </div>
  );
}

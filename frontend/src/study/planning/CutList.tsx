import { Button, CloseButton, Group, Menu, NativeSelect, Slider, Text } from "@mantine/core";

import type { Room } from "../Room";
import { useStore } from "../Store";
import { dot, minus, plus, scaled, unit } from "../viewer/vectors";
import type { Planner } from "./Planner";

const USUAL_MARGIN_MM = 10;
const WIDEST_MARGIN_MM = 30;
const TRAVEL_MM = 150;

/** Each plane and margin, with controls that need no pointer. */
export function CutList({ room, planner }: { room: Room; planner: Planner }) {
  const { planes, margins } = useStore(planner, "cuts").cuts;
  const { lesions, centre_ras_mm: organ } = planner.version.report;
  const pieces = Math.max(planes.length, ...planes.map(({ piece }) => piece));
  const free = lesions.filter(({ number }) => !margins.some(({ lesion }) => lesion === number));
  return (
    <>
      {planes.map(({ point_ras_mm: point, normal, piece }, at) => {
        const name = `Plane ${at + 1}`;
        const offset = dot(minus(point, organ ?? room.scan.grid.centre), unit(normal));
        const move = (mm: number) =>
          planner.changePlane(at, { point_ras_mm: plus(point, unit(normal), mm - offset) });
        return (
          <Group key={at} gap={6} wrap="nowrap">
            <Text size="xs" w={50}>
              {name}
            </Text>
            <Slider
              flex={1}
              size="sm"
              thumbLabel={`${name} position`}
              label={null}
              min={-TRAVEL_MM}
              max={TRAVEL_MM}
              value={Math.round(offset)}
              onChange={move}
            />
            {pieces > 1 && (
              <NativeSelect
                size="xs"
                aria-label={`${name} bounds`}
                title="Planes of one piece bound it together, like a wedge"
                value={piece}
                data={Array.from({ length: pieces }, (_, n) => ({
                  value: `${n + 1}`,
                  label: `Piece ${n + 1}`,
                }))}
                onChange={(event) => planner.changePlane(at, { piece: Number(event.target.value) })}
              />
            )}
            <Button
              size="compact-xs"
              variant="default"
              title="Remove the other side"
              onClick={() => planner.changePlane(at, { normal: scaled(normal, -1) })}
            >
              Flip
            </Button>
            <CloseButton
              size="sm"
              aria-label={`Remove plane ${at + 1}`}
              onClick={() => planner.change({ planes: planes.toSpliced(at, 1) })}
            />
          </Group>
        );
      })}
      {margins.map(({ lesion, mm }, at) => (
        <Group key={lesion} gap={6} wrap="nowrap">
          <Text size="xs" w={50}>
            Lesion {lesion}
          </Text>
          <Slider
            flex={1}
            size="sm"
            thumbLabel={`Margin around lesion ${lesion}`}
            label={null}
            max={WIDEST_MARGIN_MM}
            value={mm}
            onChange={(mm) => planner.change({ margins: margins.with(at, { lesion, mm }) })}
          />
          <Text size="xs" w={42} ta="right">
            {mm} mm
          </Text>
          <CloseButton
            size="sm"
            aria-label={`Remove the margin around lesion ${lesion}`}
            onClick={() => planner.change({ margins: margins.toSpliced(at, 1) })}
          />
        </Group>
      ))}
      <Group gap="xs">
        <Button size="xs" variant="default" onClick={() => room.stage.set({ tool: "cut" })}>
          Draw a plane
        </Button>
        <Menu>
          <Menu.Target>
            <Button size="xs" variant="default" disabled={!free.length}>
              Add a margin
            </Button>
          </Menu.Target>
          <Menu.Dropdown mah={300} style={{ overflowY: "auto" }}>
            {free.map((lesion) => (
              <Menu.Item
                key={lesion.number}
                onClick={() => {
                  const margin = { lesion: lesion.number, mm: USUAL_MARGIN_MM };
                  planner.change({ margins: [...margins, margin] });
                  room.visit(lesion);
                }}
              >
                Around lesion {lesion.number} ({Math.round(lesion.diameter_mm)} mm)
              </Menu.Item>
            ))}
          </Menu.Dropdown>
        </Menu>
      </Group>
    </>
  );
}

import { Button, Group, Progress, Stack, Text } from "@mantine/core";

import { capitalised } from "../../shell/format";
import { Caution, Fact } from "../Measurements";
import type { Room } from "../Room";
import { colourOf } from "../series";
import { useStore } from "../Store";
import { LIVER } from "../viewer/Labels";
import { RESECTED, type Planner } from "./Planner";

/** What the cuts come to. Figures that are behind the pointer are dimmed. */
export function Outcome({ room, planner }: { room: Room; planner: Planner }) {
  const { division, preview, settled } = useStore(planner);
  if (!division) return null;
  const resection = preview?.resection;
  const removed = resection?.lesions.filter((each) => each.margin_mm !== null) ?? [];
  const margin = resection?.smallest_margin_mm;
  return (
    <>
      <Group justify="space-between" wrap="nowrap" align="start">
        {(["remnant", "resected"] as const).map((name, at) => (
          <div key={name} style={{ textAlign: at ? "right" : "left" }}>
            <Text size="xs" c="dimmed">
              {capitalised(name)}
            </Text>
            <Text fz={20} fw={600} lh={1.2} c="white" data-volume={name}>
              {division[name].text}
            </Text>
            <Text size="xs" c="dimmed">
              {division[name].share_text}
            </Text>
          </div>
        ))}
      </Group>
      {division.remnant.percent !== null && (
        <Progress
          aria-label="The remnant's share"
          transitionDuration={0}
          value={division.remnant.percent}
          color={colourOf(planner.version, LIVER)}
          bg={RESECTED}
        />
      )}
      {resection && (
        <Stack gap={6} opacity={settled ? 1 : 0.4} data-settled={settled}>
          <Fact
            name="Smallest margin"
            value={typeof margin === "number" ? `${margin.toFixed(1)} mm` : "none to measure"}
          />
          {removed.length > 1 && (
            <Text size="xs" c="dimmed">
              {removed.map(({ lesion, margin_mm: mm }) => `Lesion ${lesion}: ${mm} mm`).join(" · ")}
            </Text>
          )}
          <Fact name="Vessels cut" value={`${resection.vessel_cuts?.length ?? "not assessed"}`} />
          <Group gap={4}>
            {resection.vessel_cuts?.map(({ point_ras_mm: point, diameter_mm: mm }, at) => (
              <Button
                key={at}
                size="compact-xs"
                variant="default"
                fw={400}
                title="Go to this cut vessel"
                onClick={() => room.stage.jumpTo(point)}
              >
                {mm.toFixed(0)} mm
              </Button>
            ))}
          </Group>
          {resection.warnings.length > 0 && <Caution>{resection.warnings.join(" ")}</Caution>}
        </Stack>
      )}
    </>
  );
}

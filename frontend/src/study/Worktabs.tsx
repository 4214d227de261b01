import { Tabs } from "@mantine/core";
import { useEffect } from "react";

import { Lesions } from "./Lesions";
import { NoteList } from "./notes/NoteList";
import { useMarks, useReading } from "./notes/queries";
import { PlanPanel } from "./planning/PlanPanel";
import type { Room } from "./Room";
import { isLiver, type Series, type Version } from "./series";
import { useStore } from "./Store";
import classes from "./study.module.css";
import type { Tab } from "./viewer/Stage";

interface Props {
  room: Room;
  series: Series;
  version?: Version;
}

export function Worktabs({ room, series, version }: Props) {
  const { planner } = useStore(room);
  const { tab: chosen, tool } = useStore(room.stage, "tab", "tool");
  const reading = useReading(series.id).data;
  const notes = useMarks(series.id, true).length + (reading?.measurements.length ?? 0);
  const liver = version && isLiver(version) ? version : undefined;
  const tab = { lesions: liver, notes: true, plan: planner }[chosen] ? chosen : "notes";

  useEffect(() => {
    if (tab !== "plan" || !reading) return;
    planner?.open(reading.plans.find((plan) => plan.segmentation === planner.version.id)?.cuts);
  }, [tab, planner, reading]);

  const choose = (tab: string | null) =>
    room.stage.set({ tab: tab as Tab, tool: tool === "cut" ? "locate" : tool });
  return (
    <Tabs value={tab} onChange={choose} keepMounted={false} classNames={{ panel: classes.tab }}>
      <Tabs.List grow>
        {liver && (
          <Tabs.Tab value="lesions">
            {liver.report.model ? "Lesion candidates" : "Lesions"}
          </Tabs.Tab>
        )}
        <Tabs.Tab value="notes">Notes{notes > 0 && ` (${notes})`}</Tabs.Tab>
        {planner && <Tabs.Tab value="plan">Resection</Tabs.Tab>}
      </Tabs.List>
      {tab === "lesions" && liver && (
        <Tabs.Panel value={tab}>
          <Lesions room={room} version={liver} />
        </Tabs.Panel>
      )}
      {tab === "notes" && (
        <Tabs.Panel value={tab}>
          <NoteList room={room} />
        </Tabs.Panel>
      )}
      {tab === "plan" && planner && (
        <Tabs.Panel value={tab}>
          <PlanPanel room={room} planner={planner} series={series} plans={reading?.plans ?? []} />
        </Tabs.Panel>
      )}
    </Tabs>
  );
}
